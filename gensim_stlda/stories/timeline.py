"""A trace's documents, indexed by period and by word."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.ndimage import maximum_filter1d

from .. import tuning

WIDEST = tuning.RISE_WINDOWS * tuning.PERIODS_PER_WINDOW  # In steps of the clock.
CELLS_PER_MENTION = 2  # A table is worth its memory if it has no more cells than this for each entry that it indexes.


def sums_by_id(ids: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ids in order, and each one's total weight. Many ids in a short range need no sort."""
    if len(ids) and np.ptp(ids) < 32 * len(ids):
        places = ids - (least := ids.min())
        used = np.flatnonzero(np.bincount(places) > 0)
        return used + least, np.bincount(places, weights)[used]
    distinct, places = np.unique(ids, return_inverse=True)
    return distinct, np.bincount(places, weights)


def ranges(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers from each start up to its end, one range after another, and the ranges' lengths."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + (ends - lengths.cumsum()).repeat(lengths), lengths


class Documents(NamedTuple):
    """A trace's documents, without the copies and the empty ones. From `clock` on, the fields are a `Report`'s."""

    rows: np.ndarray  # In the trace.
    keywords: sparse.csr_array
    story: np.ndarray
    clock: np.ndarray
    weight: np.ndarray
    source: np.ndarray
    share: np.ndarray


class Timeline:
    """The periods are the steps of the tracker's clock that hold a document. Sets of documents are sorted indices."""

    def __init__(self, documents: Documents) -> None:
        self.documents, size = documents, len(documents.rows)
        steps = (documents.clock * tuning.PERIODS_PER_WINDOW).astype(np.int64)
        self.numbers, self.period = np.unique(steps, return_inverse=True)
        self.edges = self.period.searchsorted(np.arange(len(self.numbers) + 1))  # Each period's first document.
        # The periods that make a past. With coarse times, such as years, a window has only one.
        stride = min(np.median(np.diff(self.numbers, prepend=self.numbers[0] - 1)), tuning.PERIODS_PER_WINDOW)
        self.history = int(tuning.PAST_WINDOWS * tuning.PERIODS_PER_WINDOW / stride)
        self.by_word = documents.keywords.T.tocsr()
        self.mean_source_share = float(documents.share.mean())
        # For each period: its documents with those of its two neighbours, and the most of that within a window.
        self.traffic = steps.searchsorted(self.numbers + 2) - steps.searchsorted(self.numbers - 1)
        self.top_traffic = maximum_filter1d(self.traffic, tuning.PERIODS_PER_WINDOW)
        # Sorted, so that one search finds many words' mentions in a span.
        self._mentions = np.repeat(np.arange(self.by_word.shape[0]) * size, np.diff(self.by_word.indptr))
        self._mentions += self.by_word.indices
        self._starts: np.ndarray | None = None
        if self.by_word.shape[0] * len(self.edges) <= CELLS_PER_MENTION * self.by_word.nnz:
            # A few large periods make large rises, which are searched for so often that a table of every answer pays.
            self._starts = self.mentions(np.arange(self.by_word.shape[0])[:, None], np.arange(len(self.edges)))

    def span(self, documents: np.ndarray) -> tuple[int, int]:
        """Their first period, and the one after their last."""
        return int(self.period[documents[0]]), int(self.period[documents[-1]]) + 1

    def around(self, first: int, stop: int) -> tuple[int, int]:
        """A span with its history. Where the past is too short, later periods stand in for it."""
        low = max(first - self.history, 0)
        return low, min(stop + self.history - (first - low), len(self.numbers))

    def volume(self, first: Any, stop: Any) -> Any:
        return self.edges[stop] - self.edges[first]

    def within(self, documents: np.ndarray, first: int, stop: int) -> np.ndarray:
        return documents[slice(*documents.searchsorted(self.edges[[first, stop]]))]

    def mentions(self, words: np.ndarray | int, periods: Any) -> np.ndarray:
        """Where the words' mentions from these periods on begin, in `by_word`."""
        if self._starts is not None:
            return self._starts[words, periods]
        return self._mentions.searchsorted(np.int64(len(self.period)) * words + self.edges[periods])

    def keywords(self, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Their keywords, those words' weights, and how many each has. SciPy's indexing is slow for a few rows."""
        matrix = self.documents.keywords
        places, lengths = ranges(matrix.indptr[documents], matrix.indptr[documents + 1])
        return matrix.indices[places], matrix.data[places], lengths

    def against_usual(self, traffic: np.ndarray, documents: np.ndarray) -> float:
        """The traffic at these documents, over that at the typical document of their history."""
        low, high = self.around(*self.span(documents))
        order = low + np.argsort(traffic[low:high])
        ends = self.volume(order, order + 1).cumsum()
        usual = traffic[order[ends.searchsorted([(ends[-1] - 1) // 2, ends[-1] // 2], "right")]].mean()  # The median.
        return float(traffic[self.period[documents]].mean() / usual)

    def profile(self, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Their words, the words' summed weights, and how much of each one's use its history does not explain."""
        words, weights, lengths = self.keywords(documents)
        words, sums = sums_by_id(words, weights * self.documents.weight[documents].repeat(lengths))
        first, stop = self.span(documents)
        low, high = self.around(first, stop)
        bounds = [low, first, stop, high]
        before, inside, after = np.diff(self.mentions(words[:, None], bounds)).T
        sizes = np.diff(self.edges[bounds])
        expected = (before + after + 1) * sizes[1] / max(sizes[0] + sizes[2], 1)
        return words, sums, (1 - expected / inside).clip(0)
