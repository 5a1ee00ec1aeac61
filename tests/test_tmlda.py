import copy
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from gensim.models import LdaModel, LdaMulticore, LsiModel, Nmf
from scipy import sparse
from scipy.optimize import brentq
from streams import as_bow, numbered_words, with_topics

from gensim_stlda import DocumentError, ModelFileError, StreamingLdaModel, TmLdaModel, tmlda
from gensim_stlda._core.algorithms.transitions import Transitions, make_distributions
from gensim_stlda._core.io.keys import Keys

TOPICS = np.kron(np.eye(4), np.full(10, 0.1))  # Four topics, with ten words each and none in common.
HABITS = np.array([[0.1, 0.9, 0, 0], [0, 0.2, 0.8, 0], [0.3, 0, 0.2, 0.5], [0.7, 0, 0, 0.3]])


def new_model(*args, **options):
    return TmLdaModel(with_topics(StreamingLdaModel, TOPICS, alpha=0.01), *args, **options)


def about(topic):
    return [(10 * topic + i, 5) for i in range(10)]


def walk(matrix, documents, authors=1, noise=0, seed=0):
    """Documents mainly on one topic each, which follows the author's last topic by `matrix`, and their authors."""
    random = np.random.default_rng(seed)
    keys, last, corpus = random.integers(authors, size=documents).tolist(), {}, []
    for key in keys:
        last[key] = random.choice(4, p=matrix[last[key]] if key in last else None)
        chances = (1 - noise) * TOPICS[last[key]] + noise * random.dirichlet([1] * 4) @ TOPICS
        corpus.append(as_bow(random.multinomial(random.integers(30, 60), chances)))
    return corpus, keys


def blends(documents, seed=0):
    random = np.random.default_rng(seed)
    corpus = [as_bow(random.multinomial(30, mixture @ TOPICS)) for mixture in random.dirichlet([0.4] * 4, documents)]
    return corpus, random.choice(list("abc"), documents).tolist()


def as_forecast(values):
    """The nearest distribution, found by root-finding, with 1% of the uniform."""
    cut = brentq(lambda cut: np.maximum(values - cut, 0).sum() - 1, values.min() - 1, values.max(), xtol=1e-14)
    return 0.99 * np.maximum(values - cut, 0) + 0.01 / len(values)


def assert_same(a, b):
    (a_values, a_arrays), (b_values, b_arrays) = (model._to_record(frozenset()) for model in (a, b))
    assert a_values["slots"] == b_values["slots"]
    for name, array in a_arrays.items():
        np.testing.assert_array_equal(array, b_arrays[name], err_msg=name)


# The mathematics


@pytest.mark.parametrize("half_life", [None, 1, 7.5, 60])
def test_updates_equal_the_batch_solution(half_life):
    corpus, keys = blends(200)
    model = new_model(half_life=half_life)
    mixtures = model.trace(corpus, keys).topics.astype(float)

    fade = 0.5 ** (1 / half_life) if half_life else 1
    weights = fade ** np.arange(len(corpus))[::-1]
    ridge = tmlda.RIDGE * fade ** (len(corpus) % np.ceil(half_life or 1))
    mean = weights @ mixtures + fade ** len(corpus) / 4
    places = [[d for d, key in enumerate(keys) if key == name] for name in "abc"]
    earlier, later = (np.concatenate([own[part] for own in places]) for part in (slice(-1), slice(1, None)))
    roots = np.sqrt(weights[later])[:, None]
    expected = np.linalg.lstsq(
        np.vstack([roots * mixtures[earlier], ridge**0.5 * np.eye(4)]),
        np.vstack([roots * mixtures[later], ridge**0.5 * np.tile(mean / mean.sum(), (4, 1))]),
        rcond=None,
    )[0]

    assert model.num_pairs == len(later)
    np.testing.assert_allclose(model.least_squares_matrix, expected, atol=1e-9)
    np.testing.assert_allclose(model.transition_matrix, [as_forecast(row) for row in expected], atol=1e-9)
    np.testing.assert_allclose(model.predict_topics(keys[-1]), as_forecast(mixtures[-1] @ expected), atol=1e-6)


