"""The number of topics, by how well independent runs agree on the documents' clusters.

With too few clusters, runs differ in which themes they join, and with too many in how they split them.
"""

from functools import partial

import numpy as np
from scipy.special import entr

from . import tuning
from .clustering import Documents, contingency
from .crew import Crew
from .sample import Sample


class Agreements(dict[int, float]):
    """The agreement for each number of topics, measured when it is first asked for."""

    def __init__(self, sample: Sample, most: int, crew: Crew) -> None:
        first = sample.counts[: sample.counts.indptr.searchsorted(tuning.CHOICE_ENTRIES)]
        self._documents, self._crew = Documents(first, most, crew.random), crew
        self._shared: dict[int, float] = {}  # The information that the runs have in common, in nats.
        self._usual = tuning.CHOICE_USUAL_SCALE * len(sample) ** 0.5
        self.most = min(most, len(self._documents) // tuning.CHOICE_DOCUMENTS_PER_TOPIC)

    def __missing__(self, size: int) -> float:
        """The adjusted mutual information of two independent pairs of runs, each pair crossed."""
        runs = self._crew.run(self._documents.run, [size] * 4)
        first, second = self._crew.run(partial(self._documents.cross, size), [runs[:2], runs[2:]])
        found, entropy = _information(first, second)
        expected, _ = _information(first, self._crew.random.permutation(second))
        self._shared[size] = max(found - expected, 0)
        self[size] = self._shared[size] / max(entropy - expected, 1e-9)
        return self[size]

    def score(self, size: int) -> float:
        """The agreement, weighted by the shared information so that a few topics cannot win by being easy to agree on.

        More topics cost a little, and beyond the usual number for a corpus of this size they cost more.
        """
        cost = size**tuning.CHOICE_COST * max(size / self._usual, 1) ** tuning.CHOICE_EXTRA_COST
        return self[size] * self._shared[size] ** tuning.CHOICE_INFORMATION_POWER / cost

    def best(self, fewest: int = 2) -> int:
        """Double the number until agreement has fallen, then close in on the peak."""
        if self.most <= fewest:
            return fewest
        size = max(fewest, min(tuning.CHOICE_START, self.most // 2))
        while size <= self.most:
            has_fallen = self.score(size) < tuning.CHOICE_CLEAR_FALL * self.score(self._leader())
            if size >= max(tuning.CHOICE_REACHED, self._usual / 2**0.5) and (has_fallen or size >= 4 * self._leader()):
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
        return max(self, key=self.score)


def _information(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Two partitions' mutual information, and their mean entropy."""
    table = contingency(first, second)
    joint, of_first, of_second = (
        float(entr(counts / max(table.sum(), 1)).sum()) for counts in (table.data, table.sum(axis=1), table.sum(axis=0))
    )
    return of_first + of_second - joint, (of_first + of_second) / 2
