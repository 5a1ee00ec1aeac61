"""Folds documents into fixed topics by zero-order collapsed variational inference (CVB0), run to convergence.

It is for evaluation, so it shares nothing with the engine, and every document meets every topic.
"""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport fabsf

import numpy as np

cdef enum:
    PARTS = 16  # Partial sums, which a compiler may keep in vectors where it may not reorder one sum.


def fold_in(
    const long long[::1] ends not None,
    const int[::1] words not None,
    const float[::1] counts not None,
    const float[:, ::1] by_word not None,
    const float[::1] alpha not None,
    double tolerance,
    int most_sweeps,
):
    """The posterior mean of each document's mixture, as documents by topics.

    Document d has `words[ends[d]:ends[d + 1]]`, which are rows of `by_word`, p(word | topic). It has converged when a
    sweep moves less than `tolerance` of its mixture to other topics.
    """
    cdef Py_ssize_t documents = len(ends) - 1, num_topics = len(alpha), d, i, k, _sweep
    if documents < 0 or ends[0] or ends[documents] != len(words) or len(counts) != len(words):
        raise ValueError("the arrays do not match")
    if by_word.shape[1] != num_topics or not num_topics or np.diff(ends).min(initial=0) < 0:
        raise ValueError("alpha does not match the topics, or the documents are out of order")
    if np.min(words, initial=0) < 0 or np.max(words, initial=-1) >= len(by_word):
        raise ValueError("a word is out of range")
    mixtures = np.full((documents, num_topics), alpha, np.float32)
    cdef float[:, ::1] weights = mixtures  # α plus the expected topic counts.
    cdef float[:, ::1] responsibilities = np.empty((np.diff(ends).max(initial=0), num_topics), np.float32)
    cdef float[::1] before = np.empty(num_topics, np.float32), spare = np.empty(num_topics, np.float32)
    for d in range(documents):
        responsibilities[:ends[d + 1] - ends[d]] = 0
        for _sweep in range(most_sweeps):
            PyErr_CheckSignals()
            before[:] = weights[d]
            for i in range(ends[d], ends[d + 1]):
                update(
                    &responsibilities[i - ends[d], 0], &weights[d, 0], &spare[0], &by_word[words[i], 0], &alpha[0],
                    counts[i], num_topics,
                )
            for k in range(num_topics):
                spare[k] = fabsf(weights[d, k] - before[k])
            if total(&spare[0], num_topics) <= 2 * tolerance * total(&weights[d, 0], num_topics):
                break
    mixtures /= mixtures.sum(axis=1, keepdims=True)
    return mixtures


cdef inline void update(
    float* responsibility, float* weights, float* spare, const float* phi, const float* alpha, float count,
    Py_ssize_t num_topics,
) noexcept nogil:
    """r[k] ∝ φ[k]·(α[k] + n[k] - r[k]): a token's topic, given the expected counts n of the document's other tokens."""
    cdef Py_ssize_t k
    cdef float own = min(count, <float>1), scale, new
    for k in range(num_topics):
        spare[k] = phi[k] * max(weights[k] - own * responsibility[k], alpha[k])
    scale = total(spare, num_topics)
    if scale < 1e-37:
        return  # No topic has this word, so it says nothing.
    scale = 1 / scale
    for k in range(num_topics):
        new = spare[k] * scale
        weights[k] = max(weights[k] + count * (new - responsibility[k]), alpha[k])
        responsibility[k] = new


cdef inline float total(const float* values, Py_ssize_t size) noexcept nogil:
    cdef float parts[PARTS]
    cdef float result = 0
    cdef Py_ssize_t block, k
    for k in range(PARTS):
        parts[k] = 0
    for block in range(size // PARTS):
        for k in range(PARTS):
            parts[k] += values[block * PARTS + k]
    for k in range(size - size % PARTS, size):
        result += values[k]
    for k in range(PARTS):
        result += parts[k]
    return result
