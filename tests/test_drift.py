"""Late themes, word drift and the history of top words."""

import numpy as np
import pytest
from streams import as_bow, assert_same_model, numbered_words

from gensim_stlda import StreamingLdaModel

THEMES = np.kron(np.eye(21), np.arange(20, 0, -1) / 210)  # Twenty words each, and none shared.
BACKGROUND = np.r_[np.zeros(420), np.full(30, 1 / 30)]
WORDS = numbered_words(450)


def documents(themes, seed=0):
    random = np.random.default_rng(seed)
    return [
        as_bow(random.multinomial(25, 0.8 * np.r_[THEMES[theme], np.zeros(30)] + 0.2 * BACKGROUND)) for theme in themes
    ]


def old_themes(count):
    weights = 1 / np.arange(1, 21)
    return np.random.default_rng(1).choice(20, count, p=weights / weights.sum())


def late_arrival(count=500):
    return documents(np.where(np.arange(count) % 6 == 0, 20, old_themes(count)), seed=2)


def top_ids(model, topic):
    return {word for word, _ in model.get_topic_terms(topic, 5)}


def test_a_late_theme_gets_a_topic_of_its_own(model_class):
    model = model_class(documents(old_themes(20_000)), 20, WORDS, random_state=0)
    assert model.reseeds == []
    before, tokens = [top_ids(model, topic) for topic in range(20)], model.state.sstats.sum()
    model.update(late_arrival())

    (reseed,) = model.reseeds
    assert 20_000 < reseed.document < 20_400
    assert top_ids(model, reseed.topic) <= set(range(400, 420))
    assert dict(model[documents([20])[0]])[reseed.topic] > 0.7
    assert all(top_ids(model, topic) & before[topic] for topic in range(20) if topic != reseed.topic)
    assert model.state.sstats.sum() == pytest.approx(tokens + 500 * 25, rel=1e-3)
    assert model.topic_history(reseed.topic)[0].start == reseed.document
    assert model.predict_words().sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("half_life", [None, 3000])
def test_a_reseed_keeps_the_totals_true_to_the_tables(half_life):
    corpus = documents(old_themes(5000)) + late_arrival()
    model = StreamingLdaModel(corpus, 20, WORDS, random_state=0, half_life=half_life)
    recounted = model.state.snapshot()
    recounted.recount(recounted.terms)
    assert model.reseeds
    np.testing.assert_allclose(model.alignment.current().topic_tokens, recounted.topic_tokens, rtol=1e-4)
    np.testing.assert_allclose(model.alignment.current().recent_tokens, recounted.recent_tokens, rtol=5e-3)


def test_reseeding_does_not_depend_on_chunking():
    corpus = documents(old_themes(5000)) + late_arrival()
    whole, singly = (
        StreamingLdaModel(corpus, 20, WORDS, random_state=0),
        StreamingLdaModel(None, 20, WORDS, random_state=0),
    )
    for bow in corpus:
        singly.update(bow)
    assert whole.reseeds
    assert_same_model(whole, singly)


@pytest.mark.parametrize("options", [{"reseeding": False}, {"word_dependency": 0}, {"eta": np.full((20, 450), 0.01)}])
def test_reseeding_can_be_off(options):
    assert not StreamingLdaModel(
        documents(old_themes(5000)) + late_arrival(), 20, WORDS, random_state=0, **options
    ).reseeds


def test_more_of_an_old_theme_is_not_a_new_one():
    corpus = documents(old_themes(5000)) + documents(np.where(np.arange(500) % 3, old_themes(500), 7))
    assert not StreamingLdaModel(corpus, 20, WORDS, random_state=0).reseeds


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
