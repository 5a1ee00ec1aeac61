"""The words that set one group apart from the others, within a topic."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from ..extras import require
from .periods import members

if TYPE_CHECKING:
    import pandas as pd


def group_words(
    counts: sparse.csr_array, groups: Any, clusters: np.ndarray, words_of: Callable, topn: int
) -> "pd.DataFrame":
    """Each group's words with the highest z-scores against all the other groups.

    `groups` is a pandas series, and `words_of` gives the words of a list of ids.
    """
    codes, names = groups.factorize(sort=True)
    if len(names) < 2:
        raise ValueError(f"groups must have at least two different values, and it has {len(names)}")
    rows = [
        (names[group], words_of([word])[0], *figures)
        for group, word, *figures in _contrasts(counts, codes, clusters, topn)
    ]
    columns = ["group", "word", "score", "probability", "elsewhere"]
    return require("pandas", "Comparing groups").DataFrame(rows, columns=columns)


def _contrasts(counts: sparse.csr_array, groups: np.ndarray, clusters: np.ndarray, topn: int) -> Iterator[tuple]:
    cells, known = np.full(len(groups), -1), groups >= 0
    size = clusters.max() + 1
    pairs, cells[known] = np.unique((groups * size + clusters)[known], return_inverse=True)
    by_cell = members(cells, len(pairs)) @ counts  # A row for each cluster's part of each group.
    everyone = _moments(by_cell)
    for group in range(groups.max() + 1):
        inside = _moments(by_cell[np.flatnonzero(pairs // size == group)])
        (here, variance), (elsewhere, other_variance) = _rates(inside), _rates(everyone - inside)
        # Few clusters may agree by luck, so the variance is at least that of independent tokens.
        sizes = np.array([inside[0].sum(), (everyone - inside)[0].sum()]) + 1e-9
        least = np.average([here, elsewhere], axis=0, weights=sizes) * (1 / sizes).sum()
        scores = (here - elsewhere) / np.sqrt(np.maximum(variance + other_variance, least) + 1e-30)
        scores[here * sizes[0] < 1] = 0  # The group has not one token of it in this topic.
        words = np.flatnonzero(scores > 0)
        for word in words[np.argsort(-scores[words], kind="stable")[:topn]].tolist():
            yield group, word, scores[word], here[word], elsewhere[word]


def _moments(by_cluster: sparse.csr_array) -> np.ndarray:
    """For each word, sums over the clusters: of its count, of that squared, and of that times the cluster's size."""
    return np.array([by_cluster.sum(axis=0), by_cluster.power(2).sum(axis=0), by_cluster.sum(axis=1) @ by_cluster])


def _rates(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word's share of the tokens, and its variance over the clusters: Σ (count - share·size)² / total²."""
    counts, squares, products = moments.clip(0)
    total = counts.sum() + 1e-9
    rates = counts / total
    return rates, (squares - 2 * rates * products + rates**2 * products.sum()) / total**2
