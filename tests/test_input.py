"""What is accepted as a corpus, what is refused, and the stated limits."""

import gzip
import itertools
import json
import tracemalloc
from collections import deque
from copy import deepcopy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim import corpora, matutils
from gensim.corpora.sharded_corpus import ShardedCorpus
from gensim.test.utils import common_corpus, common_dictionary, common_texts
from gensim.utils import FakeDict
from scipy import sparse
from streams import assert_same_model

from gensim_stlda import DocumentError, limits

COUNTS = matutils.corpus2dense(common_corpus, 12).T
BOW = common_corpus[3]


@pytest.fixture
def train(model_class):
    def train(corpus=None, id2word=common_dictionary, **options):
        return model_class(corpus, 3, id2word, random_state=0, **options)

    return train


class Streamed:
    """A corpus as gensim's tutorials write one."""

    readings = 0

    def __iter__(self):
        self.readings += 1
        yield from common_corpus

    def __len__(self):
        raise AssertionError("counting would read the corpus again")


class Rewinding:
    def __iter__(self):
        self.documents = iter(common_corpus)
        return self

    def __next__(self):
        return next(self.documents)


class Indexed:
    def __getitem__(self, index):
        return common_corpus[index]


def one_buffer():
    buffer = []
    for bow in common_corpus:
        buffer[:] = bow
        yield buffer


CORPORA = {
    "tuple": lambda: tuple(map(tuple, common_corpus)),
    "generator": lambda: (iter(bow) for bow in common_corpus),
    "streamed": Streamed,
    "rewinding": Rewinding,
    "indexed": Indexed,
    "one buffer": one_buffer,
    "json": lambda: json.loads(json.dumps(common_corpus)),
    "series": lambda: pd.Series(common_corpus, index=range(20, 11, -1)),
    "object array": lambda: np.array(common_corpus, object),
    "float arrays": lambda: [np.array(bow, np.float32) for bow in common_corpus],
    "dict values": lambda: dict(enumerate(common_corpus)).values(),
    "Dense2Corpus": lambda: matutils.Dense2Corpus(COUNTS.T),
    "Sparse2Corpus": lambda: matutils.Sparse2Corpus(sparse.csc_matrix(COUNTS.T)),
    "Scipy2Corpus": lambda: matutils.Scipy2Corpus(sparse.csr_matrix(COUNTS)),
    "matrix rows": lambda: list(sparse.csr_matrix(COUNTS)),
    "array rows": lambda: iter(sparse.csr_array(COUNTS)),
}
DOCUMENTS = {
    "tuple": lambda: tuple(BOW),
    "iterator": lambda: iter(BOW),
    "items": lambda: dict(BOW).items(),
    "set": lambda: set(BOW),
    "deque": lambda: deque(BOW),
    "series": lambda: pd.Series(BOW),
    "lists": lambda: [list(pair) for pair in BOW],
    "array": lambda: np.array(BOW),
    "numpy scalars": lambda: [(np.uint8(word), np.float16(count)) for word, count in BOW],
    "fractions": lambda: [(float(word), Fraction(count)) for word, count in BOW],
    "unsorted": lambda: BOW[::-1],
    "repeated": lambda: [(word, count / 2) for word, count in BOW * 2],
    "zero counts": lambda: [(0, 0), *BOW, (11, 0.0)],
    "sparse row": lambda: sparse.coo_array(COUNTS[3]),
}


@pytest.mark.parametrize("make", CORPORA.values(), ids=list(CORPORA))
def test_every_kind_of_corpus_gives_the_same_model(train, make):
    for passes in 1, 3:
        assert_same_model(model := train(make(), passes=passes), train(common_corpus, passes=passes))
    assert [*iter(model[make()])] == list(model[common_corpus])


