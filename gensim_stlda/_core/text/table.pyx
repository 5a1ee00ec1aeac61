"""A hash table from the 64-bit fingerprint of a word, or of a phrase, to a number.

Nothing else is stored or compared. Among a million words, two share a fingerprint with probability 5e-8.
"""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free


@cython.final
cdef class Table:
    """Open addressing with linear probing, at most half full."""

    def __cinit__(self):
        # Python's string hash differs between processes, so no text can be written to crowd one slot.
        self.multiplier = <uint64_t><Py_ssize_t>hash("table") | 1
        self.resize(8)

    def __dealloc__(self):
        PyMem_Free(self.slots)

    cdef int add(self, uint64_t fingerprint, int32_t value) except -1:
        if 2 * self.size >= 1LL << self.bits:
            self.resize(self.bits + 1)
        find(self, fingerprint)[0] = Slot(fingerprint | 1, value)
        self.size += 1
        return 0

    cdef int resize(self, int bits) except -1:
        cdef Slot* old = self.slots
        cdef Slot* new = <Slot*>PyMem_Calloc(1ULL << bits, sizeof(Slot))
        cdef Py_ssize_t i, old_slots = 1LL << self.bits if old else 0
        if not new:
            raise MemoryError
        self.slots, self.bits = new, bits
        for i in range(old_slots):
            if old[i].key:
                find(self, old[i].key)[0] = old[i]
        PyMem_Free(old)
        return 0
