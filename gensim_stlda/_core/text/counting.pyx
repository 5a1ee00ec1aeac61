"""Tokens to counts."""

from libc.stdint cimport int32_t, int64_t

from .tokens cimport END_OF_TEXT

import numpy as np
from scipy.sparse import csc_array


def frequencies(const int32_t[::1] tokens, Py_ssize_t num_words):
    """Two rows: how often each token occurs, and in how many texts."""
    result = np.zeros((num_words, 3), np.int64)
    cdef int64_t[:, ::1] table = result  # The third column is the last text that had the token.
    cdef Py_ssize_t i, text = 1
    cdef int32_t token
    for i in range(tokens.shape[0]):
        token = tokens[i]
        table[token, 0] += 1
        table[token, 1] += table[token, 2] != text
        table[token, 2] = text
        text += token == END_OF_TEXT
    return result.T[:2]


def count(const int32_t[::1] tokens, const int32_t[::1] columns, Py_ssize_t width):
    """A CSR array with a row for each text. Token t counts in `columns[t]`, unless that is -1.

    The tokens are sorted by column with a counting sort, so no row needs sorting.
    """
    starts = np.zeros(width + 2, np.int32)
    cdef int32_t[::1] start = starts
    cdef Py_ssize_t i, texts = 0
    cdef int32_t column, place
    for i in range(tokens.shape[0]):
        start[columns[tokens[i]] + 2] += columns[tokens[i]] >= 0
    starts.cumsum(out=starts)
    rows = np.empty(start[width + 1] + 1, np.int32)
    cdef int32_t[::1] row = rows
    start[0] = start[width + 1]  # A spare place for the tokens that do not count, which saves a branch.
    for i in range(tokens.shape[0]):
        column = columns[tokens[i]]
        place = start[column + 1]
        row[place], start[column + 1] = texts, place + (column >= 0)
        texts += tokens[i] == END_OF_TEXT
    start[0], size = 0, start[width + 1]
    counts = csc_array((np.ones(size, np.int32), rows[:size], starts[:width + 1]), (texts, width))
    counts.sum_duplicates()
    return counts.tocsr()
