from .chunk cimport Chunk


cdef class Keys:
    cdef float* data
    cdef readonly Py_ssize_t width, max_keys
    cdef readonly object rows, slots

    cpdef assign(self, Chunk chunk)
    cdef int slot_for(self, key) except? -1
    cdef int adopt(self, rows) except -1
