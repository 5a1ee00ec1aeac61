"""The Gibbs step that gives each token of a document a topic, for the paper's sampler."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint64_t

from ..io.chunk cimport next_random

import numpy as np


cdef inline int first_above(const double* rising, int size, double value) noexcept:
    """A binary search with no branch to mispredict."""
    cdef int half, place = 0
    while size > 1:
        half = size // 2
        place, size = place + half * (rising[place + half - 1] <= value), size - half
    return place


def draw_assignments(
    const long long[::1] counts not None,
    const double[:, ::1] long_run not None,
    const double[:, ::1] recent not None,
    const double[::1] odds not None,
    const double[:, ::1] mixtures not None,
    uint64_t seed,
):
    """Each chain's topic for each token (eq. 7), and its count of each topic."""
    cdef Py_ssize_t chains = mixtures.shape[0], chain, word, token, start = 0
    cdef int k, size = mixtures.shape[1]
    if not (
        np.shape(long_run) == np.shape(recent) == (len(counts), size) and len(odds) == chains and size > 0
        and np.min(counts, initial=0) >= 0
    ):
        raise ValueError("the words, topics and chains do not match")
    assignments, topic_counts = np.empty((chains, np.sum(counts)), np.int16), np.zeros((chains, size), np.int64)
    cdef short[:, ::1] topics = assignments
    cdef long long[:, ::1] totals = topic_counts
    cdef double[::1] sums = np.empty(size)
    cdef double total
    for word in range(counts.shape[0]):
        PyErr_CheckSignals()
        for chain in range(chains):
            total = 0
            for k in range(size):
                total += (long_run[word, k] + odds[chain] * recent[word, k]) * mixtures[chain, k]
                sums[k] = total
            for token in range(start, start + counts[word]):
                k = first_above(&sums[0], size, (next_random(&seed) >> 11) * 2.0 ** -53 * total)
                topics[chain, token] = k
                totals[chain, k] += 1
        start += counts[word]
    return assignments, topic_counts