@pytest.mark.parametrize("make", DOCUMENTS.values(), ids=list(DOCUMENTS))
def test_every_kind_of_document_gives_the_same_model(train, make):
    model, expected = train(common_corpus, passes=1), train([*common_corpus, BOW, BOW, BOW], passes=1)
    assert model[make()] == model[BOW]
    model.update(make())
    model.update([make()])
    model.observe(make())
    assert_same_model(model, expected)


def test_a_corpus_is_read_once_however_many_passes(train):
    train(corpus := Streamed(), passes=5)
    assert corpus.readings == 1


@pytest.mark.parametrize("name", ["MmCorpus", "SvmLightCorpus", "BleiCorpus", "UciCorpus", "LowCorpus", "MalletCorpus"])
def test_every_format_on_disk_gives_the_same_model(train, name, tmp_path):
    path, corpus_class = str(tmp_path / "corpus"), getattr(corpora, name)
    corpus_class.serialize(path, common_corpus, id2word=common_dictionary)
    options = {"id2word": common_dictionary} if name in ("LowCorpus", "MalletCorpus") else {}
    assert_same_model(train(corpus_class(path, **options), passes=2), train(common_corpus, passes=2))


def test_compressed_text_and_sharded_corpora_do_too(train, tmp_path):
    matrix, text, shards = (str(tmp_path / name) for name in ("corpus.mm.gz", "corpus.txt", "shards"))
    corpora.MmCorpus.serialize(text, common_corpus)
    Path(matrix).write_bytes(gzip.compress(Path(text).read_bytes()))
    Path(text).write_text("\n".join(map(" ".join, common_texts)))
    for corpus in (
        corpora.MmCorpus(matrix),
        corpora.TextCorpus(text, common_dictionary, token_filters=[]),
        ShardedCorpus(shards, common_corpus, 12, shardsize=4, gensim=True),
    ):
        assert_same_model(train(corpus), train(common_corpus))


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "lil", "dok", "dia"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_sparse_matrices_of_every_format_and_dtype(train, form, kind):
    of_counts = train(common_corpus)
    for dtype in "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "g":
        assert_same_model(train(getattr(sparse, f"{form}_{kind}")(COUNTS.astype(dtype))), of_counts)
    present = getattr(sparse, f"{form}_{kind}")(COUNTS > 0)
    assert_same_model(train(present), train([[(word, 1) for word, _ in bow] for bow in common_corpus]))


def test_a_matrix_may_be_untidy_and_is_left_as_it_was(train):
    parts = np.array([1.5, 0, 2, 0.5]), np.array([7, 1, 3, 7], np.int64), np.array([0, 0, 4, 4], np.int64)
    matrix = sparse.csr_array(deepcopy(parts), shape=(3, 12))
    matrix.data.flags.writeable = False
    assert_same_model(train(matrix), train([[(3, 2), (7, 2)]]))
    np.testing.assert_equal((matrix.data, matrix.indices, matrix.indptr), parts)


def test_a_matrix_longer_than_a_chunk(model_class):
    matrix = sparse.random(3000, 500, 0.1, "csr", random_state=0)
    corpus = list(matutils.Sparse2Corpus(matrix, documents_columns=False))
    assert_same_model(model_class(matrix, 3, random_state=0), model_class(corpus, 3, random_state=0))


@pytest.mark.parametrize("nothing", [[], (), [[]], iter([]), set(), [(3, 0)], sparse.csr_array((4, 12))], ids=repr)
def test_empty_input_changes_nothing(train, nothing):
    model = train(common_corpus)
    model.update(nothing)
    model.update(nothing, passes=2)
    assert_same_model(model, train(common_corpus))


# Refusals

