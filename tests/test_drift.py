"""Word drift and the history of top words."""

import numpy as np
import pytest
from streams import as_bow

from gensim_stlda import StreamingLdaModel


@pytest.fixture
def renamed(model_class):
    """One topic, in which "tweet" takes the place of "post" for the last quarter of 4,000 documents."""
    corpus = [[(0, 3), (1 if number < 3000 else 2, 2)] for number in range(4000)]
    return model_class(corpus, 1, {0: "news", 1: "post", 2: "tweet"})


def test_word_drift_names_the_rising_and_the_falling_word(renamed):
    rising, falling = renamed.word_drift(0, topn=1)
    assert rising == [("tweet", pytest.approx(0.29, abs=0.01))]
    assert falling == [("post", pytest.approx(-0.29, abs=0.01))]


def test_the_history_covers_the_stream_in_bounded_periods(renamed):
    periods = renamed.topic_history(0)
    assert 16 <= len(periods) <= 32
    assert [period.start for period in periods] == [0] + [period.stop for period in periods[:-1]]
    assert periods[-1].stop == 4000
    assert periods[0].words == [("news", pytest.approx(0.6)), ("post", pytest.approx(0.4))]
    assert periods[-1].words == [("news", pytest.approx(0.6)), ("tweet", pytest.approx(0.4))]


def test_a_period_keeps_the_words_that_its_halves_had_most():
    counts = np.random.default_rng(0).poisson(np.linspace(9, 0.01, 40) ** 3 / 50, (2100, 40)) + np.eye(40)[0]
    first = StreamingLdaModel(map(as_bow, counts), 1).topic_history(0, topn=15)[0]
    totals = counts[:128].sum(axis=0)
    assert first.stop == 128
    assert [share for _, share in first.words] == pytest.approx(np.sort(totals)[::-1][:15] / totals.sum())
    assert all(share == pytest.approx(totals[int(word)] / totals.sum()) for word, share in first.words)


def test_the_history_follows_words_to_new_ids(renamed):
    renamed.id2word = {0: "tweet", 1: "news"}
    periods = renamed.topic_history(0)
    assert [[word for word, _ in period.words] for period in (periods[0], periods[-1])] == [["news"], ["news", "tweet"]]
