from .chunk cimport Chunk


cdef class Keys:
    cdef float* data
    cdef readonly Py_ssize_t width, max_keys
    cdef readonly object rows, slots
    cdef Py_ssize_t[::1] dropped  # Hashes of some of the keys that were dropped.
    cdef long long num_dropped
    cdef bint warned

    cpdef assign(self, Chunk chunk)
    cdef int slot_for(self, key) except? -1
    cdef int replace_oldest(self, key) except -1
    cdef int adopt(self, rows) except -1
