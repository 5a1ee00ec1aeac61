"""Counts the pairs of words that might be phrases, and joins those that are.

A pair is three tokens: left, connector and right. The connector is a stop word, as in "bank of england", or BREAK.
"""

cimport cython
from cpython cimport array
from libc.stdint cimport int32_t, uint8_t, uint64_t

from .table cimport Slot, Table, extend, find
from .tokens cimport BREAK

from array import array as new_array

import numpy as np


cdef enum:
    NO_PHRASE = 0x7FFFFFFF  # It ranks after every phrase.


cdef inline uint64_t fingerprint(int32_t left, int32_t connector, int32_t right) noexcept:
    return extend(extend(extend(0, left), connector), right)


def count_pairs(
    const int32_t[::1] tokens,
    const uint8_t[::1] may_start,  # IN, one for each word, as are the next two
    const uint8_t[::1] may_connect,
    const uint8_t[::1] may_end,
):
    """A row for each pair: left, connector, right, count."""
    cdef Table rows = Table()
    cdef array.array pairs = new_array("i")
    cdef int32_t[4] pair
    cdef Slot* slot
    cdef Py_ssize_t i
    for i in range(1, tokens.shape[0]):
        if not may_end[tokens[i]]:
            continue
        if may_start[tokens[i - 1]]:
            pair = [tokens[i - 1], BREAK, tokens[i], 1]
        elif may_connect[tokens[i - 1]] and i > 1 and may_start[tokens[i - 2]]:
            pair = [tokens[i - 2], tokens[i - 1], tokens[i], 1]
        else:
            continue
        slot = find(rows, fingerprint(pair[0], pair[1], pair[2]))
        if slot.key:
            pairs.data.as_ints[4 * slot.value + 3] += 1
        else:
            rows.add(fingerprint(pair[0], pair[1], pair[2]), rows.size)
            array.extend_buffer(pairs, <char*>pair, 4)
    return np.frombuffer(pairs, np.int32).reshape(-1, 4)


@cython.final
cdef class Joiner:
    """Puts phrases in place of their parts. Of two that overlap, the earlier in `phrases` wins.

    :param phrases: A row for each: left, connector, right, and the phrase's own token.
    """

    cdef Table ranks
    cdef int32_t[:, ::1] phrases
    cdef uint8_t[::1] may_start

    def __init__(self, phrases):
        rows = np.array(phrases, np.int32).reshape(-1, 4)
        self.ranks, self.phrases, self.may_start = Table(), rows, (np.bincount(rows[:, 0]) > 0).view(np.uint8)
        cdef Py_ssize_t r
        for r in range(len(rows)):
            self.ranks.add(fingerprint(self.phrases[r, 0], self.phrases[r, 1], self.phrases[r, 2]), r)

    cdef inline int32_t match(self, int32_t* at, int32_t* end) noexcept:
        """The rank of the phrase that starts here, or NO_PHRASE."""
        if at[0] >= self.may_start.shape[0] or not self.may_start[at[0]] or end - at < 2 or at[1] <= BREAK:
            return NO_PHRASE
        cdef Slot* slot = find(self.ranks, fingerprint(at[0], BREAK, at[1]))
        if not slot.key and end - at > 2:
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


def add_companions(const int32_t[::1] tokens, const int32_t[::1] start, const int32_t[::1] companions):
    """Follow each token t with `companions[start[t]:start[t + 1]]`. Tokens beyond `start` have none."""
    cdef Py_ssize_t i, j, size = tokens.shape[0], known = start.shape[0] - 1
    for i in range(tokens.shape[0]):
        if tokens[i] < known:
            size += start[tokens[i] + 1] - start[tokens[i]]
    result = np.empty(size, np.int32)
    cdef int32_t[::1] out = result
    size = 0
    for i in range(tokens.shape[0]):
        out[size] = tokens[i]
        size += 1
        if tokens[i] < known:
            for j in range(start[tokens[i]], start[tokens[i] + 1]):
                out[size] = companions[j]
                size += 1
    return result
