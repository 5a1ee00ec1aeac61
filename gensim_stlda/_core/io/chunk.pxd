from cpython.mem cimport PyMem_Realloc
from libc.stdint cimport uint64_t

cdef extern from "prefetch.h":
    void prefetch(const void* address) noexcept nogil
    void prefetch_for(const void* address, bint to_write) noexcept nogil


cdef struct Entry:
    int id
    float count


cdef struct Span:
    Py_ssize_t start  # The document's first entry.
    int size          # Its word types. Their ids rise strictly and their counts are positive.
    int slot          # Its key's row, or the complement of the row if the key is new.


cdef class Chunk:
    cdef Entry* entries
    cdef Span* spans
    cdef Py_ssize_t size, entry_capacity, span_capacity
    cdef readonly Py_ssize_t num_entries
    cdef readonly int num_terms, longest
    cdef public list keys
    cdef readonly object numbering
    cdef readonly object read_ahead  # None, or a call that reads the next chunk meanwhile, running no Python code.
    cdef public Py_ssize_t known_words  # The numbering's size when the first word was read.

    cdef int reserve(self, Py_ssize_t entries) except -1
    cdef int close_document(self, Py_ssize_t entries) except -1


cdef inline void* resized(void* block, size_t size) except NULL:
    block = PyMem_Realloc(block, size)
    if block == NULL:
        raise MemoryError()
    return block


cdef inline uint64_t next_random(uint64_t* state) noexcept nogil:
    """SplitMix64."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = state[0]
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)
