"""Turns arrays into the lists of tuples that gensim returns. Values stay NumPy scalars, as they are there."""

from .chunk cimport Chunk


def sparse_rows(matrix, double minimum, dtype, bint normalise):
    """Each float32 row's (column, value) pairs, for the values that reach `minimum`. It may overwrite `matrix`."""
    cdef float[:, ::1] values = matrix
    cdef Py_ssize_t i, k, columns = values.shape[1]
    cdef double total, scale
    for i in range(values.shape[0] if normalise else 0):
        total = 0
        for k in range(columns):
            total += values[i, k]
        scale = 1 / total
        for k in range(columns):
            values[i, k] *= scale
    cast = matrix.astype(dtype, copy=False)
    if normalise and cast is not matrix and cast.itemsize > 4:
        cast /= cast.sum(axis=1, keepdims=True)
    cells = cast.ravel()
    return [
        [(k, cells[i * columns + k]) for k in range(columns) if values[i, k] >= minimum] for i in range(values.shape[0])
    ]


def word_topics(Chunk chunk not None, list word_pairs not None, list given_ids not None):
    """For each document, its words' topics from the likeliest down, and their (topic, count) pairs.

    `word_pairs` follows the chunk's entries, and the result follows `given_ids`.
    """
    cdef list documents = [], ranked, counts, pairs
    cdef dict by_word
    cdef Py_ssize_t d, i
    for d in range(chunk.size):
        ranked, counts, by_word = [], [], {}
        for i in range(chunk.spans[d].start, chunk.spans[d].start + chunk.spans[d].size):
            by_word[chunk.entries[i].id] = word_pairs[i]
        for word in given_ids[d]:
            pairs = by_word.get(word, [])
            order = sorted([(count, k) for k, count in pairs], reverse=True)
            ranked.append((word, [k for _, k in order]))
            counts.append((word, pairs))
        documents.append((ranked, counts))
    return documents
