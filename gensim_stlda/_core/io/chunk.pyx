"""A run of checked documents, in the only form that the engine accepts."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free
from libc.stdlib cimport qsort
from libc.string cimport memcpy

import numpy as np


cdef int by_id(const void* a, const void* b) noexcept nogil:
    return (<Entry*>a).id - (<Entry*>b).id


cdef Py_ssize_t sort_and_merge(Entry* entries, Py_ssize_t size) noexcept:
    cdef Py_ssize_t i, last = 0
    qsort(entries, size, sizeof(Entry), by_id)
    for i in range(1, size):
        if entries[i].id == entries[last].id:
            entries[last].count += entries[i].count
        else:
            last += 1
            entries[last] = entries[i]
    return last + 1


@cython.auto_pickle(False)
cdef class Chunk:
    """Documents, with their keys (None for no keys) and the dictionary numbering that their ids belong to."""

    def __cinit__(self, numbering=None):
        self.numbering = numbering

    def __dealloc__(self):
        PyMem_Free(self.entries)
        PyMem_Free(self.spans)

    def __len__(self):
        return self.size

    cdef int reserve(self, Py_ssize_t entries) except -1:
        """Make room for one more document, which is written after the last entry."""
        entries += self.num_entries + 1
        if entries > self.entry_capacity:
            entries = max(entries, 2 * self.entry_capacity)
            self.entries = <Entry*>resized(self.entries, entries * sizeof(Entry))
            self.entry_capacity = entries
        if self.size == self.span_capacity:
            self.spans = <Span*>resized(self.spans, (2 * self.size + 1) * sizeof(Span))
            self.span_capacity = 2 * self.size + 1
        return 0

    cdef int close_document(self, Py_ssize_t size) except -1:
        """Accept the entries just written as one document."""
        cdef Entry* entries = self.entries + self.num_entries
        cdef Py_ssize_t i
        cdef bint unsorted = False
        for i in range(1, size):
            unsorted |= entries[i].id <= entries[i - 1].id
        if unsorted:
            size = sort_and_merge(entries, size)
        if size:
            if self.known_words == 0 and self.numbering is not None:
                self.known_words = len(self.numbering)
            self.num_terms = max(self.num_terms, entries[size - 1].id + 1)
            self.longest = max(self.longest, size)
        self.spans[self.size] = Span(self.num_entries, size, 0)
        self.size += 1
        self.num_entries += size
        return 0

    def arrays(self):
        """Copies of the documents as the `indptr`, `indices` and `data` of a CSR matrix."""
        indptr = np.zeros(self.size + 1, np.int64)
        indices, data = np.empty(self.num_entries, np.int32), np.empty(self.num_entries, np.float32)
        cdef long long[::1] ends = indptr
        cdef int[::1] ids = indices
        cdef float[::1] counts = data
        cdef Py_ssize_t d, i, filled = 0
        for d in range(self.size):
            for i in range(self.spans[d].start, self.spans[d].start + self.spans[d].size):
                ids[filled], counts[filled] = self.entries[i].id, self.entries[i].count
                filled += 1
            ends[d + 1] = filled
        return indptr, indices, data

    def packed(self, Py_ssize_t piece_entries):
        """The documents as bytes, each after an entry of its size, and where pieces of about `piece_entries` end."""
        cdef bytes packed = PyBytes_FromStringAndSize(NULL, (self.size + self.num_entries) * sizeof(Entry))
        cdef Entry* entries = <Entry*><char*>packed
        cdef Py_ssize_t filled = 0, piece = 0
        cdef list ends = []
        cdef Span span
        for span in self.spans[:self.size]:
            entries[filled] = Entry(span.size, 0)
            memcpy(entries + filled + 1, self.entries + span.start, span.size * sizeof(Entry))
            filled += span.size + 1
            if filled - piece >= piece_entries or filled == self.size + self.num_entries:
                ends.append(filled * sizeof(Entry))
                piece = filled
        return packed, ends

    def refill(self, pieces):
        """Hold these pieces of packed chunks instead. Memory that is used again costs no page faults."""
        cdef const Entry* cursor
        cdef const Entry* end
        cdef const unsigned char[::1] piece
        self.size = self.num_entries = self.num_terms = self.longest = 0
        self.keys = None
        for piece in pieces:
            cursor = <const Entry*>&piece[0] if piece.shape[0] else NULL
            end = cursor + piece.shape[0] // sizeof(Entry)
            while cursor < end:
                if not 0 <= cursor.id < end - cursor:
                    raise OSError("the temporary copy of the corpus is damaged")
                self.reserve(cursor.id)
                memcpy(self.entries + self.num_entries, cursor + 1, cursor.id * sizeof(Entry))
                self.close_document(cursor.id)
                cursor += cursor.id + 1

    def renumbered(self, const Py_ssize_t[::1] new_ids, numbering):
        """The same documents in another numbering, without the words whose new id is -1."""
        cdef Chunk chunk = Chunk(numbering)
        cdef Py_ssize_t size
        cdef Span span
        cdef Entry entry
        for span in self.spans[:self.size]:
            chunk.reserve(span.size)
            size = 0
            for entry in self.entries[span.start:span.start + span.size]:
                if entry.id < new_ids.shape[0] and new_ids[entry.id] >= 0:
                    chunk.entries[chunk.num_entries + size] = Entry(<int>new_ids[entry.id], entry.count)
                    size += 1
            chunk.close_document(size)
        chunk.keys = self.keys
        return chunk

    def shuffle(self, uint64_t seed):
        """Put the documents in a random order. Their keys no longer apply."""
        cdef Py_ssize_t d, other
        for d in range(1, self.size):
            other = next_random(&seed) % (d + 1)
            self.spans[d], self.spans[other] = self.spans[other], self.spans[d]
        self.keys = None
