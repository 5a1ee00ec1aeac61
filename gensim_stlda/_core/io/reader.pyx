"""Checks documents and packs them into chunks. Nothing reaches the engine by another route."""

cimport cython
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cpython.list cimport PyList_GET_ITEM
from cpython.long cimport PyLong_AsLongAndOverflow, PyLong_CheckExact
from cpython.object cimport PyObject
from cpython.tuple cimport PyTuple_CheckExact, PyTuple_GET_ITEM, PyTuple_GET_SIZE

from .chunk cimport Chunk, Entry, prefetch
from .rows cimport Pair, Row

import pickle
from collections.abc import Mapping
from itertools import islice
from reprlib import repr as brief

import numpy as np
from scipy.sparse import issparse

from ...errors import DocumentError
from ...limits import MAX_DOCUMENT_PAIRS, MAX_DOCUMENT_TOKENS

cdef Py_ssize_t MAX_PAIRS = MAX_DOCUMENT_PAIRS
cdef double MAX_TOKENS = MAX_DOCUMENT_TOKENS
cdef double NEGLIGIBLE_COUNT = 1e-20
cdef object END = object()
cdef object LIST_ITERATOR = type(iter([]))
cdef str USE_DOC2BOW = "Convert tokens with dictionary.doc2bow(tokens)"


cpdef gaps_as_none(value):
    """None for NaN, NaT or NA, also within a tuple. They mark gaps in tables, and do not even equal themselves."""
    if isinstance(value, tuple):
        parts = tuple([gaps_as_none(part) for part in value])
        return value if all([new is old for new, old in zip(parts, value)]) else parts
    try:
        return value if value == value else None
    except TypeError:
        return None


cdef inline bint plain_number(PyObject* value, double* number) noexcept:
    """Read an int or a float without touching its reference count, which would dirty its cache line."""
    cdef int overflow
    if PyLong_CheckExact(<object>value):
        number[0] = PyLong_AsLongAndOverflow(<object>value, &overflow)
        return not overflow
    if PyFloat_CheckExact(<object>value):
        number[0] = PyFloat_AS_DOUBLE(<object>value)
        return True
    return False


cdef inline bint plain_pair(PyObject* pair, double* word, double* count) noexcept:
    return (
        PyTuple_CheckExact(<object>pair)
        and PyTuple_GET_SIZE(<object>pair) == 2
        and plain_number(PyTuple_GET_ITEM(<object>pair, 0), word)
        and plain_number(PyTuple_GET_ITEM(<object>pair, 1), count)
    )


