"""The first stage of the search: a partition of the documents on which several runs agree.

Short annealed runs start from random partitions. They are then crossed in pairs until one is left. To cross two, each
is cut along the other, and the cells are merged back to the wanted number, the most alike first. So a theme that one
run has joined to another, or has split, is put right wherever the other run differs.
"""

from functools import partial

import numpy as np
from scipy import sparse

from ... import tuning
from ..._core import kernel
from ..._core.algorithms.agglomeration import merged
from .crew import Crew


class Documents:
    """A sample as sets of words. Labels, one for each of `matrix`'s rows, are cluster numbers or -1."""

    def __init__(self, counts: sparse.csr_array, max_clusters: int, random: np.random.Generator) -> None:
        present = sparse.csr_array((np.ones(counts.nnz, np.float32), counts.indices, counts.indptr), counts.shape)
        self.kept, self._stand_ins = _without_copies(present, random)
        present = present[self.kept]
        holders = np.bincount(present.indices, minlength=present.shape[1])
        commonest = np.argsort(-holders, kind="stable")[: tuning.CLUSTER_CELLS // max_clusters]
        self.matrix = present[:, commonest[holders[commonest] > 1]]

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def of_sample(self, labels: np.ndarray) -> np.ndarray:
        """The labels of all the sample's documents, copies included."""
        return labels[self._stand_ins]

    def run(self, size: int, random: np.random.Generator) -> np.ndarray:
        """Words get their weights gradually, since at first no word marks any cluster."""
        labels = random.integers(size, size=len(self), dtype=np.intc)
        temperatures = np.linspace(1, 0.5, tuning.CLUSTER_SWEEPS) * tuning.CLUSTER_TEMPERATURE
        return _annealed(self.matrix, labels, size, temperatures, random, ramp=tuning.CLUSTER_FOCUS_SWEEPS)

    def cross(self, size: int, pair: tuple[np.ndarray, np.ndarray], random: np.random.Generator) -> np.ndarray:
        _, cells, sizes = np.unique(pair[0] * np.int64(size) + pair[1], return_inverse=True, return_counts=True)
        most = min(int(tuning.CROSSING_CELLS_PER_TOPIC * size), size + tuning.CROSSING_MAX_EXTRA)
        ranks = np.argsort(np.argsort(-sizes, kind="stable"))
        largest = np.where(ranks < most, ranks, -1).astype(np.intc)[cells]
        return _annealed(self.matrix, _merged(self.matrix, largest, size), size, _cooling(), random)

    def steer(
        self, size: int, labels: np.ndarray, starts: np.ndarray, is_anchor: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """Move the sample's documents to their `starts`, unless -1, and fit the other clusters around those.

        Anchors stay where they start.
        """
        starts, is_anchor = starts[self.kept], is_anchor[self.kept]
        order, taken = np.argsort(~is_anchor, kind="stable"), np.unique(starts[starts >= 0])
        matrix, free, pinned = self.matrix[order], np.setdiff1d(np.arange(size), taken), is_anchor.sum()
        # Before any merging, the anchored clusters draw in what belongs to them.
        wide = np.where(starts < 0, labels, size + taken.searchsorted(starts)).astype(np.intc)[order]
        wide = _annealed(matrix, wide, size + len(taken), _cooling(), random, pinned)
        labels = np.r_[np.full(size, -1), taken][wide].astype(np.intc)
        if len(free):
            rest = _merged(matrix, np.where(wide < size, wide, -1).astype(np.intc), len(free))
            labels[rest >= 0] = free[rest[rest >= 0]]
        return _annealed(matrix, labels, size, _cooling(), random, pinned)[order.argsort()]


def consensus(documents: Documents, size: int, crew: Crew) -> tuple[np.ndarray, list[np.ndarray]]:
    """The last partition, and those of the first crossings, which are independent of each other."""
    generations = [crew.run(documents.run, [size] * tuning.CLUSTER_RUNS)]
    while len(runs := generations[-1]) > 1:
        generations.append(crew.run(partial(documents.cross, size), zip(runs[::2], runs[1::2], strict=True)))
    return runs[0], generations[1]


def recurrence(labels: np.ndarray, runs: list[np.ndarray], size: int) -> np.ndarray:
    """Each cluster's Dice overlap with the most alike cluster of a run, as a mean over the runs."""
    best = np.zeros((len(runs), size))
    for row, other in zip(best, runs, strict=True):
        both = contingency(labels, other)
        own, theirs = (np.bincount(side, both.data)[side] for side in (both.row, both.col))
        np.maximum.at(row, both.row, 2 * both.data / (own + theirs))
    return best.mean(axis=0)


def contingency(first: np.ndarray, second: np.ndarray) -> sparse.coo_array:
    """How many documents each pair of clusters has in common."""
    placed = (first >= 0) & (second >= 0)
    shape = first.max(initial=0) + 1, second.max(initial=0) + 1
    return sparse.coo_array((np.ones(placed.sum()), (first[placed], second[placed])), shape).tocsr().tocoo()


def _without_copies(present: sparse.csr_array, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows to keep, a few of each set of words, and for every row the place among those of one like it."""
    hashes = present @ random.random(present.shape[1])
    order = hashes.argsort(kind="stable")
    starts = hashes[order].searchsorted(hashes[order])
    stand_ins = np.empty_like(order)
    stand_ins[order] = order[np.minimum(np.arange(len(order)), starts + tuning.CLUSTER_MAX_COPIES - 1)]
    return np.unique(stand_ins, return_inverse=True)


def _clusters(matrix: sparse.csr_array, labels: np.ndarray, size: int) -> "kernel.Clusters":
    return kernel.Clusters(matrix, labels, size, tuning.CLUSTER_RARE_WORD, tuning.CLUSTER_SMOOTHING)


def _cooling() -> np.ndarray:
    return np.linspace(tuning.CROSSING_TEMPERATURE, 0, tuning.CROSSING_SWEEPS)


def _annealed(
    matrix: sparse.csr_array,
    labels: np.ndarray,
    size: int,
    temperatures: np.ndarray,
    random: np.random.Generator,
    pinned: int = 0,
    ramp: int = 0,
) -> np.ndarray:
    clusters = _clusters(matrix, labels, size)
    for sweep, temperature in enumerate(temperatures):
        focus, rest = sweep / ramp if sweep < ramp else 1, tuning.CLUSTER_REST if temperature else 0
        clusters.sweep(pinned, temperature, focus, rest, int(random.integers(2**63)))
    return labels


def _merged(matrix: sparse.csr_array, cells: np.ndarray, size: int) -> np.ndarray:
    sizes = np.bincount(cells + 1, minlength=2)[1:]
    return np.append(merged(_clusters(matrix, cells, len(sizes)).products(), sizes, size), -1).astype(np.intc)[cells]