BAD_DOCUMENTS = [
    ([(0, 1), (-1, 1)], "id -1 is negative"),
    ([(12, 1)], "id 12 is out of range: id2word has 12 words"),
    ([(2**32, 1)], "out of range"),
    ([(2**70, 1)], "out of range"),
    ([(1.5, 1)], "not a whole number"),
    ([(np.nan, 1)], "not a whole number"),
    ([(4, -2)], "count of word 4 is negative"),
    ([(4, np.nan)], "count of word 4 is NaN"),
    ([(4, np.float32("inf"))], "count of word 4 is infinite"),
    ([(4, 1e10)], "count of word 4 is huge"),
    ([(4, 6e8), (5, 6e8)], "add up to 1.2e.09"),
    (["human", "computer"], "token 'human'.*doc2bow"),
    (["ab"], "token 'ab'.*doc2bow"),
    ([("human", 1)], "pair of numbers.*doc2bow"),
    ([(1, "2")], "pair of numbers"),
    ([(1, None)], "pair of numbers"),
    ([(1, 2, 3)], "pair of numbers"),
    ([1, 2], "pair of numbers"),
    ({1: 2}, "mapping.*items"),
]
BAD_IN_A_CORPUS = [
    ("human computer", "the text"),
    (None, "it is None"),
    (np.nan, "it is nan"),
    (sparse.eye(2), "one document is one row"),
    ((BOW, "a title"), "pair of numbers"),
]


@pytest.mark.parametrize(("document", "cause"), BAD_DOCUMENTS)
def test_a_bad_document_is_refused_by_every_call(train, document, cause):
    model = train(common_corpus)
    for call in "update", "observe", "trace", "predict_topics", "predict_words", "__getitem__", "inference", "bound":
        with pytest.raises(DocumentError, match=f"document 0: .*{cause}"):
            getattr(model, call)(document)
    assert_same_model(model, train(common_corpus))


@pytest.mark.parametrize(("document", "cause"), BAD_DOCUMENTS + BAD_IN_A_CORPUS)
@pytest.mark.parametrize("passes", [1, 2])
def test_documents_before_a_bad_one_stay_learned(train, document, cause, passes):
    model = train(passes=passes, chunksize=2)
    with pytest.raises(DocumentError, match=f"document 5: .*{cause}.*Learned before this error: 5 documents"):
        model.update([*common_corpus[:5], document, BOW])
    assert_same_model(model, train(common_corpus[:5], passes=passes, chunksize=2))


def test_reads_give_the_documents_before_a_bad_one(train):
    model = train(common_corpus, per_word_topics=True)
    results = iter(model[[BOW, [(1, 1), (-1, 1)]]])
    assert next(results) == model[BOW]
    with pytest.raises(DocumentError, match="document 1"):
        next(results)


def test_the_corpuss_own_error_comes_through(train):
    def failing():
        yield from common_corpus
        raise OSError("the disk went away")

    model = train()
    with pytest.raises(OSError, match="went away") as caught:
        model.update(failing())
    assert caught.value.__notes__ == ["Learned before this error: 9 documents."]
    assert_same_model(model, train(common_corpus))


@pytest.mark.parametrize(
    ("corpus", "advice"),
    [
        ("corpus.mm", "MmCorpus"),
        (Path("corpus.mm"), "MmCorpus"),
        (COUNTS, "csr_array"),
        (pd.DataFrame(COUNTS), "csr_array"),
        (None, "not NoneType"),
        (np.array(3), "not ndarray"),
        (sparse.csr_array(COUNTS * 1j), "complex"),
    ],
)
def test_what_is_no_corpus_is_refused_with_advice(train, corpus, advice):
    with pytest.raises(TypeError, match=advice):
        train().update(corpus)


def test_a_matrix_with_documents_as_columns_is_not_misread(train):
    with pytest.raises(ValueError, match=r"documents must be rows.*matrix\.T"):
        train(matutils.corpus2csc(common_corpus))
    turned = matutils.Sparse2Corpus(matutils.corpus2csc(common_corpus), documents_columns=False)
    with pytest.raises(ValueError, match=r"transposed.*documents_columns"):
        train(turned)
    square = matutils.corpus2csc(common_corpus + common_corpus[:3])
    assert train(matutils.Sparse2Corpus(square)).num_updates == 12


