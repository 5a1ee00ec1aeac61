"""One pass over streams that are sorted, flooded, or joined by a new theme."""

import io
from copy import deepcopy
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from streams import assert_same_model, numbered_words

from gensim_stlda import StreamingLdaModel
from gensim_stlda.state import edits, start

TERMS = 1000
WORDS = numbered_words(TERMS)
COMMON = 1 / np.arange(1, TERMS + 1)
THEMES = 0.8 * np.random.default_rng(0).dirichlet(np.full(TERMS, 0.03), 9) + 0.2 * COMMON / COMMON.sum()
SPAM = np.unique(np.argsort(-THEMES[:6])[:, :2])  # Two of the top words of each of six themes.


def documents(themes):
    random, ids = np.random.default_rng(0), np.empty((len(themes), 30), int)
    for theme in np.unique(themes):
        ids[themes == theme] = random.choice(TERMS, ids[themes == theme].shape, p=THEMES[theme])
    return as_matrix(ids)


def as_matrix(ids):
    starts = np.arange(0, ids.size + 1, ids.shape[1])
    return sparse.csr_array((np.ones(ids.size), ids.ravel(), starts), (len(ids), TERMS))


def joined(*parts):
    return sparse.vstack(parts, format="csr")


def mixed(count, themes=8, shares=None):
    return documents(np.random.default_rng(count).choice(themes, count, p=shares))


def in_turn(each=600, themes=8):
    return documents(np.repeat(np.arange(themes), each))


def copies(count, near=False):
    """Near copies each have one word replaced by a random one."""
    ids, random = np.tile(SPAM, (count, 1)), np.random.default_rng(0)
    if near:
        ids[np.arange(count), random.integers(len(SPAM), size=count)] = random.integers(TERMS, size=count)
    return as_matrix(ids)


def overlaps(model):
    """For each theme, the most of it that one topic holds."""
    return np.minimum(THEMES[:, None], model.get_topics()).sum(axis=2).max(axis=1)


def spam_topics(model):
    return int((model.get_topics()[:, SPAM].sum(axis=1) > 0.6).sum())


def with_themes(model_class, themes, tokens=20_000, **options):
    """A settled model whose topics are these themes."""
    model = model_class(None, len(themes), WORDS, passes=1, random_state=0, **options)
    model.state.sstats = THEMES[themes] * np.reshape(tokens, (-1, 1))
    start.set_age(model.alignment.state, int(model.state.sstats.sum() / 30))
    return model


@pytest.fixture
def make(model_class):
    return partial(model_class, id2word=WORDS, passes=1, random_state=0)


def test_a_stream_sorted_by_theme_keeps_its_themes(make):
    assert overlaps(make(in_turn(), 10))[:8].min() > 0.6
    assert overlaps(make(in_turn(), 10, reseeding=False))[:8].min() < 0.6


def test_a_topic_that_the_stream_has_left_keeps_the_words_that_it_shares():
    model = with_themes(StreamingLdaModel, [0, 1], reseeding=False)
    model.update(documents(np.ones(20_000, int)))
    assert model.state.sstats[0, :10].sum() > 0.5 * 20_000 * THEMES[0, :10].sum()


@pytest.mark.parametrize("near", [False, True])
def test_copies_at_the_start_take_one_topic(make, near):
    model = make(copies(5000, near), 12)
    model.update(mixed(10_000))
    assert overlaps(model)[:8].min() > 0.7
    assert spam_topics(model) <= 1


@pytest.mark.parametrize("near", [False, True])
@pytest.mark.parametrize("spare", [[], [0, 1]], ids=["full", "with duplicates"])
def test_a_flood_takes_one_spare_topic_at_most(model_class, spare, near):
    model = with_themes(model_class, [*range(8), *spare])
    model.update(mixed(2000))
    before = overlaps(model)
    model.update(copies(20_000, near))
    assert model.num_updates == 22_000
    assert spam_topics(model) == len(model.reseeds) == bool(spare)
    assert (overlaps(model) > before - 0.03)[:8].all()


def test_other_documents_are_learned_during_a_flood():
    model = with_themes(StreamingLdaModel, range(8))
    model.update(joined(mixed(4000), copies(4000))[np.random.default_rng(0).permutation(8000)])
    assert model.state.sstats.sum() - 8 * 20_000 == pytest.approx(4000 * 30, rel=0.05)
    assert overlaps(model)[:8].min() > 0.9


def test_a_small_vocabulary_is_no_flood():
    counts = np.random.default_rng(0).poisson(4, (3000, 12))
    model = StreamingLdaModel(sparse.csr_array(counts), 3, passes=1, random_state=0)
    assert model.state.sstats.sum() == pytest.approx(counts.sum(), rel=1e-4)


