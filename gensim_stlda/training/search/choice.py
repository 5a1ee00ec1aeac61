"""The number of topics, by how well independent runs agree on the documents' clusters and predict held-out words.

With too few clusters, runs differ in which themes they join, and with too many in how they split them. Agreement alone
would often be won by a handful of broad topics, and prediction alone by as many as there is room for.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import entr, softmax

from ... import tuning
from .clustering import Documents, contingency
from .crew import Crew
from .mixtures import cluster_counts
from .sample import Sample


class Evidence(NamedTuple):
    agreement: float  # The adjusted mutual information of two independent pairs of runs, each pair crossed.
    information: float  # The nats a held-out word that their clusters gain over the words' plain frequencies.
    score: float


class Agreements(dict[int, Evidence]):
    """The evidence for each number of topics, gathered when it is first asked for."""

    def __init__(self, sample: Sample, most: int, crew: Crew) -> None:
        first = sample.counts[: sample.counts.indptr.searchsorted(tuning.CHOICE_ENTRIES)]
        self._documents, self._crew = Documents(first, most, crew.random), crew
        self.most = min(most, len(self._documents) // tuning.CHOICE_DOCUMENTS_PER_TOPIC)
        self._usual = tuning.CHOICE_USUAL_SCALE * len(sample) ** 0.5
        matrix = self._documents.matrix
        held = min(tuning.PROBE_DOCUMENTS, matrix.shape[0] // 5)
        self._held_out, self._documents.matrix = matrix[:held], matrix[held:]

    def __missing__(self, size: int) -> Evidence:
        runs = self._crew.run(self._documents.run, [size] * 4)
        (first, one), (second, other) = self._crew.run(partial(self._crossed, size), [runs[:2], runs[2:]])
        shared, entropy = _mutual_information(first, second)
        expected, _ = _mutual_information(first, self._crew.random.permutation(second))
        agreement, information = max(shared - expected, 0) / max(entropy - expected, 1e-9), (one + other) / 2
        cost = size**tuning.CHOICE_COST * max(size / self._usual, 1) ** tuning.CHOICE_EXTRA_COST
        self[size] = Evidence(agreement, information, agreement**0.5 * max(information, 0) / cost)
        return self[size]

    def _crossed(self, size: int, pair: tuple, random: np.random.Generator) -> tuple[np.ndarray, float]:
        labels = self._documents.cross(size, pair, random)
        return labels, _information(self._documents.matrix, labels.clip(0), size, self._held_out)

    def best(self, fewest: int = 2) -> int:
        """Double the number until the score has fallen, then close in on the peak."""
        if self.most <= fewest:
            return fewest
        size = max(fewest, min(tuning.CHOICE_START, self.most // 2))
        while size <= self.most:
            has_fallen = self[size].score < tuning.CHOICE_CLEAR_FALL * self[self._leader()].score
            if size >= tuning.CHOICE_REACHED and (has_fallen or size >= 4 * self._leader()):
                break
            size *= 2
        for step in 2 ** np.array([0.5, 0.25, 0.125]):
            leader = self._leader()
            if step < 1.1 and leader > tuning.CHOICE_EXACT:
                break
            for size in min(round(leader / step), leader - 1), max(round(leader * step), leader + 1):
                if fewest <= size <= self.most:
                    self[size]
        return self._leader()

    def _leader(self) -> int:
        return max(self, key=lambda size: (self[size].score, -size))


def _mutual_information(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """That of two partitions, and their mean entropy."""
    table = contingency(first, second)
    joint, of_first, of_second = (
        float(entr(counts / max(table.sum(), 1)).sum()) for counts in (table.data, table.sum(axis=1), table.sum(axis=0))
    )
    return of_first + of_second - joint, (of_first + of_second) / 2


def _information(matrix: sparse.csr_array, labels: np.ndarray, size: int, held_out: sparse.csr_array) -> float:
    """Every other word of a held-out document gives the probabilities of its cluster, which predict the rest."""
    counts, background = cluster_counts(matrix, labels, size), tuning.CHOICE_BACKGROUND
    expected = np.outer(counts.sum(axis=1) / (matrix.nnz + 1), counts.sum(axis=0))
    # p(word | cluster) / p(word). The small count gives 1 where a word or a cluster has not been seen.
    ratios = background + (1 - background) * (counts + 1e-3) / (expected + 1e-3)
    hidden, shown = np.arange(held_out.nnz) % 2 == 1, held_out.copy()
    shown.data[hidden] = 0
    # A long document's words are far from independent, so they count as fewer.
    evidence = (
        shown @ np.log(ratios) / np.maximum(shown.sum(axis=1) / tuning.CHOICE_INDEPENDENT_WORDS, 1)[:, None] ** 0.5
    )
    clusters = softmax(evidence + np.log(np.bincount(labels, minlength=size) + 0.1).astype(np.float32), axis=1)
    documents = np.repeat(np.arange(held_out.shape[0]), np.diff(held_out.indptr))[hidden]
    gains = np.log(np.einsum("ik,ik->i", clusters[documents], ratios[held_out.indices[hidden]]))
    return float(gains.sum()) / max(len(gains), 1)