@pytest.mark.parametrize(
    ("form", "part", "value", "cause"),
    [
        ("csr", "data", np.nan, "document 0: .*NaN"),
        ("csr", "indices", -4, "document 0: .*negative"),
        ("csr", "indices", 2**31 - 1, "document 0: .*out of range"),
        ("csr", "indptr", -1, "document 0: .*indptr"),
        ("csr", "indptr", 10**6, "document 0: .*indptr"),
        ("csc", "indices", 2**31 - 1, "ind"),
    ],
)
def test_a_damaged_matrix_is_refused(train, form, part, value, cause):
    matrix = sparse.csr_array(COUNTS).asformat(form)
    getattr(matrix, part)[1] = value
    with pytest.raises(ValueError, match=cause):
        train(matrix)


def test_a_document_that_changes_while_it_is_read_is_refused(train):
    class Shrinking:
        def __float__(self):
            document.clear()
            return 1.0

    document = [(0, Shrinking()), (1, 1)]
    with pytest.raises(DocumentError, match="changed"):
        train([document])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("abcdefghi", "one key for each"),
        (["a"], "1 keys for 9"),
        (iter("abc"), "document 3: the keys ran out"),
        (itertools.count(), "more keys"),
        ([["a"]] * 9, "hashable"),
        ([lambda: 0] * 9, "picklable"),
    ],
)
def test_bad_keys_are_refused(train, keys, cause):
    with pytest.raises((TypeError, DocumentError), match=cause):
        train(common_corpus, keys=deepcopy(keys))


# Limits


@pytest.mark.parametrize(
    "attempt",
    [
        lambda cls: cls([[(2 * 10**9, 1)]]),
        lambda cls: cls([[(limits.MAX_TERMS, 1)]], 2),
        lambda cls: cls([[(limits.max_terms(1000), 1)]], 1000),
        lambda cls: cls(sparse.csr_array(([1], [2 * 10**9], [0, 1]))),
        lambda cls: cls(id2word={0: "a", 2 * 10**9: "b"}),
        lambda cls: cls(id2word=FakeDict(2 * 10**9)),
        lambda cls: cls(id2word=corpora.HashDictionary(id_range=2**31)),
        lambda cls: cls(num_topics=2 * 10**9),
        lambda cls: cls(workers=10**6),
        lambda cls: cls()[[(2 * 10**9, 1)]],
        lambda cls: cls().predict_words(word_ids=[2 * 10**9]),
    ],
)
def test_input_past_a_limit_is_refused_before_memory_is_claimed(model_class, attempt):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"limit|from 1 to"):
            attempt(model_class)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_an_endless_document_is_refused(train):
    with pytest.raises(DocumentError, match="more than 16,777,216"):
        train().observe(itertools.repeat((0, 1)))


def test_input_at_the_limits_is_learned(model_class):
    corpus = [[(0, limits.MAX_DOCUMENT_TOKENS)], [(1, 1e-12), (2, 1)]]
    model = model_class(corpus, limits.MAX_TOPICS)
    np.testing.assert_allclose(model.state.sstats.sum(axis=0, dtype=float), [1e9, 1e-12, 1], rtol=1e-3)
    np.testing.assert_allclose(model.get_topics().sum(axis=1), 1, rtol=1e-3)


@pytest.mark.parametrize("gap", [lambda: np.float32("nan"), lambda: np.datetime64("NaT", "s"), lambda: pd.NA])
def test_every_mark_for_a_missing_key_is_one_key(model_class, gap):
    model = model_class([[(0, 1)]] * 4, 2, keys=[gap(), gap(), ("ann", gap()), ("ann", gap())])
    assert list(model.alignment.current().keys.slots) == [None, ("ann", None)]


def test_a_table_of_keys_is_refused_before_anything_is_learned(model_class):
    with pytest.raises(TypeError, match="itertuples"):
        model_class(iter([[(0, 1)]] * 3), 2, keys=pd.DataFrame({"author": list("abc"), "site": list("xyz")}))
