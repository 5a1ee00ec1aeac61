"""Threads, instruction sets, and counters that have run for years."""

import copy
import os
import platform
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest
from streams import assert_same_model, numbered_words, planted_stream

from gensim_stlda import DocumentError, StreamingLdaModel
from gensim_stlda._core.engine.cpu import instruction_sets
from gensim_stlda.evaluation import perplexity


@pytest.fixture(scope="module")
def long_stream():
    return planted_stream(documents=8000, num_topics=20, num_terms=1500)


@pytest.mark.parametrize(("workers", "num_topics"), [(2, 20), (16, 20), (3, 140)])
def test_threads_repeat_themselves_and_learn_as_well(model_class, long_stream, workers, num_topics):
    corpus, held_out, keys = long_stream.corpus[:7000], long_stream.corpus[7000:], np.arange(7000) // 9 % 50
    first, second, alone = (
        model_class(corpus, num_topics, long_stream.id2word, passes=3, keys=keys, workers=count, random_state=0)
        for count in (workers, workers, 1)
    )
    assert_same_model(first, second)
    assert list(first.alignment.current().keys.slots) == list(alone.alignment.current().keys.slots)
    assert perplexity(first, held_out) < 1.1 * perplexity(alone, held_out)  # Seeds alone differ by half of that.
    np.testing.assert_allclose(
        first.alignment.current().topic_tokens, first.state.sstats.sum(axis=1), rtol=1e-3, atol=0.1
    )

    threaded = first.inference(held_out)[0]
    first.workers = 1
    np.testing.assert_array_equal(threaded, first.inference(held_out)[0])


def test_reading_ahead_changes_nothing_and_stops_for_unusual_documents(long_stream):
    """Threads read ahead in a list, and never in a generator."""
    corpus = [[list(pair) for pair in bow] if i % 700 == 0 else bow for i, bow in enumerate(long_stream.corpus)]
    corpus[2100], corpus[6500] = tuple(corpus[2100]), [(0, 1), (1, -1)]
    models = [StreamingLdaModel(None, 20, long_stream.id2word, chunksize=250, workers=2, random_state=0) for _ in "ab"]
    for model, rest in zip(models, (corpus[100:], (bow for bow in corpus[100:])), strict=True):
        model.update(corpus[:100])
        with pytest.raises(DocumentError, match=r"document 6400: .* 6,400 documents"):
            model.update(rest)
    assert_same_model(*models)
    np.testing.assert_array_equal(model.inference(corpus[:6500])[0], model.inference(iter(corpus[:6500]))[0])


def test_threads_take_documents_of_very_unequal_length(model_class):
    lengths = np.random.default_rng(0).choice([1, 3, 5000, 9000], 60)
    model = model_class([[(word, 1) for word in range(length)] for length in lengths], 3, passes=3, workers=3)
    assert model.state.sstats.sum() == pytest.approx(lengths.sum())


