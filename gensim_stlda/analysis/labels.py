"""The words that label each topic."""

from collections.abc import Iterable

import numpy as np

CANDIDATES_PER_TOPIC = 200  # Labels come from the commonest words, so their cost does not grow with the vocabulary.
CANDIDATES_PER_WORD = 3  # A phrase may take the place of its two words.
BLOCK_CELLS = 2**20


def without_repeats(words: Iterable[str], topn: int) -> list[str]:
    """The first `topn`, where a phrase takes the place of the words and the shorter phrases inside it."""
    kept: list[str] = []
    for word in words:
        if len(kept) == topn:
            break
        if not any(f" {word} " in f" {other} " for other in kept):
            kept = list(dict.fromkeys([*(word if f" {other} " in f" {word} " else other for other in kept), word]))
    return kept


def distinctive_words(
    word_counts: np.ndarray, responsibilities: np.ndarray, seeds: np.ndarray, topn: int
) -> list[list[int]]:
    """Each topic's word ids with the highest p(word | topic) p(topic | word). A topic that holds nothing has none.

    `responsibilities` is words by topics, and `seeds` has prior counts for the first words.
    """
    counts, num_topics = word_counts.astype(np.float32), responsibilities.shape[1]
    counts[: len(seeds)] += seeds.sum(axis=1)
    candidates = np.flatnonzero(counts)
    if len(candidates) > (most := CANDIDATES_PER_TOPIC * max(num_topics, topn)):
        candidates = np.sort(np.argpartition(-counts, most)[:most])
    best: list[list[int]] = []
    width = max(BLOCK_CELLS // (len(candidates) + 1), 16)
    seeded, occurrences = candidates[candidates < len(seeds)], word_counts[candidates].astype(np.float32)
    for first in range(0, num_topics, width):
        block = slice(first, min(first + width, num_topics))
        scores = np.multiply(responsibilities[candidates, block].T, occurrences, order="C")
        scores[:, : len(seeded)] += seeds[seeded, block].T
        scores *= scores / counts[candidates]
        rows = np.arange(len(scores))
        words: list[list[int]] = [[] for _ in rows]
        for _ in range(min(topn, len(candidates))):
            top = scores.argmax(axis=1)
            for row in np.flatnonzero(scores[rows, top] > 0):
                words[row].append(int(candidates[top[row]]))
            scores[rows, top] = 0
        best += words
    return best