def test_without_the_ridge_it_is_the_pseudoinverse_solution():
    sequence = np.array([(8, 1, 1), (1, 8, 1), (2, 2, 6), (6, 3, 1), (1, 7, 2)], np.float32)
    transitions = Transitions(np.full(3, 0.1, np.float32), 1e-9, None, 10)
    transitions.follow(sequence, None, Keys(3, 1), True)
    first_row = np.array([-0.0276923076923, 1.00923076923, 0.0184615384615])
    np.testing.assert_allclose(transitions.forecast(np.float32([1, 0, 0])), as_forecast(first_row), atol=1e-6)


@pytest.mark.parametrize("size", [1, 2, 7, 300])
def test_rows_go_to_the_nearest_distribution(size):
    rows = np.random.default_rng(size).normal(size=(20, size)) * np.logspace(-3, 2, 20)[:, None]
    expected = [as_forecast(row) if size > 1 else [1] for row in rows]
    make_distributions(rows)
    np.testing.assert_allclose(rows, expected, atol=1e-9)


def test_a_planted_matrix_is_recovered_from_interleaved_authors():
    corpus, keys = walk(HABITS, 6000, authors=20)
    np.testing.assert_allclose(new_model(corpus, keys).transition_matrix, HABITS, atol=0.04)
    assert np.abs(new_model(corpus).transition_matrix - HABITS).max() > 0.4


def test_a_half_life_forgets_old_habits():
    corpus = walk(HABITS.T / HABITS.sum(axis=0)[:, None], 3000)[0] + walk(HABITS, 3000)[0]
    np.testing.assert_allclose(new_model(corpus, half_life=400).transition_matrix, HABITS, atol=0.08)
    assert np.abs(new_model(corpus).transition_matrix - HABITS).max() > 0.3


def test_forgetting_stays_stable_when_topics_go_unused():
    model = new_model([about(0), about(1)] * 10_000, half_life=2)
    assert model.predict_topics()[0] > 0.6
    model.update([about(2), about(3)] * 20)
    assert model.predict_topics()[2] > 0.6
    np.testing.assert_allclose(model.least_squares_matrix.sum(axis=1), 1, atol=1e-6)


# Forecasts


@pytest.mark.parametrize("documents", [0, 1, 2, 100])
@pytest.mark.parametrize("steps", [1, 2, 9, 10**30])
def test_forecasts_are_distributions(documents, steps):
    model = new_model(*blends(documents))
    for forecast in (
        model.predict_topics("a", steps),
        model.predict_topics("a stranger", steps),
        model.forecast(about(2), steps),
        model.forecast([], steps),
        *model.transition_matrix,
    ):
        assert forecast.min() > 0
        assert forecast.sum() == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("steps", [2, 3, 6, 37])
def test_later_steps_follow_the_matrix(steps):
    model = new_model([about(topic % 4) for topic in range(400)])
    expected = model.forecast(about(0)) @ np.linalg.matrix_power(model.transition_matrix, steps - 1)
    np.testing.assert_allclose(model.forecast(about(0), steps), expected, atol=1e-6)
    assert expected.argmax() == steps % 4


def test_a_new_key_gets_the_mean_mixture():
    model = new_model([about(0), about(0), about(0), about(1)] * 100)
    np.testing.assert_allclose(model.predict_topics("a stranger"), [0.75, 0.25, 0, 0], atol=0.01)


def test_a_step_reports_the_forecast_that_was_made_for_it():
    model = new_model(*blends(50))
    forecast = model.predict_topics("a")
    step = model.observe(about(1), "a")
    np.testing.assert_array_equal(step.forecast, forecast)
    assert step.topics.argmax() == 1
    assert step.error == pytest.approx(step.topics @ np.log(step.topics / forecast), rel=1e-5)
    np.testing.assert_array_equal(model.predict_topics("a"), model.forecast(about(1)))


