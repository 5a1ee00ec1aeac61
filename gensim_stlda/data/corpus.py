"""Any corpus, as checked chunks."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sized
from itertools import chain, islice, repeat
from os import PathLike
from typing import Any

import numpy as np
from gensim.matutils import Sparse2Corpus
from scipy import sparse

from .._core.io.reader import Reader
from .._core.io.rows import csr_rows
from ..errors import DocumentError
from ..limits import MAX_DOCUMENT_PAIRS
from .matrix_market import documents_of, file_behind
from .vocabulary import Vocabulary

Bow = Iterable[tuple[int, float]]
Corpus = Iterable[Bow] | sparse.sparray | sparse.spmatrix
KeyList = Iterable[Hashable] | None

CHUNK_CELLS = 2**23  # Entries times topics: a few hundredths of a second, so Ctrl-C is answered promptly.


def chunk_entries(num_topics: int, workers: int = 1) -> int:
    """How many entries make a chunk."""
    return workers * CHUNK_CELLS // max(num_topics, 64)


def sniff(documents: Any) -> tuple[bool, Any]:
    """Whether this is one document rather than a corpus, and the same input, whole even if it was an iterator."""
    if type(documents) is not list:
        if sparse.issparse(documents):
            return documents.ndim == 1, documents
        _check_kind(documents)
        if isinstance(documents, Iterator) and not isinstance(documents, Sized):
            # Some readers rewind whenever `iter` is called on them, so it is called once.
            rest = map(next, repeat(iter(documents)))
            head = list(islice(rest, 1))
            return (_is_word(head[0]), chain(head, rest)) if head else (True, [])
        if not isinstance(documents, Collection):
            return False, documents  # Peeking at a streamed corpus would read it twice.
    for first in documents:
        return _is_word(first), documents
    return True, documents


def _check_kind(documents: Any) -> None:
    if isinstance(documents, str | bytes | PathLike):
        raise TypeError(
            "expected a bag of words or a corpus, not a text or a path. Convert tokens with "
            "dictionary.doc2bow(tokens), or open a file with gensim.corpora.MmCorpus(path)"
        )
    dimensions = getattr(documents, "ndim", None)
    if dimensions == 2 and not (isinstance(documents, np.ndarray) and documents.shape[1] == 2):
        raise TypeError("a dense table is not a corpus. Wrap its counts in scipy.sparse.csr_array, documents as rows")
    if dimensions == 0 or not (hasattr(documents, "__iter__") or hasattr(documents, "__getitem__")):
        raise TypeError(f"expected a bag of words or a corpus, not {type(documents).__name__}")


def _is_word(item: Any) -> bool:
    """Whether this is a (word, count) pair, or something in its place that should be refused as one."""
    if type(item) is list or isinstance(item, tuple) or (isinstance(item, np.ndarray) and item.ndim):
        return len(item) > 0 and not (hasattr(item[0], "__iter__") and hasattr(item[-1], "__iter__"))
    return item is not None and (isinstance(item, str | bytes) or not hasattr(item, "__iter__"))


def as_corpus(documents: Any) -> Any:
    """A corpus, from a corpus or from one document. An empty list is an empty corpus."""
    single, documents = sniff(documents)
    if not single:
        return documents
    if type(documents) is not list and isinstance(documents, Iterator):
        documents = list(islice(documents, MAX_DOCUMENT_PAIRS + 1))
    return [] if isinstance(documents, list | tuple) and not documents else [documents]


def count_documents(corpus: Any) -> int | None:
    """The length, where it is known without reading the corpus."""
    if sparse.issparse(corpus):
        return corpus.shape[0]
    length = len(corpus) if isinstance(corpus, list | tuple) else getattr(corpus, "num_docs", None)
    return length if isinstance(length, int) and length >= 0 else None


def read_chunks(
    corpus: Any, keys: KeyList, vocabulary: Vocabulary, num_topics: int, max_documents: int = 2000, workers: int = 1
) -> Reader:
    """An iterator of checked chunks. It reads the corpus, and the keys beside it, once."""
    if keys is not None:
        if isinstance(keys, str | bytes) or not isinstance(keys, Iterable):
            raise TypeError(f"keys takes one key for each document. For one document, write keys=[{keys!r}]")
        if getattr(keys, "ndim", 1) != 1:
            raise TypeError("keys is a table. Give one column, or frame.itertuples(index=False, name=None) for several")
        length = count_documents(corpus)
        if isinstance(keys, Sized) and length not in (None, len(keys)):
            raise DocumentError(f"there are {len(keys)} keys for {length} documents. Give one key each")
        keys = iter(keys)
    limits = workers * min(max_documents, CHUNK_CELLS // 8 // num_topics), chunk_entries(num_topics, workers)
    documents = iter(corpus) if type(corpus) is list else _documents(corpus, vocabulary)
    return Reader(documents, keys, vocabulary, *limits, workers > 1)


def _documents(corpus: Any, vocabulary: Vocabulary) -> Iterator:
    """Matrices are read without gensim's tuples. A subclass may yield something else, so it is only iterated."""
    if type(corpus) is Sparse2Corpus:
        _check_orientation(corpus.sparse.shape[::-1], vocabulary, "Give Sparse2Corpus the other documents_columns")
        return csr_rows(_as_csr(corpus.sparse.T))
    if sparse.issparse(corpus):
        if corpus.ndim != 2:
            raise TypeError(f"a sparse corpus has two dimensions, and this one has {corpus.ndim}")
        _check_orientation(corpus.shape, vocabulary, "The documents must be rows, so pass matrix.T")
        return csr_rows(_as_csr(corpus))
    if (on_disk := file_behind(corpus)) is not None:
        _check_orientation((on_disk.num_docs, on_disk.num_terms), vocabulary, "Pass scipy.io.mmread(path).T")
        return documents_of(corpus, on_disk)
    return iter(corpus)


def _check_orientation(shape: tuple[int, ...], vocabulary: Vocabulary, advice: str) -> None:
    """Libraries differ on whether documents are rows, and a transposed matrix would give wrong topics in silence."""
    documents, words = shape
    if documents == vocabulary.size() != words and documents > 1:
        raise ValueError(
            f"this corpus looks transposed: it has {documents:,} documents over {words:,} words, and id2word has "
            f"{documents:,} words. {advice}. If it is the right way round, give it a column for every word"
        )


def _as_csr(matrix: Any) -> Any:
    if matrix.dtype.kind == "c":
        raise TypeError("counts must be real numbers, and this matrix is complex")
    if matrix.format in ("csc", "bsr"):
        matrix.check_format()  # SciPy's conversion trusts the indices, and a stray one would crash it.
    return matrix.tocsr()


def say_what_was_learned(error: BaseException, documents: int) -> None:
    """Tell the user, in the error itself, where to resume."""
    message = f"Learned before this error: {documents:,} document{'' if documents == 1 else 's'}."
    if isinstance(error, DocumentError):
        error.args = (f"{error}. {message}",)
    else:
        error.add_note(message)
