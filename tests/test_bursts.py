from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from scipy import sparse, stats
from streams import numbered_words
from themes import THEMES, WORDS, documents_on, random_themes, theme_of, trace_of

from gensim_stlda.analysis.surges import find_surges
from gensim_stlda.state.history import Reseed

DAYS = np.datetime64("2020-01-01") + np.arange(3000) // 50


def surge_of(theme, start, stop):
    themes = random_themes(3000)
    themes[start:stop:2] = theme
    return themes


def test_a_topic_burst_has_its_days_words_documents_and_keys():
    themes = surge_of(3, 2000, 2150)
    (burst,) = trace_of(documents_on(themes), ["even", "odd"] * 1500).bursts(DAYS, topn=5)
    assert (burst.topic, burst.start, burst.stop) == (3, datetime(2020, 2, 10), datetime(2020, 2, 13))
    assert burst.share == pytest.approx(np.mean(themes[2000:2150] == 3), abs=0.03)
    assert burst.usual == pytest.approx(1 / THEMES, abs=0.02)
    assert [theme_of(word) for word in burst.words] == themes[burst.documents].tolist() == [3] * 5
    assert all(2000 <= document < 2150 for document in burst.documents)
    assert burst.keys[0] == ("even", 75)
    assert str(burst).startswith("2020-02-10 to 2020-02-13")


@pytest.mark.parametrize(("start", "stop"), [(0, 100), (1000, 1200), (2900, 3000)])
def test_bursts_need_no_times_and_may_lie_at_either_end(start, stop):
    assert [burst[2:4] for burst in trace_of(documents_on(surge_of(3, start, stop))).bursts()] == [(start, stop)]


def test_documents_need_not_be_in_order_of_time():
    order = np.random.default_rng(0).permutation(3000)
    (burst,) = trace_of(documents_on(surge_of(3, 2000, 2150)[order])).bursts(DAYS[order])
    assert (burst.start, burst.stop) == (datetime(2020, 2, 10), datetime(2020, 2, 13))


def test_a_story_that_does_not_move_its_topic_is_no_burst():
    themes, quake = random_themes(3000), [3 * WORDS, 3 * WORDS + 1]
    corpus = [[pair for pair in bow if pair[0] not in quake] for bow in documents_on(themes)]
    story = 1000 + np.flatnonzero(themes[1000:1150] == 3)
    for document in story:
        corpus[document] += [(word, 3) for word in quake]
    assert trace_of(corpus).bursts(DAYS) == []


def test_a_shuffled_stream_has_next_to_none_even_while_the_topics_form(model_class):
    corpus = documents_on(np.random.default_rng(0).permutation(surge_of(3, 2000, 2150)))
    trace = model_class(num_topics=20, id2word=numbered_words(THEMES * WORDS), random_state=0).trace(corpus)
    assert len(trace.bursts()) + len(trace.bursts(DAYS)) <= 1


def test_history_restarts_at_a_reseed():
    themes = surge_of(3, 500, 600)
    themes[1500::2] = 3
    themes[2500:2600] = 3
    trace = replace(trace_of(documents_on(themes)), reseeds=[Reseed(3, 1500, 0)])
    early = [burst for burst in trace.bursts() if burst.stop <= 1500]
    assert [(burst.start, burst.stop, burst.label) for burst in early] == [(500, 600, "3 (before reseeding)")]
    assert early[0].usual == pytest.approx(1 / THEMES, abs=0.02)  # Its history holds nothing of the later theme.


def test_the_score_is_the_likelihood_ratio():
    counts, exposure = np.array([3, 2, 40, 4, 1]), np.array([100, 80, 120, 90, 60])
    (surge,) = find_surges(sparse.csr_array([counts], dtype=float), exposure, np.arange(5), np.ones(1), 5, 60, 1)
    two_rates = np.where(counts == 40, 40 / 120, 10 / 330)
    ratio = stats.poisson.logpmf(counts, two_rates * exposure) - stats.poisson.logpmf(counts, 50 / 450 * exposure)
    assert surge == pytest.approx((ratio.sum(), 0, 2, 3, 40 / 120, 10 / 330))


def test_a_series_that_always_swings_needs_a_larger_surge():
    random = np.random.default_rng(0)
    counts = np.array([random.poisson(100, 100), random.negative_binomial(6, 6 / 106, 100)], float)
    counts[:, 70] = 220
    surges = find_surges(sparse.csr_array(counts), np.full(100, 1000), np.arange(100), np.ones(2), 10, 60, 20)
    assert [surge[1:4] for surge in surges] == [(0, 70, 71)]


def test_a_burst_does_not_borrow_the_words_of_a_larger_story():
    corpus = documents_on(surge_of(3, 2000, 2150), length=10)
    for document in range(2000, 2150):
        corpus[document] += [(0, 1)] * (document % 3 > 0)
    words = {burst.topic: burst.words for burst in trace_of(corpus).bursts(DAYS)}
    assert {theme_of(word) for word in words[3]} == {3}
