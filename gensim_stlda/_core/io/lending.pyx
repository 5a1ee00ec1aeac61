"""Lets compiled code read an array that is flagged read-only. Python can say this itself only from 3.12."""

from cpython.buffer cimport PyBUF_WRITABLE, PyObject_GetBuffer

import numpy as np


cdef class LendsCopies:
    """A base for arrays. gensim's `matutils` asks for writable memory that it only reads, and is given a copy."""

    def __getbuffer__(self, Py_buffer* view, int flags):
        plain = np.asarray(self)
        PyObject_GetBuffer(plain.copy() if flags & PyBUF_WRITABLE and not plain.flags.writeable else plain, view, flags)
