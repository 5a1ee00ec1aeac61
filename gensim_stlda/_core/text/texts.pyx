"""Hands over a corpus's texts, checked."""

cimport cython
from cpython.list cimport PyList_GET_ITEM


cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address)


cdef enum:
    AHEAD = 8  # Texts. Short ones lie all over memory, and waiting for each would take as long as scanning it.


@cython.final
cdef class CheckedTexts:
    """An iterator of strings. Anything but a string of `max_length` at most goes through `check(text, position)`."""

    cdef object texts, check
    cdef list listed
    cdef Py_ssize_t position, max_length

    def __init__(self, texts, Py_ssize_t max_length, check):
        self.texts, self.listed = iter(texts), texts if type(texts) is list else []
        self.max_length, self.check = max_length, check

    def __iter__(self):
        return self

    def __next__(self):
        cdef char* coming
        if self.position + AHEAD < len(self.listed):
            coming = <char*>PyList_GET_ITEM(self.listed, self.position + AHEAD)
            prefetch(coming)
            prefetch(coming + 64)
            prefetch(coming + 128)
        text = next(self.texts)
        self.position += 1
        return text if type(text) is str and len(<str>text) <= self.max_length else self.check(text, self.position - 1)
