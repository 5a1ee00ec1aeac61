"""Cuts a sequence of runs of documents into the segments that best predict their own words."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport log

import numpy as np

cdef Py_ssize_t LONGEST = 500  # Runs in a segment, which keeps the search linear.
cdef double HOPELESS = 30  # Nats behind the best start, from which a start does not recover.


def best_starts(
    const long long[::1] ends not None,
    const int[::1] words not None,
    const double[::1] rarities not None,
    const double[::1] costs not None,
    double prior_words,
):
    """The runs that start a segment, by dynamic programming.

    Run r has `words[ends[r]:ends[r + 1]]`, and a cut before it costs `costs[r]`; at -inf the cut is certain. A word's
    probability mixes its count in the segment so far with `prior_words` draws from a background of 1 / rarity.
    """
    cdef Py_ssize_t runs = len(costs), first, last, i
    if len(ends) != runs + 1 or len(rarities) != len(words) or ends[0] or ends[runs] != len(words):
        raise ValueError("the arrays do not match")
    if np.diff(ends).min(initial=0) < 0 or np.min(words, initial=0) < 0:
        raise ValueError("the runs are out of order, or a word is negative")
    cdef double[::1] counts = np.zeros(np.max(words, initial=0) + 1), best = np.r_[0, np.full(runs, -np.inf)]
    cdef Py_ssize_t[::1] starts = np.arange(-1, runs, dtype=np.intp)
    cdef unsigned char[::1] certain = np.isneginf(costs).view(np.uint8)
    cdef double score, ratio, scale
    for first in range(runs):
        PyErr_CheckSignals()
        score, last = best[first] - (0 if certain[first] else costs[first]), first
        while last < min(runs, first + LONGEST) and (last == first or not certain[last]):
            ratio, scale = 1, 1 / (prior_words + ends[last] - ends[first])
            for i in range(ends[last], ends[last + 1]):
                ratio *= (prior_words + counts[words[i]] * rarities[i]) * scale
                counts[words[i]] += 1
                if not 1e-100 < ratio < 1e100:
                    score, ratio = score + log(ratio), 1
            score += log(ratio)
            last += 1
            if score > best[last]:
                best[last], starts[last] = score, first
            elif score < best[last] - HOPELESS:
                break
        for i in range(ends[first], ends[last]):
            counts[words[i]] = 0
    cdef list found = []
    while runs:
        runs = starts[runs]
        found.append(runs)
    return np.array(found[::-1], np.intp)
