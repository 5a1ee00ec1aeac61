"""Puts phrases into tokens.

A phrase has three parts: left, connector and right. The connector is a stop word, as in "bank of england", or BREAK.
"""

cimport cython
from libc.stdint cimport int32_t, uint64_t

from .table cimport Slot, Table, extend, find
from .tokens cimport BREAK

import numpy as np


cdef enum:
    NO_PHRASE = 0x7FFFFFFF  # It ranks after every phrase.


cdef inline uint64_t fingerprint(int32_t left, int32_t connector, int32_t right) noexcept:
    return extend(extend(extend(0, left), connector), right)


@cython.final
cdef class Joiner:
    """Puts phrases in place of their parts. Of two that overlap, the earlier in `phrases` wins.

    :param phrases: A row for each: left, connector, right, and the phrase's own token.
    """

    cdef Table ranks
    cdef const int32_t[:, ::1] phrases
    cdef uint64_t[::1] followers  # Bit n % 64 is set if token n follows this one in a phrase. It saves most look-ups.

    def __init__(self, const int32_t[:, ::1] phrases):
        self.ranks, self.phrases = Table(), phrases
        self.followers = np.zeros(1 + np.max(phrases, initial=0), np.uint64)
        cdef Py_ssize_t r
        for r in range(phrases.shape[0]):
            self.ranks.add(fingerprint(phrases[r, 0], phrases[r, 1], phrases[r, 2]), r)
            self.followers[phrases[r, 0]] |= 1ULL << (phrases[r, 2 if phrases[r, 1] == BREAK else 1] & 63)

    cdef inline int32_t match(self, int32_t* at, int32_t* end) noexcept:
        """The rank of the phrase that starts here, or NO_PHRASE."""
        if end - at < 2 or not self.followers[at[0] if at[0] < self.followers.shape[0] else BREAK] >> (at[1] & 63) & 1:
            return NO_PHRASE
        cdef Slot* slot = find(self.ranks, fingerprint(at[0], BREAK, at[1]))
        if not slot.key and end - at > 2 and at[1] != BREAK:
            slot = find(self.ranks, fingerprint(at[0], at[1], at[2]))
        return slot.value if slot.key else NO_PHRASE

    def join(self, tokens):
        joined = tokens.copy()
        cdef int32_t[::1] view = joined
        cdef int32_t* at = &view[0] if view.shape[0] else NULL
        cdef int32_t* end = at + view.shape[0]
        cdef int32_t* right
        cdef int32_t rank, token
        cdef Py_ssize_t size = 0
        while at < end:
            rank, token = self.match(at, end), at[0]
            if rank != NO_PHRASE:
                right = at + 1 + (self.phrases[rank, 1] != BREAK)
                if rank <= self.match(right, end):
                    at, token = right, self.phrases[rank, 3]
            view[size] = token
            at, size = at + 1, size + 1
        return joined[:size]


def add_companions(const int32_t[::1] tokens, const int32_t[::1] row_of, const int32_t[:, ::1] companions):
    """Follow each token t with the tokens in `companions[row_of[t]]`. Row 0 and token 0 stand for none."""
    cdef Py_ssize_t i, j, size = 0, phrases = 0
    cdef int32_t row
    for i in range(tokens.shape[0]):
        phrases += row_of[tokens[i] if tokens[i] < row_of.shape[0] else BREAK] > 0
    result = np.empty(tokens.shape[0] + phrases * companions.shape[1], np.int32)
    cdef int32_t[::1] out = result
    for i in range(tokens.shape[0]):
        out[size], row = tokens[i], row_of[tokens[i] if tokens[i] < row_of.shape[0] else BREAK]
        size += 1
        if row:
            for j in range(companions.shape[1]):
                out[size] = companions[row, j]
                size += companions[row, j] != 0
    return result[:size]