@cython.final
@cython.auto_pickle(False)
cdef class Reader:
    """An iterator of chunks over an iterator of documents.

    When a document is refused or the corpus raises, the documents before it come out first, then the error.
    A chunk also ends where the dictionary is renumbered.

    With `ahead`, the engine may have the next chunk of a list read while its threads work on this one.

    Chunks sort a document's words, merge repeats and drop counts of 0. To keep each document's ids as they were given,
    set `given_ids` to a list, which then holds those of the latest chunk.
    """

    cdef object documents, keys, vocabulary, dictionary, held, error
    cdef object token2id, id2token  # The dictionary as it was last seen, with `dictionary_size` words.
    cdef Chunk chunk
    cdef Py_ssize_t dictionary_size, max_documents, max_entries, filled
    cdef double id_limit, tokens
    cdef bint finished, ahead
    cdef readonly Py_ssize_t position
    cdef public list given_ids

    def __init__(self, documents, keys, vocabulary, max_documents, max_entries, ahead=False):
        self.documents, self.keys, self.held = documents, keys, END
        self.vocabulary, self.dictionary = vocabulary, vocabulary.dictionary
        self.max_documents, self.max_entries = max_documents, max_entries
        self.ahead = ahead and keys is None and type(documents) is LIST_ITERATOR

    def __iter__(self):
        return self

    def __next__(self):
        cdef Chunk chunk
        if self.given_ids is not None:
            self.given_ids.clear()
        if not self.finished:
            try:
                self.fill()
            except BaseException as error:
                self.finished, self.error = True, error
        chunk, self.chunk = self.chunk, None
        if chunk is not None and chunk.size:
            if self.ahead and not self.finished and self.given_ids is None:
                self.open_chunk()
                chunk.read_ahead = self.read_ahead
            return chunk
        if self.error is not None:
            try:
                raise self.error
            finally:
                self.error = None  # Its traceback holds this reader, and through it the corpus's open files.
        raise StopIteration

    cdef int fill(self) except -1:
        while self.chunk is None or not self.is_full():
            document = next(self.documents, END) if self.held is END else self.held
            self.held = END
            if document is END:
                self.finished = True
                if self.keys is not None and next(self.keys, END) is not END:
                    raise DocumentError(f"there are more keys than the {self.position} documents. Give one key each")
                break
            if self.chunk is None or self.chunk.size == 0:
                self.open_chunk()
            elif self.dictionary is not None and self.was_renumbered():
                self.held = document
                break
            self.append(document)
        return 0

    cdef bint was_renumbered(self) except -1:
        """Asking the vocabulary takes as long as reading a short document, so it is asked only after a change."""
        token2id, id2token = self.dictionary.token2id, getattr(self.dictionary, "id2token", None)
        if token2id is self.token2id and id2token is self.id2token and len(token2id) == self.dictionary_size:
            return False
        self.token2id, self.id2token, self.dictionary_size = token2id, id2token, len(token2id)
        return self.vocabulary.numbering() is not self.chunk.numbering

    def read_ahead(self):
        """Read on for as long as documents need no Python code, which might call the model while it is busy."""
        while self.chunk is not None and self.held is END and not self.is_full():
            document = next(self.documents, END)
            self.filled, self.tokens = 0, 0
            if type(document) is not list or len(document) > MAX_PAIRS:
                self.held = document
                break
            self.chunk.reserve(len(document))
            if self.write_plain(document, 0) < len(document) or self.tokens > MAX_TOKENS:
                self.held = document
                break
            self.chunk.close_document(self.filled)
            self.position += 1

    cdef inline bint is_full(self) noexcept:
        return self.chunk.size >= self.max_documents or self.chunk.num_entries >= self.max_entries

    cdef int open_chunk(self) except -1:
        self.chunk = Chunk.__new__(Chunk, self.vocabulary.numbering())
        self.id_limit = self.vocabulary.id_limit()
        if self.keys is not None:
            self.chunk.keys = []
        return 0

    cdef int append(self, document) except -1:
        self.filled, self.tokens = 0, 0
        if self.given_ids is not None:
            self.given_ids.append([])
        if type(document) is Row:
            self.write_row(document)
        else:
            self.write(document if type(document) is list else self.as_list(document))
        if self.tokens > MAX_TOKENS:
            self.refuse(f"its counts add up to {self.tokens:g}, past the limit of {MAX_TOKENS:g}. Split it")
        if self.keys is not None:
            self.chunk.keys.append(self.next_key())
        self.chunk.close_document(self.filled)
        self.position += 1
        return 0

    cdef int write_row(self, Row row) except -1:
        cdef Pair pair
        self.reserve(row.size)
        for pair in row.pairs[:row.size]:
            self.add(pair.word, pair.count)
        return 0

    cdef int write(self, list pairs) except -1:
        cdef Py_ssize_t i = 0, size = len(pairs)
        cdef double word, count
        self.reserve(size)
        while True:
            if self.given_ids is None:
                i = self.write_plain(pairs, i)
            if i == size:
                return 0
            word, count = self.any_pair(pairs[i])
            self.add(word, count)
            if len(pairs) != size:
                self.refuse("it changed while it was being read")
            i += 1

    cdef Py_ssize_t write_plain(self, list pairs, Py_ssize_t start) noexcept:
        """Write valid tuples of ints and floats, and return the place of the first pair that is not one."""
        cdef Py_ssize_t i, size = len(pairs)
        cdef double word = 0, count = 0
        for i in range(start, size):
            if i + 16 < size:
                prefetch(PyList_GET_ITEM(pairs, i + 16))
            if not (plain_pair(PyList_GET_ITEM(pairs, i), &word, &count) and self.is_valid(word, count)):
                return i
            self.store(word, count)
        return size

    cdef inline int reserve(self, Py_ssize_t size) except -1:
        if size > MAX_PAIRS:
            self.refuse(f"it has more than {MAX_DOCUMENT_PAIRS:,} (word id, count) pairs, which is the limit. Split it")
        return self.chunk.reserve(size)

    cdef inline bint is_valid(self, double word, double count) noexcept:
        return 0 <= word < self.id_limit and <int>word == word and 0 <= count <= MAX_TOKENS

    cdef inline void store(self, double word, double count) noexcept:
        if count > NEGLIGIBLE_COUNT:
            self.chunk.entries[self.chunk.num_entries + self.filled] = Entry(<int>word, <float>count)
            self.filled += 1
            self.tokens += count

    cdef inline int add(self, double word, double count) except -1:
        if not self.is_valid(word, count):
            self.check_again(word, count)
        if self.given_ids is not None:
            self.given_ids[len(self.given_ids) - 1].append(<int>word)
        self.store(word, count)
        return 0

    cdef int check_again(self, word, count) except -1:
        """Name what is wrong with a pair, unless the dictionary has grown to include it."""
        if not word.is_integer():
            self.refuse(f"the word id {word} is not a whole number. Pairs are (word id, count)")
        if word < 0:
            self.refuse(f"the word id {word:.0f} is negative")
        self.id_limit = self.vocabulary.id_limit()
        if word >= self.id_limit:
            self.refuse(f"the word id {word:.0f} is out of range: {self.vocabulary.describe_limit()}")
        if not 0 <= count <= MAX_TOKENS:
            cause = "NaN" if count != count else "negative" if count < 0 else "infinite" if np.isinf(count) else "huge"
            self.refuse(f"the count of word {word:.0f} is {cause} ({count:g}). Counts run from 0 to {MAX_TOKENS:g}")
        return 0

    cdef list as_list(self, document):
        if isinstance(document, (str, bytes)):
            self.refuse(f"it is the text {brief(document)}, not a bag of words. {USE_DOC2BOW}")
        if type(document) is tuple:
            return list(document)
        if issparse(document):
            if document.shape[:len(document.shape) - 1] not in ((), (1,)):
                self.refuse(f"it is a matrix of shape {document.shape}, and one document is one row")
            row = document.tocoo()
            return list(zip(row.col.tolist(), row.data.tolist()))
        if isinstance(document, Mapping):
            self.refuse("it is a mapping, not a list of (word id, count) pairs. Pass its items()")
        try:
            pairs = iter(document)
        except TypeError:
            self.refuse(f"it is {brief(document)}, not a list of (word id, count) pairs")
        return list(islice(pairs, MAX_PAIRS + 1))

    cdef (double, double) any_pair(self, pair) except *:
        cdef double word = 0, count = 0
        if isinstance(pair, (str, bytes)):
            self.refuse(f"it holds the token {brief(pair)}, not a bag of words. {USE_DOC2BOW}")
        try:
            word, count = pair
        except (TypeError, ValueError, OverflowError):
            self.refuse(f"{brief(pair)} is not a (word id, count) pair of numbers. {USE_DOC2BOW}")
        return word, count

    cdef next_key(self):
        key = next(self.keys, END)
        if key is END:
            self.refuse("the keys ran out before it. Give one key for each document")
        if key is None or type(key) is str or type(key) is int:
            return key
        try:
            hash(key)
            pickle.dumps(key)
        except Exception as error:
            self.refuse(f"its key {brief(key)} must be hashable and picklable, as a str or a tuple is ({error})")
        return gaps_as_none(key)

    cdef int refuse(self, str cause) except -1:
        raise DocumentError(f"document {self.position}: {cause}") from None


def pack(document, key, vocabulary):
    """A chunk of one document."""
    cdef Reader reader = Reader(None, None if key is None else iter((key,)), vocabulary, 1, 1)
    reader.open_chunk()
    reader.append(document)
    return reader.chunk
