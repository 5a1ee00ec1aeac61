cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef struct Slot:
    uint64_t key  # 0 in an empty slot.
    int32_t value


@cython.final
cdef class Table:
    cdef Slot* slots
    cdef Py_ssize_t size
    cdef int bits
    cdef uint64_t multiplier

    cdef int add(self, uint64_t fingerprint, int32_t value) except -1
    cdef int resize(self, int bits) except -1


cdef inline uint64_t extend(uint64_t fingerprint, uint32_t item) noexcept:
    """The fingerprint of a sequence with one more item. That of the empty sequence is 0."""
    return (((fingerprint << 29) | (fingerprint >> 35)) ^ (item + 1)) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t first_place(Table table, uint64_t fingerprint) noexcept:
    return ((fingerprint | 1) * table.multiplier) >> (64 - table.bits)


cdef inline Slot* find(Table table, uint64_t fingerprint) noexcept:
    """The fingerprint's slot, or the empty one where it belongs."""
    cdef uint64_t key = fingerprint | 1, mask = (1ULL << table.bits) - 1
    cdef uint64_t i = first_place(table, fingerprint)
    while table.slots[i].key != key and table.slots[i].key:
        i = (i + 1) & mask
    return table.slots + i
