"""Random input against both models. docs/limits.md says how to run it at length on the bounds-checked build."""

import contextlib
import math
import os
from copy import deepcopy
from functools import partial

import numpy as np
from gensim.utils import FakeDict
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse
from streams import assert_same_model, numbered_words

from gensim_stlda import CopulaLdaModel, DocumentError, StreamingLdaModel
from gensim_stlda.limits import MAX_DOCUMENT_TOKENS, MAX_PRIOR

EXAMPLES = os.environ.get("GENSIM_STLDA_FUZZ_EXAMPLES")
fuzz = settings(
    max_examples=int(EXAMPLES or 60),
    derandomize=not EXAMPLES,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

TERMS = 300
classes = st.sampled_from([StreamingLdaModel, CopulaLdaModel])
words = st.integers(0, TERMS - 1)
counts = st.integers(0, 5) | st.floats(0, 1e7) | st.sampled_from([1e-30, 2e-20, 1e-9, 1e7])
short_documents = st.lists(st.tuples(words, counts), max_size=40) | st.tuples(st.tuples(words, st.just(1e9))).map(list)


@st.composite
def bulk(draw):
    """Enough words to cross the engine's thresholds for long documents, shortlists and threads."""
    random = np.random.default_rng(draw(st.integers(0, 99)))
    longest, spread = draw(st.sampled_from([2, 16, 70, TERMS])), draw(st.sampled_from([0, 1, 6]))
    return [
        [(word, 10 ** random.uniform(-spread, spread)) for word in random.permutation(TERMS)[:size].tolist()]
        for size in random.integers(longest + 1, size=draw(st.integers(1, 5000 // max(longest, 10))))
    ]


@st.composite
def model_makers(draw):
    num_topics = draw(st.sampled_from([1, 2, 3, 16, 17, 128, 129, 1000]))
    random = np.random.default_rng(draw(st.integers(0, 99)))

    def prior(*shapes):
        if draw(st.booleans()):
            return draw(st.sampled_from(["auto", None, 0, 1e-3, 50, MAX_PRIOR]))
        return random.choice([0, 1e-4, 1, draw(st.sampled_from([1, MAX_PRIOR]))], draw(st.sampled_from(shapes)))

    return partial(
        draw(classes),
        num_topics=num_topics,
        id2word=draw(st.sampled_from([None, FakeDict(TERMS)])),
        alpha=prior(num_topics),
        eta=prior(TERMS, (num_topics, TERMS)),
        topic_dependency=draw(st.sampled_from(["auto", 0, 1e-9, 5, 999_999])),
        word_dependency=draw(st.sampled_from(["auto", 0, 1e-9, 0.5, 1 - 1e-9])),
        half_life=draw(st.sampled_from([None, 1, 50])),
        max_keys=draw(st.sampled_from([1, 3, 100])),
        workers=draw(st.sampled_from([1, 2])),
        chunksize=draw(st.sampled_from([1, 7, 2000])),
        random_state=0,
    )


def assert_chances(chances):
    assert np.all(chances >= 0)
    np.testing.assert_allclose(chances.sum(axis=-1, dtype=float), 1, atol=0.01)


@fuzz
@given(model_makers(), st.lists(st.lists(short_documents, max_size=8) | bulk(), min_size=1, max_size=3), st.data())
def test_valid_input_gives_a_sound_model(make_model, corpora, data):
    model = make_model()
    for corpus in corpora:
        keys = [i % 5 for i in range(len(corpus))] if data.draw(st.booleans()) else None
        model.update(corpus, passes=data.draw(st.integers(1, 3)), keys=keys)
    documents = [bow for corpus in corpora for bow in corpus]
    assert model.num_updates == sum(any(count > 1e-20 for _, count in bow) for bow in documents)
    if not model.num_updates:
        return
    probes = [*documents[:3], data.draw(short_documents)]
    assert_chances(model.get_topics())
    assert_chances(model.get_topics(current=True))
    assert_chances(model.predict_topics(probes[-1]))
    next_words = model.predict_words(probes[-1])
    assert np.isfinite(next_words).all()
    if model.state.sstats.sum() < 1e6:  # Past that, float32 rounding in a few documents can outweigh a small topic.
        assert_chances(next_words)
    assert all(np.isfinite(array).all() for array in model.inference(probes, collect_sstats=True))
    assert np.isfinite(model.bound(probes))
    for learn in False, True:
        trace = model.trace(probes, learn=learn)
        assert_chances(trace.topics)
        assert np.isfinite([trace.topic_dependency, trace.word_dependency, trace.link, trace.surprise]).all()
    assert_same_model(deepcopy(model), model)  # A copy passes every check that loading makes.


numbers = st.integers(-2, TERMS + 2) | st.integers() | st.floats() | st.floats(-1, 9)
scalars = numbers | st.none() | st.booleans() | st.text(max_size=3) | st.binary(max_size=3) | st.fractions()
junk = st.recursive(
    scalars | st.tuples(words, numbers) | st.complex_numbers() | st.decimals(),
    lambda parts: (
        st.lists(parts, max_size=4)
        | st.lists(parts, max_size=3).map(tuple)
        | st.dictionaries(words, parts, max_size=2)
        | st.lists(st.floats(), max_size=3).map(np.array)
    ),
)


def small_model(model_class, corpus=None):
    return model_class(corpus, 3, numbered_words(TERMS), random_state=0)


@fuzz
@given(classes, junk)
def test_anything_is_accepted_or_refused_cleanly(model_class, anything):
    model = small_model(model_class, [[(0, 1), (5, 2)]])
    calls = model.update, model.observe, model.trace, model.inference, model.predict_words, model.bound
    for call in *calls, lambda documents: list(model[documents]):
        try:
            call(anything)
        except DocumentError as error:
            assert str(error).startswith("document ")
        except TypeError as error:
            assert "bag of words" in str(error)
    assert_chances(model.get_topics())


def is_valid(bow):
    in_range = all(0 <= word < TERMS and word % 1 == 0 and 0 <= count <= MAX_DOCUMENT_TOKENS for word, count in bow)
    return in_range and math.fsum(count for _, count in bow) <= MAX_DOCUMENT_TOKENS


@fuzz
@given(classes, st.lists(short_documents | st.lists(st.tuples(numbers, numbers), max_size=3), max_size=6))
def test_exactly_the_documents_before_the_first_bad_one_are_learned(model_class, corpus):
    good = next((i for i, bow in enumerate(corpus) if not is_valid(bow)), len(corpus))
    model, refusal = small_model(model_class), None
    try:
        model.update(corpus)
    except DocumentError as error:
        refusal = str(error).split(":")[0]
    assert refusal == (None if good == len(corpus) else f"document {good}")
    assert_same_model(model, small_model(model_class, corpus[:good]))


@fuzz
@given(classes, st.lists(short_documents, min_size=1, max_size=5), st.data())
def test_a_matrix_reads_as_its_rows_do_and_damage_is_refused(model_class, corpus, data):
    ids, values = np.array([pair for bow in corpus for pair in bow], float).reshape(-1, 2).T
    indptr = np.cumsum([0, *map(len, corpus)])
    matrix = sparse.csr_array((values, ids.astype(int), indptr), (len(corpus), TERMS))
    model = small_model(model_class, matrix)
    assert_same_model(model, small_model(model_class, corpus))
    part = data.draw(st.sampled_from([array for array in (matrix.indptr, matrix.indices) if len(array)]))
    part[data.draw(st.integers(0, len(part) - 1))] = data.draw(st.integers(-3, 50) | st.integers(-(2**31), 2**31 - 1))
    with contextlib.suppress(DocumentError):
        model.update(matrix)
    assert_chances(model.get_topics())
