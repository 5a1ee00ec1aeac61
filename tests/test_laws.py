"""What holds for every model, whatever it has learned."""

import copy
import io
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gensim.corpora import MmCorpus
from gensim.matutils import corpus2csc
from streams import assert_same_model

from gensim_stlda import DocumentError

# A model with more than 128 topics fits each document against a shortlist.
OPTIONS = [{"num_topics": 8}, {"num_topics": 150}, {"num_topics": 5, "half_life": 2, "eta": 0.01, "max_keys": 3}]


@pytest.fixture(params=OPTIONS, ids=["default", "many topics", "short memory"])
def make(request, model_class, planted):
    def make(corpus=None, **options):
        return model_class(
            corpus, **{"id2word": planted.id2word, "passes": 1, "random_state": 3} | request.param | options
        )

    return make


@pytest.fixture
def keys(planted):
    return np.random.default_rng(0).choice(["ann", "bo", "cy", "di", None], len(planted.corpus)).tolist()


def test_one_document_at_a_time_equals_any_chunking(make, planted, keys):
    whole = make(planted.corpus, keys=keys)
    singly, observed, traced, chunked = make(), make(), make(), make(planted.corpus, keys=keys, chunksize=37)
    for bow, key in zip(planted.corpus, keys, strict=True):
        singly.update(bow, keys=[key])
        observed.observe(bow, key)
    traced.trace(planted.corpus, keys)
    for model in singly, observed, traced, chunked:
        assert_same_model(model, whole)


def test_vocabulary_advances_by_the_document_without_id2word(make, planted):
    corpus = [[(word, count) for word, count in bow if word <= number] for number, bow in enumerate(planted.corpus)]
    singly = make(id2word=None)
    for bow in corpus:
        singly.update([bow])
    assert_same_model(singly, make(corpus, id2word=None))


@pytest.mark.parametrize("passes", [1, 3, "auto"])
def test_every_kind_of_corpus_gives_the_same_model(make, planted, tmp_path, passes):
    MmCorpus.serialize(str(tmp_path / "corpus.mm"), planted.corpus)
    expected = make(planted.corpus, passes=passes)
    for corpus in MmCorpus(str(tmp_path / "corpus.mm")), iter(planted.corpus), corpus2csc(planted.corpus).T:
        assert_same_model(make(corpus, passes=passes), expected)


def test_a_save_a_pickle_or_a_copy_in_between_changes_nothing(make, planted, keys):
    model, file = make(planted.corpus[:777], keys=keys[:777]), io.BytesIO()
    model.save(file)
    file.seek(0)
    expected = make(planted.corpus, keys=keys)
    for resumed in type(model).load(file), pickle.loads(pickle.dumps(model)), copy.deepcopy(model), model:
        resumed.update(planted.corpus[777:], keys=keys[777:])
        assert_same_model(resumed, expected)


def test_an_empty_document_changes_nothing(make, planted):
    corpus = planted.corpus[:200]
    padded = [bow for document in corpus for bow in ([], document, [(3, 0)])]
    model = make(padded, keys=["other", None, "third"] * len(corpus))
    step = model.observe([], key="fourth")
    assert_same_model(model, make(corpus))
    assert step.topics.sum() == pytest.approx(1)
    assert (step.link, step.surprise, step.new_words) == (0, 0, 0)


def test_reads_change_nothing_and_repeat(make, planted, keys):
    model, bow = make(planted.corpus[:300], keys=keys[:300]), planted.corpus[300]
    untouched = copy.deepcopy(model)

    def read():
        trace = model.trace(planted.corpus[300:350], range(50), learn=False)
        return [
            *(model[bow], model.inference([bow])[0], model.get_topics(), model.get_topics(current=True)),
            *(model.predict_topics(bow, "ann"), model.predict_words(bow, key="new"), trace.topics, trace.surprise),
            *(model.show_topics(3), model.log_perplexity([bow]), model.word_drift(0), model.topic_history(0)),
        ]

    np.testing.assert_equal(read(), read())
    for learner in model, untouched:
        learner.update(planted.corpus[300:400], keys=keys[300:400])
    assert_same_model(model, untouched)


