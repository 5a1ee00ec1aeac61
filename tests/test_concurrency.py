"""One model among several threads, and a corpus that raises."""

import copy
import io
import multiprocessing
import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gensim.corpora import Dictionary
from streams import assert_same_model

from gensim_stlda import DocumentError
from gensim_stlda.saving import locks


@pytest.fixture(autouse=True)
def eager_switching():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def meanwhile(work, *others):
    """Run `work` while each of the others runs again and again in a thread of its own."""
    done, begun = threading.Event(), threading.Barrier(len(others) + 1)

    def repeat(other):
        begun.wait()
        other()
        while not done.is_set():
            other()

    with ThreadPoolExecutor(len(others)) as pool:
        futures = [pool.submit(repeat, other) for other in others]
        try:
            begun.wait()
            work()
        finally:
            done.set()
    for future in futures:
        future.result()


def word_counts(model):
    return np.array(model.state.sstats).sum(axis=0)


def saved(model):
    file = io.BytesIO()
    model.save(file)
    return io.BytesIO(file.getvalue())


def test_reads_from_other_threads_are_sound_and_change_nothing(model_class, lee):
    def learn(model):
        for number, text in enumerate(lee[2][:120]):
            model.update([model.id2word.doc2bow(text, allow_update=True)], keys=[number % 3])
            if number % 25 == 24:
                model.id2word.filter_extremes(no_below=2, no_above=1)

    alone, model = (model_class([[(0, 1)]], 6, Dictionary([["said"]]), random_state=0) for _ in range(2))
    bow = [(0, 2)]

    def read_documents():
        assert sum(chance for _, chance in model.get_document_topics(bow, 0)) == pytest.approx(1, abs=1e-4)
        assert model.predict_topics(bow, key=1).sum() == pytest.approx(1, abs=1e-4)
        assert np.isfinite(model.trace([bow] * 3, learn=False).surprise).all()

    def read_topics():
        np.testing.assert_allclose(model.get_topics(current=True).sum(axis=1), 1, rtol=1e-3)
        assert model.predict_words(key=2).sum() == pytest.approx(1, abs=1e-3)
        assert len(model.show_topics()) == 6

    learn(alone)
    meanwhile(lambda: learn(model), read_documents, read_topics)
    assert_same_model(model, alone)


@pytest.mark.parametrize("workers", [1, 2])
def test_updates_from_two_threads_lose_nothing(model_class, planted, workers):
    model = model_class(num_topics=8, workers=workers, chunksize=100)

    def one_by_one():
        for bow in planted.corpus[:500]:
            model.observe(bow, key="live")

    with ThreadPoolExecutor(2) as pool:
        for future in [pool.submit(one_by_one), pool.submit(model.update, planted.corpus[500:], passes=2)]:
            future.result()
    words, counts = np.array([pair for bow in planted.corpus for pair in bow]).T
    assert model.num_updates == len(planted.corpus)
    np.testing.assert_allclose(word_counts(model), np.bincount(words, counts), rtol=1e-4)
    np.testing.assert_allclose(model.get_topics().sum(axis=1), 1, rtol=1e-3)


def test_an_update_that_began_before_a_pruning_keeps_the_other_threads_words(model_class):
    dictionary = Dictionary([["dropped", "kept"]])
    model = model_class(num_topics=2, id2word=dictionary)

    def prune_and_learn():
        dictionary.filter_tokens([0])
        model.update(dictionary.doc2bow(["new"] * 3, allow_update=True))

    def corpus():
        yield dictionary.doc2bow(["dropped", "kept", "kept"])
        with ThreadPoolExecutor(1) as pool:
            pool.submit(prune_and_learn).result()

    model.update(corpus())
    assert dict(zip(dictionary.token2id, word_counts(model), strict=True)) == pytest.approx({"kept": 2, "new": 3})


@pytest.mark.parametrize(
    "duplicate",
    [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model)), lambda model: type(model).load(saved(model))],
    ids=["deepcopy", "pickle", "save"],
)
def test_a_copy_made_while_the_dictionary_grows_is_whole(model_class, duplicate):
    dictionary = Dictionary([[f"old{i}" for i in range(5000)]])
    model = model_class([[(0, 1)]], 2, dictionary)

    def grow():
        model.update(dictionary.doc2bow([f"new{len(dictionary)}"], allow_update=True))

    def check_copies():
        for _ in range(6):
            twin = duplicate(model)
            assert len(twin.id2word) >= 4999 + twin.num_updates
            assert word_counts(twin).sum() == pytest.approx(twin.num_updates)
            twin.update(twin.id2word.doc2bow(["own"], allow_update=True))
        assert "own" not in dictionary.token2id

    meanwhile(check_copies, grow)


