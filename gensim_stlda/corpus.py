"""Any corpus, as checked chunks."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sized
from itertools import chain, islice
from numbers import Number
from os import PathLike
from typing import Any

import numpy as np
from gensim.matutils import Sparse2Corpus
from scipy import sparse

from ._core.reader import Reader, SparseReader
from .errors import DocumentError
from .vocabulary import Vocabulary

Bow = Iterable[tuple[int, float]]
Corpus = Iterable[Bow] | sparse.sparray | sparse.spmatrix
KeyList = Iterable[Hashable] | None

CHUNK_CELLS = 2**23  # Entries times topics: a few hundredths of a second, so Ctrl-C is answered promptly.


def sniff(documents: Any) -> tuple[bool, Any]:
    """Whether this is one document rather than a corpus, and the same input, whole even if it was an iterator."""
    if type(documents) is not list:
        if sparse.issparse(documents):
            return False, documents.reshape(1, -1) if documents.ndim == 1 else documents
        if isinstance(documents, str | bytes | PathLike):
            raise TypeError(
                "expected a bag of words or a corpus, not a text or a path. Convert tokens with "
                "dictionary.doc2bow(tokens), or open a file with gensim.corpora.MmCorpus(path)"
            )
        if isinstance(documents, np.ndarray) and documents.ndim == 2 and documents.shape[1] != 2:
            raise TypeError("a dense matrix is not a corpus. Wrap it in scipy.sparse.csr_array, documents as rows")
        if isinstance(documents, Iterator):
            head = list(islice(documents, 1))
            return not head or _is_word(head[0]), chain(head, documents)
        if not isinstance(documents, tuple | np.ndarray | Mapping | type({}.items())):
            if not hasattr(documents, "__iter__") and not hasattr(documents, "__getitem__"):
                raise TypeError(f"expected a bag of words or a corpus, not {type(documents).__name__}")
            return False, documents  # Peeking at a streamed corpus would read it twice.
    for first in documents:
        return _is_word(first), documents
    return True, documents


def _is_word(item: Any) -> bool:
    """Whether this is a (word, count) pair, or something in its place that should be refused as one."""
    if isinstance(item, list | tuple | np.ndarray):
        return len(item) == 2 and type(item[1]) is not tuple and isinstance(item[1], Number)
    return isinstance(item, str | bytes | Number)


def as_corpus(documents: Any) -> Any:
    """A corpus, from a corpus or from one document. An empty list is an empty corpus."""
    single, documents = sniff(documents)
    if not single:
        return documents
    documents = list(documents) if isinstance(documents, Iterator) else documents
    return [documents] if len(documents) else []


def count_documents(corpus: Any) -> int | None:
    """The length, where it is known without reading the corpus."""
    if sparse.issparse(corpus):
        return corpus.shape[0]
    return len(corpus) if isinstance(corpus, list | tuple) else getattr(corpus, "num_docs", None)


def read_chunks(
    corpus: Any, keys: KeyList, vocabulary: Vocabulary, num_topics: int, max_documents: int = 2000, workers: int = 1
) -> Reader:
    """An iterator of checked chunks. It reads the corpus, and the keys beside it, once."""
    if keys is not None:
        if isinstance(keys, str | bytes) or not isinstance(keys, Iterable):
            raise TypeError(f"keys takes one key for each document. For one document, write keys=[{keys!r}]")
        documents = count_documents(corpus)
        if isinstance(keys, Sized) and documents not in (None, len(keys)):
            raise DocumentError(f"there are {len(keys)} keys for {documents} documents. Give one key each")
        keys = iter(keys)
    max_entries = workers * CHUNK_CELLS // max(num_topics, 64)
    limits = workers * min(max_documents, CHUNK_CELLS // 8 // num_topics), max_entries
    if type(corpus) is not list:
        if isinstance(corpus, Sparse2Corpus):
            corpus = corpus.sparse.T
        if sparse.issparse(corpus):
            if corpus.dtype.kind == "c":
                raise TypeError("counts must be real numbers, and this matrix is complex")
            return SparseReader(corpus.tocsr(), keys, vocabulary, *limits)
    return Reader(iter(corpus), keys, vocabulary, *limits)


def say_what_was_learned(error: BaseException, documents: int) -> None:
    """Tell the user, in the error itself, where to resume."""
    message = f"Learned before this error: {documents:,} document{'' if documents == 1 else 's'}."
    if isinstance(error, DocumentError):
        error.args = (f"{error}. {message}",)
    else:
        error.add_note(message)
