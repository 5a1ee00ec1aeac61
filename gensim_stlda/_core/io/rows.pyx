"""The documents of a sparse matrix, in memory or on disk, without a Python object for each word."""

cimport cython
from cpython.mem cimport PyMem_Free
from libc.stdio cimport sscanf
from libc.string cimport memchr

from .chunk cimport resized

from reprlib import repr as brief

import numpy as np

from ...errors import DocumentError
from ...limits import MAX_DOCUMENT_PAIRS

cdef Py_ssize_t TOO_MANY = MAX_DOCUMENT_PAIRS + 1  # A row stops here, for the reader to refuse.
cdef Py_ssize_t WINDOW_ENTRIES = 4096
cdef Py_ssize_t BLOCK_BYTES = 2**16


@cython.final
@cython.auto_pickle(False)
cdef class Row:
    """One document, unchecked. It lasts until the next is asked for."""

    def __dealloc__(self):
        PyMem_Free(self.pairs)

    cdef int reserve(self, Py_ssize_t size) except -1:
        if size > self.capacity:
            self.pairs = <Pair*>resized(self.pairs, 2 * size * sizeof(Pair))
            self.capacity = 2 * size
        return 0


def csr_rows(matrix):
    """Only a window of the matrix is converted at a time, whatever its dtypes."""
    cdef const long long[::1] indptr = np.ascontiguousarray(matrix.indptr, np.longlong), ids = indptr[:0]
    cdef const double[::1] counts
    cdef Py_ssize_t d, i, start, stop, window = 0, stored = min(len(matrix.indices), len(matrix.data))
    cdef Row row = Row()
    for d in range(matrix.shape[0]):
        if not (d + 1 < indptr.shape[0] and window <= indptr[d] <= indptr[d + 1] <= stored):
            raise DocumentError(f"document {d}: the matrix's indptr is not in order")
        start, stop = indptr[d], min(indptr[d + 1], indptr[d] + TOO_MANY)
        if stop > window + ids.shape[0]:
            window, part = start, slice(start, max(stop, start + WINDOW_ENTRIES))
            ids = np.ascontiguousarray(matrix.indices[part], np.longlong)
            counts = np.ascontiguousarray(matrix.data[part], np.float64)
            if not stop - start <= ids.shape[0] == counts.shape[0]:
                raise DocumentError(f"document {d}: the matrix's indices and data do not match")
        row.reserve(stop - start)
        row.size = stop - start
        for i in range(row.size):
            row.pairs[i] = Pair(ids[start - window + i], counts[start - window + i])
        yield row


cdef inline const char* whole_number(const char* text, long long* number) noexcept:
    """Read up to 15 digits. Returns what follows them, or NULL if there are none."""
    cdef long long value = 0
    cdef int size = 0
    while size < 15 and c'0' <= text[size] <= c'9':
        value, size = 10 * value + text[size] - c'0', size + 1
    number[0] = value
    return text + size if size else NULL


cdef inline const char* plain_line(const char* text, long long* places, double* count) noexcept:
    """Read a line of three whole numbers, as gensim writes counts. Returns the next line, or NULL for another form."""
    cdef long long whole
    cdef int i
    for i in range(2):
        text = whole_number(text, places + i)
        if text == NULL or text[0] != c' ':
            return NULL
        text += 1
    text = whole_number(text, &whole)
    if text == NULL:
        return NULL
    count[0] = whole
    text += 2 * (text[0] == c'.' and text[1] == c'0')
    text += text[0] == c'\r'
    return text + 1 if text[0] == c'\n' else NULL


def check_entries(document, found, declared):
    if found < declared:
        raise DocumentError(
            f"document {document}: the file was cut short. It ends after {found:,} of the {declared:,} entries that "
            "its header declares"
        )


def matrix_market_rows(file, long long num_docs, long long num_entries, bint documents_first):
    """The documents in the lines after a Matrix Market file's header, with an empty one for each that has no line.

    `num_docs` and `num_entries` are what the header declares.
    """
    cdef Row row = Row()
    cdef long long document = 1, entries = 0
    cdef long long places[2]
    cdef double count = 0
    cdef const char* line
    cdef const char* following
    cdef const char* end
    cdef bytes block, text
    while block := file.read(BLOCK_BYTES) + file.readline():
        block += b"\n" * (not block.endswith(b"\n"))
        line = block
        end = line + len(block)
        while line < end:
            following = plain_line(line, places, &count)
            if following == NULL:
                following = <const char*>memchr(line, c'\n', end - line) + 1
                text = line[:following - line]
                if sscanf(text, "%lld %lld %lg", places, places + 1, &count) != 3:
                    if text.strip():
                        raise DocumentError(f"document {document - 1}: the line {brief(text)} is not three numbers")
                    line = following
                    continue
            if not document <= places[not documents_first] <= num_docs:
                raise DocumentError(
                    f"document {document - 1}: the line {brief(line[:following - line])} is out of place. The lines "
                    f"must be sorted by document, from 1 to the header's {num_docs}. scipy.io.mmread takes any order"
                )
            while document < places[not documents_first] or row.size == TOO_MANY:
                yield row
                document, row.size = document + 1, 0
            row.reserve(row.size + 1)
            row.pairs[row.size] = Pair(places[documents_first] - 1.0, count)
            row.size += 1
            entries += 1
            line = following
    check_entries(document - 1, entries, num_entries)
    while row.size or document <= num_docs:
        yield row
        document, row.size = document + 1, 0