def test_a_pruning_just_before_the_dictionary_is_pickled_is_followed(model_class):
    dictionary = Dictionary([["a", "b", "c"]])
    model = model_class([[(0, 1), (1, 2), (2, 3)]], 2, dictionary)
    record = model.__getstate__()
    dictionary.filter_tokens([0])
    twin = model_class.__new__(model_class)
    twin.__setstate__(pickle.loads(pickle.dumps(record)))
    np.testing.assert_allclose(word_counts(twin), [2, 3], rtol=1e-5)


@pytest.mark.parametrize("plain", [False, True], ids=["Dictionary", "dict"])
def test_no_word_is_missed_while_another_thread_adds_them(model_class, plain):
    id2word = {0: "w0"} if plain else Dictionary([["w0"]])
    model = model_class([[(0, 1)]], 1, id2word)

    def add_words():
        for i in range(1, 20_000):
            id2word.update({i: f"w{i}"}) if plain else id2word.doc2bow([f"w{i}"], allow_update=True)

    meanwhile(add_words, lambda: model.show_topic(0, 1), lambda: model.update([(len(id2word) - 1, 1)]))
    assert {word for word, _ in model.show_topic(0, 20_000)} == {f"w{i}" for i in range(20_000)}
    model.id2word = {i: f"w{19_999 - i}" for i in range(20_000)}
    assert word_counts(model).sum() == pytest.approx(model.num_updates)


needs_fork = pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork here")


def assert_works_in_a_forked_child(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("workers", [1, 2])
def test_a_child_forked_during_an_update_gets_a_whole_model(model_class, planted, workers):
    corpus = [[(word, 1) for word in range(start, 400, 40)] for start in range(40)] * 50
    model = model_class(corpus, 8, planted.id2word, passes=1, workers=workers)

    def use():
        assert model.num_updates % 2000 == 0
        assert word_counts(model).sum() == pytest.approx(10 * model.num_updates, rel=1e-4)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(model.update, corpus).result()
        assert model.predict_words().sum() == pytest.approx(1, abs=1e-3)

    meanwhile(lambda: [assert_works_in_a_forked_child(use) for _ in range(3)], lambda: model.update(corpus))


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("order", [1, -1])
def test_a_fork_lets_a_thread_that_holds_one_lock_take_another(order, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0.01)
    outer, inner = sorted([locks.new_lock(), locks.new_lock()], key=hash)[::order]
    holding, steps = threading.Event(), []

    def nest():
        with outer:
            holding.set()
            time.sleep(0.1)
            with inner:
                steps.append("done")

    threading.Thread(target=nest).start()
    holding.wait()
    assert_works_in_a_forked_child(lambda: steps.remove("done"))


def test_a_slow_upload_or_a_slow_corpus_holds_up_no_other_thread(model_class, planted):
    model = model_class(planted.corpus[:10], 8, planted.id2word)
    with ThreadPoolExecutor(1) as pool:

        def learn_elsewhere():
            pool.submit(model.update, planted.corpus[0]).result(timeout=60)

        class Upload(io.BytesIO):
            def write(self, data):
                learn_elsewhere()
                return super().write(data)

        def corpus():
            for bow in planted.corpus[:3]:
                yield bow
                learn_elsewhere()

        model.update(corpus())
        model.save(upload := Upload())
    assert model_class.load(io.BytesIO(upload.getvalue())).num_updates == 16 < model.num_updates


@pytest.mark.parametrize("passes", [1, 3])
@pytest.mark.parametrize("stop", [1, 130])
@pytest.mark.parametrize("error", [ConnectionError, DocumentError])
def test_a_corpus_that_raises_leaves_the_documents_before_it_learned(model_class, planted, passes, stop, error):
    def corpus():
        yield from planted.corpus[:stop]
        if error is DocumentError:
            yield [(0, 1), (1, -1)]
        raise ConnectionError

    model, expected = (model_class(None, 8, planted.id2word, chunksize=50, random_state=0) for _ in range(2))
    keys = [number % 7 for number in range(200)]
    with pytest.raises(error) as caught:
        model.update(corpus(), passes=passes, keys=iter(keys))
    assert f"before this error: {stop} document" in str([caught.value, getattr(caught.value, "__notes__", "")])
    expected.update(planted.corpus[:stop], passes=passes, keys=keys[:stop])
    for each in model, expected:
        each.update(planted.corpus[200:250])
    assert_same_model(model, expected)


def test_the_state_can_be_read_while_another_thread_reads_topics(model_class):
    model = model_class([[(word, 1) for word in range(start, 20_000, 100)] for start in range(100)], 100)
    state, table, terms = model.state, model.state.get_lambda(), model.get_topic_terms(3)
    with ThreadPoolExecutor(1) as pool:
        tables = pool.submit(lambda: all(np.array_equal(state.get_lambda(), table) for _ in range(20)))
        while not tables.done():
            assert model.get_topic_terms(3) == terms
    assert tables.result()
