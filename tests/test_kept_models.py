"""Files that earlier releases saved open whole, give the answers that they gave then, and go on learning."""

import json
import pickle

import numpy as np
import pytest
from saved_models.make import (
    FOLDER,
    NOTES,
    StoryTracker,
    Vectorizer,
    answers,
    trace_answers,
    tracker_answers,
    vectorizer_answers,
)

import gensim_stlda


def files(pattern):
    return pytest.mark.parametrize("path", sorted(FOLDER.glob(pattern)), ids=lambda path: path.name)


def load(path, mmap=None):
    return getattr(gensim_stlda, path.name.split(".")[0]).load(path, mmap)


def known_answers(path):
    return json.loads(path.with_suffix(".json").read_text("utf-8"))


def assert_as_it_was(model, path):
    for name, answer in answers(model).items():
        np.testing.assert_allclose(answer, known_answers(path)[name], rtol=2e-3, atol=1e-5, err_msg=name)
    graphs = model.get_topics()[:, model.id2word.token2id["graph"]].argmax()
    assert model.observe(model.id2word.doc2bow(["graph", "minors"] * 5), ("graphs", 1)).topics.argmax() == graphs


@files("*Model.*.model")
@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_kept_model_gives_its_known_answers_and_goes_on_learning(path, mmap):
    assert_as_it_was(load(path, mmap), path)


@files("*Model.*.model")
def test_a_kept_model_survives_being_saved_again(path, tmp_path):
    load(path).save(tmp_path / path.name)
    assert_as_it_was(load(tmp_path / path.name), path)


@files("*Model.default.*.model")
def test_a_kept_model_has_its_attributes(path):
    model = load(path)
    assert model.notes == NOTES
    assert model.id2word.num_docs == 9
    assert [event["event"] for event in model.lifecycle_events][-2:] == ["saving", "loaded"]
    assert isinstance(model, gensim_stlda.TmLdaModel) or 0 <= model.random_state.rand() < 1


@files("*Model.*.pickle")
def test_a_kept_pickle_of_a_model_loads(path):
    assert_as_it_was(load(path), path)


@files("StoryTracker.*.model")
def test_a_kept_tracker_goes_on_with_its_stories(path):
    assert tracker_answers(StoryTracker.load(path)) == known_answers(path)


@files("Vectorizer.*.model")
def test_a_kept_vectorizer_gives_the_same_counts(path):
    assert vectorizer_answers(Vectorizer.load(path)) == known_answers(path)


@files("Trace.*.pickle")
@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 2 wrote these pickles")
def test_a_kept_pickle_of_a_trace_answers(path):
    trace = pickle.loads(path.read_bytes())
    assert trace_answers(trace) == known_answers(path)
    months = [f"2024-{1 + position // 20:02}-01" for position in range(len(trace))]
    np.testing.assert_allclose(trace.prevalence(months, by="month").sum(axis=1), 1, atol=1e-3)
    assert trace.bursts(months, by="month") == []
    assert sorted(np.concatenate([segment.documents for segment in trace.segments()])) == list(range(len(trace)))
