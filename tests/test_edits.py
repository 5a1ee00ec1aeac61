"""Every edit of `alpha`, `eta` or `state.sstats` is either applied or refused."""

import copy
import pickle

import numpy as np
import pytest
from gensim.matutils import dirichlet_expectation
from gensim.models.callbacks import ConvergenceMetric, DiffMetric
from gensim.test.utils import common_corpus, common_dictionary

ARRAYS = {
    "alpha": lambda model: model.alpha,
    "eta": lambda model: model.eta,
    "sstats": lambda model: model.state.sstats,
}
WRITES = {
    "item": lambda array: array.__setitem__(0, 7),
    "view": lambda array: array.T[:1].__setitem__(..., 7),
    "operator": lambda array: array.__iadd__(7),
    "at": lambda array: np.add.at(array, [0], 7),
    "fill": lambda array: array.fill(7),
    "copyto": lambda array: np.copyto(array, 7),
    "put": lambda array: np.put(array, [0], 7),
    "putmask": lambda array: np.putmask(array, array >= 0, 7),
    "flat": lambda array: array.flat.__setitem__(0, 7),
    "plain view": lambda array: np.asarray(array).__setitem__(0, 7),
}


@pytest.fixture
def model(model_class):
    return model_class(common_corpus, 2, common_dictionary, keys=["ann", "bo", "cy"] * 3, random_state=0)


@pytest.mark.parametrize("name", ARRAYS)
@pytest.mark.parametrize("write", WRITES)
def test_a_write_is_applied_or_refused(model, name, write):
    expected = ARRAYS[name](model).copy()
    if write in ("item", "view", "operator", "at", "fill"):
        WRITES[write](ARRAYS[name](model))
        WRITES[write](expected)
    else:
        with pytest.raises(ValueError, match="read-only"):
            WRITES[write](ARRAYS[name](model))
    np.testing.assert_allclose(ARRAYS[name](model), expected, rtol=1e-5)


@pytest.mark.parametrize("name", ARRAYS)
def test_gensims_compiled_functions_take_the_arrays(model, name):
    array = ARRAYS[name](model)
    np.testing.assert_array_equal(dirichlet_expectation(array), dirichlet_expectation(np.array(array)))
    assert memoryview(array).readonly and np.shares_memory(memoryview(free := array.copy()), free)


@pytest.mark.parametrize("name", ARRAYS)
def test_an_array_from_before_an_update_cannot_undo_it(model, name):
    held = ARRAYS[name](model)
    model.update(common_corpus * 100)
    trained = model.get_topics()
    with pytest.raises(ValueError, match="has changed"):
        held[0] += 1
    np.testing.assert_array_equal(model.get_topics(), trained)


def test_edits_follow_one_another_and_keep_the_keys(model):
    counts, forecast = model.state.sstats, model.predict_topics(key="bo")
    counts[0, 0], counts[1, 1] = 5, 6
    assert model.state.sstats[[0, 1], [0, 1]] == pytest.approx([5, 6])
    np.testing.assert_array_equal(model.predict_topics(key="bo"), forecast)


def test_exp_elog_beta_follows_assigned_counts(model_class):
    model = model_class(num_topics=2, id2word={0: "a", 1: "b"})
    for counts in 8 * np.eye(2), 8 * np.eye(2)[::-1]:
        model.state.sstats = counts
        assert model.expElogbeta[0].argmax() == counts[0].argmax()


def test_a_copy_of_the_state_stands_alone(model):
    topics, kept = model.get_topics(), [copy.deepcopy(model.state), pickle.loads(pickle.dumps(model.state))]
    for state in kept:
        model.update(common_corpus[:3] * 50)
        model.state = state
        np.testing.assert_array_equal(model.get_topics(), topics)


def test_from_lda_applies_its_options_to_one_of_ours(model):
    model = type(model).from_lda(model, half_life=1000)
    twin = type(model).from_lda(model, topic_dependency=3)
    assert (twin.half_life, twin.topic_dependency) == (1000, 3)
    np.testing.assert_allclose(twin.state.sstats, model.state.sstats, rtol=1e-5)


@pytest.mark.parametrize("metric", [ConvergenceMetric, DiffMetric])
def test_callbacks_keep_no_chain_of_models(model_class, metric):
    model = model_class(common_corpus, 2, common_dictionary, passes=2, callbacks=[metric(logger="shell")])
    size = len(pickle.dumps(model))
    for bow in common_corpus * 3:
        model.update([bow], passes=3)
    assert len(pickle.dumps(model)) < 2 * size