def test_the_strongest_transitions_come_with_their_words():
    model = new_model(walk(HABITS, 2000)[0] + [about(3)] * 2)
    top = model.top_transitions(3, num_words=4)
    assert [(move.source, move.target) for move in top] == [(0, 1), (1, 2), (3, 0)]
    assert top[0].probability == model.transition_matrix[0, 1]
    assert len(top[0].target_words) == 4
    assert set(top[0].target_words) <= {f"w{i}" for i in range(10, 20)}
    assert (len(model.top_transitions(99)), len(model.top_transitions(99, include_self=True))) == (12, 16)


# Events


def test_planted_events_are_flagged_and_false_alarms_keep_their_rate():
    corpus, keys = walk(HABITS, 8000, authors=5, noise=0.1)
    model = new_model(corpus[:2000], keys[:2000])
    usual = model.trace(corpus[2000:], keys[2000:])
    for rate in 0.01, 0.05, 0.2:
        assert np.mean(usual.p_value <= rate) == pytest.approx(rate, abs=4 * (rate / 6000) ** 0.5)
    breaks = [about(topic) for source, target in np.argwhere(HABITS == 0) for topic in (source, target)]
    events = model.trace(breaks, np.arange(len(breaks)) // 2 + 100, learn=False)
    assert (events.p_value[1::2] <= 0.01).all()


def test_a_newcomer_is_not_an_event():
    """First documents have large errors, and would fill the tail of a stream whose authors are predictable."""
    random = np.random.default_rng(0)
    documents = [as_bow(random.multinomial(random.integers(20, 80), TOPICS[d // 40 % 4])) for d in range(8000)]
    trace = new_model().trace(documents, np.arange(8000) // 40)
    assert np.mean(trace.p_value[::40] <= 0.05) < 0.12


def test_a_p_value_is_the_rank_within_the_window():
    trace = new_model(window=30).trace(blends(100)[0])
    errors = trace.error[1:]
    expected = [np.mean(errors[max(d - 30, 0) : d + 1] >= errors[d]) for d in range(len(errors))]
    np.testing.assert_allclose(trace.p_value, [1, *expected], rtol=1e-6)


# What holds for every model


@pytest.mark.parametrize("mmap", [None, "r"])
def test_chunking_and_saving_do_not_change_the_model(tmp_path, mmap):
    corpus, keys = blends(120)
    options = {"half_life": 25, "window": 50, "max_keys": 2}
    whole, pieces = new_model(**options), new_model(**options)
    trace = whole.trace(iter(corpus), iter(keys))
    steps = [pieces.observe(bow, key) for bow, key in zip(corpus[:40], keys, strict=False)]
    pieces.save(tmp_path / "model")
    saved = (tmp_path / "model").read_bytes()
    pieces = TmLdaModel.load(tmp_path / "model", mmap)
    pieces.update(corpus[40], keys=keys[40:41])
    pieces = pickle.loads(pickle.dumps(pieces))
    pieces.update(corpus[41:], keys[41:])
    assert_same(whole, pieces)
    assert (tmp_path / "model").read_bytes() == saved
    for name, values in zip(steps[0]._fields, zip(*steps, strict=True), strict=True):
        np.testing.assert_array_equal(getattr(trace, name)[:40], values)


def test_a_file_names_its_kind_of_model(tmp_path):
    new_model().save(tmp_path / "model")
    with pytest.raises(ModelFileError, match=r"TmLdaModel\.load"):
        StreamingLdaModel.load(tmp_path / "model")


def test_reads_change_nothing():
    corpus, keys = blends(60)
    model = new_model(corpus, keys)
    before = copy.deepcopy(model)
    frozen = model.trace(corpus, learn=False)
    model.forecast(corpus[0], 3)
    model.predict_topics("a stranger")
    model.transition_matrix[:] = 0
    assert_same(model, before)
    np.testing.assert_array_equal(model.transition_matrix, before.transition_matrix)
    np.testing.assert_array_equal(frozen.forecast[5], model.forecast(corpus[4]))


def test_a_document_with_no_known_word_changes_nothing(lee):
    dictionary, corpus, _ = lee
    model = TmLdaModel(StreamingLdaModel(corpus, 5, dictionary, random_state=0), corpus)
    before = copy.deepcopy(model)
    for bow in [], dictionary.doc2bow(["zyzzyva"], allow_update=True):
        for key in None, "a stranger":
            step = model.observe(bow, key)
            assert (step.error, step.p_value) == (0, 1)
            np.testing.assert_array_equal(step.topics, model.predict_topics(key))
    assert_same(model, before)


def test_the_least_recently_used_key_is_dropped():
    model = new_model([about(0), about(1), about(2), about(3)], ["a", "b", "a", "c"], max_keys=2)
    np.testing.assert_array_equal(model.predict_topics("b"), model.predict_topics("a stranger"))
    np.testing.assert_array_equal(model.predict_topics("a"), model.forecast(about(2)))
    model.observe(about(0), "b")
    assert model.num_pairs == 1


def test_a_refused_document_leaves_those_before_it_learned():
    model = new_model()
    with pytest.raises(DocumentError, match=r"document 2.*negative.*2 documents"):
        model.update([about(0), about(1), [(3, -1)], about(2)])
    assert_same(model, new_model([about(0), about(1)]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: new_model(half_life=0), "half_life"),
        (lambda: new_model(window=0), "window"),
        (lambda: new_model(keys=["a"]), "keys go with a corpus"),
        (lambda: new_model([about(0)], ["a", "b"]), "2 keys for 1 documents"),
        (lambda: new_model().predict_topics(steps=0), "steps"),
        (lambda: new_model().predict_topics(key=["a"]), "hashable"),
        (lambda: new_model().topic_words(4), "topic must be"),
        (lambda: TmLdaModel([about(0)]), "get_topics"),
        (lambda: TmLdaModel(StreamingLdaModel(num_topics=3, id2word=numbered_words(9))), "Train it first"),
        (lambda: TmLdaModel(LsiModel(blends(20)[0], 3, numbered_words(40), random_seed=0)), "not distributions"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_a_sparse_matrix_is_a_corpus():
    assert_same(new_model(sparse.csr_array(50 * TOPICS)), new_model([about(topic) for topic in range(4)]))


def test_a_trace_makes_a_frame():
    frame = new_model().trace([about(2), about(0)], [("a", 1), None]).to_frame()
    assert (frame.key.tolist(), frame.topic.tolist()) == ([("a", 1), None], [2, 0])
    assert new_model().trace([]).to_frame().empty


# The underlying model


@pytest.mark.parametrize("cls", [LdaModel, LdaMulticore, Nmf])
def test_it_takes_gensims_models(cls, lee):
    dictionary, corpus, _ = lee
    lda = cls(corpus[:100], num_topics=5, id2word=dictionary, random_state=0)
    model = TmLdaModel(lda, corpus)
    np.testing.assert_allclose(model.get_topics(), lda.get_topics(), atol=1e-6)
    assert model.topic_words(2, 5) == [word for word, _ in lda.show_topic(2, 5)]
    assert model.num_pairs == len(corpus) - 1


def test_topics_alone_are_enough():
    model = TmLdaModel(SimpleNamespace(get_topics=lambda: TOPICS), [about(0), about(3)] * 20)
    assert model.predict_topics().argmax() == 0


def test_the_underlying_model_may_go_on_learning(model_class, lee):
    dictionary, corpus, _ = lee
    lda = model_class(corpus[:150], 5, dictionary, random_state=0)
    model, topics = TmLdaModel(lda, corpus[:150]), lda.get_topics()
    forecast = model.forecast(corpus[200])
    lda.update(corpus[150:])
    np.testing.assert_array_equal(model.get_topics(), topics)
    np.testing.assert_array_equal(model.forecast(corpus[200]), forecast)


def test_it_follows_a_renumbered_dictionary(lee):
    dictionary, corpus, texts = lee
    model = TmLdaModel(StreamingLdaModel(corpus, 5, dictionary, random_state=0), corpus)
    words, forecast = model.topic_words(0, 3), model.forecast(corpus[-1])
    dictionary.filter_tokens([i for word, i in dictionary.token2id.items() if word not in texts[-1] + words][:20])
    assert dictionary.doc2bow(texts[-1]) != corpus[-1]
    assert model.topic_words(0, 3) == words
    np.testing.assert_allclose(model.forecast(dictionary.doc2bow(texts[-1])), forecast, atol=0.02)