@pytest.mark.parametrize("name", instruction_sets()[:-1])
def test_each_slower_instruction_set_passes_the_mathematics_and_the_laws(name):
    """The rest of the suite runs on the fastest."""
    tests = os.path.dirname(__file__)
    command = [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider"]
    command += [os.path.join(tests, f"test_{part}.py") for part in ("learning", "copula", "reads", "laws", "shortlist")]
    result = subprocess.run(
        command, env=os.environ | {"GENSIM_STLDA_INSTRUCTIONS": name}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("num_topics", [7, 100, 300])
@pytest.mark.parametrize("name", instruction_sets()[:-1])
def test_every_instruction_set_gives_the_same_answers(monkeypatch, model_class, planted, name, num_topics):
    """Learning is compared over a few documents only, since one draw that rounding tips changes all that follow."""
    trained = model_class(planted.corpus, num_topics, planted.id2word, passes=2, random_state=0)
    documents = [*planted.corpus[:40], [(word, 1 + word % 3) for word in range(100)], []]

    def answers():
        model = copy.deepcopy(trained)
        trace = model.trace(documents, learn=False)
        read = (
            model.inference(documents)[0],
            trace.topics,
            trace.link,
            trace.surprise,
            model.predict_words(documents[0]),
        )
        model.update(documents[:3])
        return *read, model.get_topics(), model.get_topics(current=True)

    fastest, slower = answers(), import_module(f"gensim_stlda._core.engine.{name}")
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith("gensim_stlda") and hasattr(module, "kernel"):
            monkeypatch.setattr(module, "kernel", slower)
    monkeypatch.setattr("gensim_stlda.links.dirichlet.make_link", slower.DirichletLink)
    assert isinstance(copy.deepcopy(trained).alignment.state.engine, slower.Engine)
    for expected, answer in zip(fastest, answers(), strict=True):
        np.testing.assert_allclose(answer, expected, rtol=2e-3, atol=1e-4)


@pytest.mark.parametrize("later", [0, 2100])
def test_predicted_words_sum_to_one_after_huge_counts(model_class, later):
    """The recent totals still hold a thousandth of a document whose rows have expired."""
    ordinary = [[(1 + (i // 50 + j) % 30, 1) for j in range(4)] for i in range(later)]
    model = model_class([[(0, 9e8)], *ordinary], 1, numbered_words(31), passes=1, word_dependency=0.5, random_state=0)
    for given in [], [(0, 1)], [(5, 1)]:
        everything = model.predict_words(given)
        assert everything.sum() == pytest.approx(1, abs=1e-5)
        np.testing.assert_array_equal(model.predict_words(given, [0, 7]), everything[[0, 7]])


def test_an_instruction_set_that_the_processor_lacks_is_refused():
    environment = os.environ | {"GENSIM_STLDA_INSTRUCTIONS": "mmx"}
    result = subprocess.run(
        [sys.executable, "-c", "import gensim_stlda"], env=environment, capture_output=True, text=True
    )
    assert "this processor runs only" in result.stderr


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 flushes denormals")
def test_the_floating_point_mode_is_put_back(model_class, planted):
    model = model_class(planted.corpus, 8, planted.id2word, workers=2)
    model.predict_words(planted.corpus[0])
    assert np.float32(1e-38) * np.float32(0.01) > 0


def test_an_ancient_model_still_learns(model_class):
    """A trillion documents in, float32 sums would have stalled and int32 counters wrapped."""
    model = model_class(num_topics=2, id2word=numbered_words(5), random_state=0, reseeding=False)
    model.state.sstats = np.array([[1e12, 1e12, 0, 0, 1e12], [0, 0, 1e12, 1e12, 0]])
    model.alignment.current().backdate(10**12)
    model.alignment.current().clock["weight_unit"] = 0.99e100
    model.alignment.current().words["weight"] *= 0.99e100
    model.update([[(2, 5), (3, 5), (4, 1)]] * 100_000)
    assert np.isfinite(model.get_topics(current=True)).all()
    np.testing.assert_allclose(model.get_topics().sum(axis=1), 1, atol=1e-3)
    assert model.get_topics()[1, 4] > 0.01


def test_with_threads_a_new_key_inherits_nothing_from_an_evicted_one(model_class, long_stream):
    keys = np.arange(len(long_stream.corpus)) // 20
    few, many = (
        model_class(long_stream.corpus, 20, long_stream.id2word, keys=keys, max_keys=size, workers=2, random_state=0)
        for size in (50, 10_000)
    )
    np.testing.assert_array_equal(few.get_topics(), many.get_topics())


def test_many_threads_keep_the_totals_of_dying_topics_true():
    """One thread's change can take a total below 0, until the others' are added."""
    random = np.random.default_rng(0)
    corpus = [[(word, 1) for word in np.unique(random.zipf(1.2, 100) % 5000).tolist()] for _ in range(1500)]
    state = StreamingLdaModel(corpus, 500, passes=3, workers=8, random_state=1).alignment.state
    np.testing.assert_allclose(state.topic_tokens, state.counts().sum(axis=1), rtol=1e-3, atol=0.1)
