"""The probabilities of documents' words and of their topics, given the mixtures and the topics."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

BLOCK_CELLS = 2**18  # Entries times topics that stay in the cache.


def topic_counts(batches: Iterable[sparse.csr_array], mixtures: np.ndarray, topics: np.ndarray, topic: int) -> Any:
    """Documents by words: each count times its responsibility, p(topic | word, document) ∝ θ[topic]·φ[topic, word]."""
    by_word, parts, done = np.ascontiguousarray(topics.T), [sparse.csr_array((0, topics.shape[1]))], 0
    for counts in batches:
        rows = done + np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        if (done := done + counts.shape[0]) > len(mixtures):
            break
        joint = mixtures[rows, topic] * by_word[counts.indices, topic]
        data = counts.data * joint / (word_probabilities(mixtures, rows, by_word, counts.indices) + 1e-30)
        parts.append(sparse.csr_array((data, counts.indices.copy(), counts.indptr.copy()), counts.shape))
    if done != len(mixtures):
        raise ValueError(f"give the corpus that was traced: this one does not have its {len(mixtures):,} documents")
    return sparse.vstack(parts, "csr")


def word_probabilities(mixtures: np.ndarray, rows: np.ndarray, by_word: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Σ θ[row, k]·φ[k, word] for each pair of a row and a word. `by_word` is words by topics."""
    probabilities, step = np.empty(len(rows)), BLOCK_CELLS // by_word.shape[1]
    for start in range(0, len(rows), step):
        block = slice(start, start + step)
        factors = mixtures.take(rows[block], axis=0), by_word.take(words[block], axis=0)
        probabilities[block] = np.einsum("ik,ik->i", *factors)
    return probabilities