def test_gensim_reads_ignore_stream_position(make, planted):
    model = make(planted.corpus[:300])
    together = model.inference(planted.corpus[300:320])[0]
    alone = np.vstack([model.inference([bow])[0] for bow in planted.corpus[300:320]])
    np.testing.assert_array_equal(together, alone)


def test_a_refused_document_changes_nothing(make, planted):
    model = make()
    with pytest.raises(DocumentError, match=r"document 100: .*negative.* 100 documents"):
        model.update([*planted.corpus[:100], [(0, 1), (1, -2)], planted.corpus[100]])
    assert_same_model(model, make(planted.corpus[:100]))


def test_predictions_are_distributions(make, planted):
    model = make(planted.corpus[:500])
    for given in (), planted.corpus[500][:3], planted.corpus[500]:
        chances = model.predict_words(given)
        assert chances.min() > 0
        assert chances.sum() == pytest.approx(1, abs=1e-3)
        assert model.predict_topics(given).sum() == pytest.approx(1, abs=1e-5)
        np.testing.assert_array_equal(model.predict_words(given, word_ids=[7, 2, 7]), chances[[7, 2, 7]])
    for current in False, True:
        np.testing.assert_allclose(model.get_topics(current=current).sum(axis=1), 1, atol=1e-3)


@pytest.mark.parametrize("passes", [4, "auto"])
def test_passes_do_not_multiply_the_counts(model_class, planted, passes):
    model = model_class(planted.corpus, 8, planted.id2word, passes=passes, random_state=0)
    np.testing.assert_allclose(
        model.state.sstats.sum(axis=0), corpus2csc(planted.corpus, 400).sum(axis=1).A1, rtol=1e-4
    )
    assert model.num_updates == len(planted.corpus)


def test_the_constructors_passes_apply_to_the_first_corpus_only(make, planted):
    first, second = planted.corpus[:200], planted.corpus[200:400]
    deferred, explicit = make(passes=3), make()
    deferred.update(first)
    deferred.update(second)
    explicit.update(first, passes=3)
    explicit.update(second, passes=1)
    assert_same_model(deferred, explicit)


def test_seeds_differ(make, planted):
    first, second = (make(planted.corpus[:200], random_state=seed).get_topics() for seed in (1, 2))
    assert not np.allclose(first, second)


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_is_finite_and_below_zero_for_any_legal_priors(model_class, seed):
    random = np.random.default_rng(seed)

    def documents(number):
        counts = random.choice([0, 0, 1e-19, 1e-6, 1, 1e4, 1e8], (number, 3))
        return [list(enumerate(row)) for row in counts.tolist()]

    for _ in range(60):
        alpha = ["auto", 0, random.choice([0, 1e-4, 1, 1e9], 20)][random.integers(3)]
        eta = ["auto", 0, 1e9, random.choice([0, 1e-4, 1, 1e9], (20, 3))][random.integers(4)]
        options = {"alpha": alpha, "eta": eta, "half_life": [None, 1][random.integers(2)], "random_state": 0}
        model = model_class(documents(20), 20, dict(enumerate("abc")), passes=2, **options)
        assert -np.inf < model.bound(documents(5)) < 1e3  # Its terms reach 1e10, and are rounded.


ENDLESS_STREAM = """
import sys, numpy, psutil, gensim_stlda

words = numpy.random.default_rng(0).integers(400, size=(2000, 6)).tolist()
corpus = [[(word, 1) for word in row] for row in words]
model = getattr(gensim_stlda, sys.argv[1])(num_topics=8, max_keys=50, passes=1, random_state=0)
for lap in range(60):
    model.workers = 1 + lap % 2
    model.update(corpus, keys=range(2000 * lap, 2000 * (lap + 1)))
    model.trace(corpus[:200])
    for bow in corpus[:50]:
        model.observe(bow), model.predict_words(bow), model[bow]
    print(psutil.Process().memory_info().rss)
"""


def test_memory_does_not_grow_with_the_stream(model_class):
    """The process is measured, since Python cannot trace what the engine allocates."""
    sizes = subprocess.check_output([sys.executable, "-c", ENDLESS_STREAM, model_class.__name__]).split()
    assert int(sizes[-1]) - int(sizes[9]) < 8 * 50 * 2000  # Less than one pointer for each document.