@pytest.mark.parametrize("tokens", [2e4, 3e6], ids=["young", "old"])
def test_a_late_theme_takes_the_place_of_a_duplicate(model_class, tokens):
    model = with_themes(model_class, [*range(8), 3], tokens)
    model.update(mixed(2000))
    assert model.reseeds == []
    model.update(mixed(4000, 9))

    (reseed,) = model.reseeds
    assert reseed.topic in (3, 8)
    assert overlaps(model).min() > 0.7
    assert model.inference(documents(np.array([8])))[0].argmax() == reseed.topic
    assert model.state.sstats.sum() == pytest.approx(9 * tokens + 6000 * 30, rel=1e-3)
    assert model.topic_history(reseed.topic)[0].start == reseed.document


def test_a_distinct_topic_in_use_is_not_given_up(model_class):
    shares = np.array([10, 10, 10, 10, 10, 10, 10, 2]) / 72
    model = with_themes(model_class, range(8), 60_000 * shares)
    model.update(joined(mixed(1000, 8, shares), mixed(6000, 9, [*0.7 * shares, 0.3])))
    assert model.reseeds == []


def test_a_lasting_theme_takes_an_abandoned_topic_however_large():
    model = with_themes(StreamingLdaModel, range(8), [3e6] * 7 + [2e6])
    model.update(mixed(8000, 7))
    model.update(mixed(15_000, [0, 1, 2, 3, 4, 5, 6, 8]))
    assert [reseed.topic for reseed in model.reseeds] == [7]
    assert overlaps(model)[8] > 0.7


def test_more_of_an_old_theme_is_not_a_new_one():
    model = with_themes(StreamingLdaModel, [*range(8), 3])
    model.update(joined(mixed(2000), documents(np.full(1000, 5)), mixed(20_000)))
    assert model.reseeds == []


@pytest.mark.parametrize("options", [{"reseeding": False}, {"word_dependency": 0}])
def test_reseeding_can_be_off(options):
    model = StreamingLdaModel(joined(in_turn(), copies(1000)), 10, WORDS, passes=1, random_state=0, **options)
    assert not model.reseeds
    assert model.state.sstats.sum() == pytest.approx(4800 * 30 + 1000 * len(SPAM), rel=1e-4)


@pytest.fixture(scope="module")
def eventful():
    return joined(in_turn(600, 3), copies(1200, near=True), mixed(700, 5))


@pytest.mark.parametrize("options", [{}, {"half_life": 1000}, {"workers": 2}, {"num_topics": 150}])
def test_the_totals_stay_true_to_the_tables(eventful, options):
    model = StreamingLdaModel(eventful, **{"num_topics": 5} | options, id2word=WORDS, passes=1, random_state=0)
    state, recounted = model.alignment.state, deepcopy(model.alignment.state)
    recounted.recount(recounted.terms)
    assert model.reseeds and state.window.floods
    np.testing.assert_allclose(state.topic_tokens, recounted.topic_tokens, rtol=1e-3, atol=0.1)
    np.testing.assert_allclose(state.recent_tokens, recounted.recent_tokens, rtol=5e-3, atol=0.5)


def test_chunking_and_saving_change_nothing(make, eventful):
    whole, pieces = make(eventful, 5), make(None, 5)
    for first in range(0, eventful.shape[0], 97):
        pieces.update(eventful[first : first + 1])
        pieces.trace(eventful[first + 1 : first + 97])
        pieces.save(file := io.BytesIO())
        pieces = type(pieces).load(io.BytesIO(file.getvalue()))
    assert whole.reseeds and whole.alignment.state.window.floods
    assert_same_model(whole, pieces)


def test_a_flood_is_followed_to_its_new_ids():
    model = with_themes(StreamingLdaModel, range(8))
    model.update(joined(mixed(1000), copies(500)))
    model.id2word = {TERMS - 1 - i: word for i, word in WORDS.items()}
    tokens = model.state.sstats.sum()
    model.update(copies(50)[:, ::-1])
    assert model.state.sstats.sum() == tokens


def test_distances_and_merges_agree_with_the_counts():
    state = with_themes(StreamingLdaModel, range(4), [100, 2000, 300, 40]).alignment.state
    roots, counts = np.sqrt(THEMES[:4]), state.counts()
    np.testing.assert_allclose(edits.distances(state, np.array([2, 1])), 1 - roots[[2, 1]] @ roots.T, atol=0.01)
    edits.merge_topics(state, 2, 0)
    np.testing.assert_allclose(state.counts(), [0 * counts[0], counts[1], counts[0] + counts[2], counts[3]], rtol=1e-5)
    np.testing.assert_allclose(state.topic_tokens, [0, 2000, 400, 40], rtol=1e-5)


@pytest.mark.parametrize("workers", [1, 2, 8])
def test_threads_do_not_make_a_flood_of_occasional_copies(workers):
    corpus = [[(word, 1) for word in range(start, 400, 40)] for start in range(40)] * 200
    model = StreamingLdaModel(corpus, 8, passes=1, workers=workers, random_state=0)
    assert model.state.sstats.sum() == pytest.approx(10 * len(corpus), rel=1e-4)
