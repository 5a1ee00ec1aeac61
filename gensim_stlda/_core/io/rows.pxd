cdef struct Pair:
    double word, count


cdef class Row:
    cdef Pair* pairs
    cdef Py_ssize_t size, capacity

    cdef int reserve(self, Py_ssize_t size) except -1
