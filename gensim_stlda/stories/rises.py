"""Sets of like documents that are suddenly far more frequent than they were.

A word's surge is the seed. Its documents' risen words make a profile, and the documents closest to that profile, as
far out as gives the most evidence, are the rise. Their past is that of whatever was as close to the profile before.
So a rise is judged by its own history, however the tracker happened to divide it into stories.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..analysis.periods import members
from ..analysis.surges import MIN_COUNT, Surge, evidence, find_surges
from . import tuning

REFINEMENTS = 2


class Documents(NamedTuple):
    """A trace's documents, without the copies and the empty ones. The last four fields are a `Report`'s."""

    rows: np.ndarray  # In the trace.
    keywords: sparse.csr_array
    story: np.ndarray
    clock: np.ndarray
    weight: np.ndarray
    source: np.ndarray
    share: np.ndarray


class Rise(NamedTuple):
    score: float
    documents: np.ndarray  # Indices into `Documents`, in order.
    is_one_story: bool  # If not, it may be a word that is merely in season, such as a month's name.


class RiseFinder:
    """Works in periods, which are the steps of the tracker's clock that hold a document."""

    def __init__(self, documents: Documents) -> None:
        self.documents, size = documents, len(documents.rows)
        steps = (documents.clock * tuning.PERIODS_PER_WINDOW).astype(np.int64)
        self.numbers, self.period = np.unique(steps, return_inverse=True)
        self.edges = self.period.searchsorted(np.arange(len(self.numbers) + 1))
        self._widest = tuning.RISE_WINDOWS * tuning.PERIODS_PER_WINDOW
        self._history = tuning.PAST_WINDOWS * tuning.PERIODS_PER_WINDOW
        # The documents in each period and its two neighbours.
        self._volume = steps.searchsorted(self.numbers + 2) - steps.searchsorted(self.numbers - 1)
        self._by_word = documents.keywords.T.tocsr()
        # Sorted, so that one search finds many words' mentions in a span.
        self._mentions = np.repeat(np.arange(self._by_word.shape[0]) * size, np.diff(self._by_word.indptr))
        self._mentions += self._by_word.indices
        self._taken = np.zeros(size, bool)

    def rises(self) -> Iterator[Rise]:
        """No document is in two of them."""
        counts = self._by_word.copy()
        counts.data = self.documents.weight[counts.indices]
        counts = counts @ members(self.period, len(self.numbers)).T
        bar = tuning.RISE_EVIDENCE + np.log1p(counts.nnz)
        noise = np.ones(counts.shape[0])
        for surge in find_surges(counts, np.diff(self.edges), self.numbers, noise, bar, self._history, self._widest):
            if rise := self._grow(surge, bar):
                self._taken[rise.documents] = True
                yield rise

    def profile(self, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """These documents' words, their summed weights, and how much of each word's use its past does not explain."""
        first, stop = self.period[documents[0]], self.period[documents[-1]] + 1
        keywords = self.documents.keywords[documents]
        words, places = np.unique(keywords.indices, return_inverse=True)
        weights = keywords.data * self.documents.weight[documents].repeat(np.diff(keywords.indptr))
        low, high = self._around(first, stop)
        bounds = self.edges[[low, first, stop, high]]
        before, inside, after = np.diff(self._find(words[:, None], bounds)).T
        sizes = np.diff(bounds)
        expected = (before + after + 1) * sizes[1] / max(sizes[0] + sizes[2], 1)
        return words, np.bincount(places, weights), (1 - expected / inside).clip(0)

    def _find(self, words: np.ndarray | int, documents: np.ndarray) -> np.ndarray:
        """Where the words' mentions from these documents on begin, in `_by_word`."""
        return self._mentions.searchsorted(np.int64(len(self.period)) * words + documents)

    def _around(self, first: int, stop: int) -> tuple[int, int]:
        """The span of a window and its history. Where the past is too short, later periods stand in for it."""
        low = max(first - self._history, 0)
        return low, min(stop + self._history - (first - low), len(self.numbers))

    def _grow(self, surge: Surge, bar: float) -> Rise | None:
        first, stop = surge.first, surge.stop
        core = self._by_word.indices[slice(*self._find(surge.row, self.edges[[first, stop]]))]
        if self._taken[core].mean() >= 0.5:
            return None
        for _ in range(REFINEMENTS):
            low, high = self._around(first, stop)
            past_volume = self.edges[high] - self.edges[low] - (self.edges[stop] - self.edges[first])
            near, past = self._closest(core, first, stop, past_volume)
            if not len(near):
                return None
            first, stop = self._best_window(near, first, stop, past, past_volume)
            core = near[(first <= self.period[near]) & (self.period[near] < stop)]
            if len(core) < MIN_COUNT:
                return None
        # When the feed falls quiet, the stories that remain have not risen.
        crowding = self._crowding(core, low, high)
        volume = (self.edges[stop] - self.edges[first]) * max(1 / (tuning.VOLUME_TOLERANCE * crowding), 1)
        score = float(evidence(self._independent(core), volume, past, past_volume))
        if score < bar:
            return None
        # When it swells, a source has probably joined, and all its subjects rise at once.
        score *= self._variety(core) * np.clip(
            (tuning.VOLUME_TOLERANCE / crowding) ** 2, tuning.LEAST_CROWDING_FACTOR, 1
        )
        largest_story = np.unique(self.documents.story[core], return_counts=True)[1].max()
        documents = self._whole(near, core, past / past_volume)
        return Rise(score, documents, largest_story >= tuning.EVENT_STORY_SHARE * len(core))

    def _closest(self, core: np.ndarray, first: int, stop: int, past_volume: int) -> tuple[np.ndarray, float]:
        """The documents that are close to the core's profile and not yet taken, and how many its history had."""
        low, high = self._around(first, stop)
        reach = self.edges[[low, min(max(high, stop + self._history), len(self.numbers))]]
        words, weights, risen = self.profile(core)
        top = np.argsort(-weights * risen, kind="stable")[: tuning.RISE_WORDS]
        top = top[risen[top] > 0]
        starts, ends = self._find(words[top, None], reach).T
        lengths = ends - starts
        mentions = np.arange(lengths.sum()) + (ends - lengths.cumsum()).repeat(lengths)
        holders, values = self._by_word.indices[mentions], self._by_word.data[mentions]
        # A document's own words are left out of the profile, or every one of the core would seem close.
        own = np.isin(holders, core) * values * self.documents.weight[holders]
        near, places = np.unique(holders, return_inverse=True)
        closeness = np.bincount(places, values * (weights[top].repeat(lengths) - own) * risen[top].repeat(lengths))
        near = near[np.argsort(-closeness, kind="stable")[: np.count_nonzero(closeness > 1e-6)]]
        if not len(near):
            return near, 0
        period = self.period[near]
        inside = (first <= period) & (period < stop)
        counts = np.cumsum(inside * ~self._taken[near] * self.documents.weight[near])
        past = 1 + np.cumsum(~inside & (period < high))
        best = evidence(counts, self.edges[stop] - self.edges[first], past, past_volume).argmax()
        near = np.sort(near[: best + 1])
        return near[~self._taken[near]], float(past[best])

    def _best_window(self, near: np.ndarray, first: int, stop: int, past: float, past_volume: int) -> tuple[int, int]:
        firsts = np.arange(max(first - self._widest, 0), stop)[:, None]
        stops = self.numbers.searchsorted(self.numbers[firsts] + np.arange(1, self._widest + 1))
        total = np.r_[0, self.documents.weight[near].cumsum(dtype=float)]
        counts = total[near.searchsorted(self.edges[stops])] - total[near.searchsorted(self.edges[firsts])]
        best = evidence(counts, self.edges[stops] - self.edges[firsts], past, past_volume).argmax()
        return int(firsts.flat[best // self._widest]), int(stops.flat[best])

    def _whole(self, near: np.ndarray, core: np.ndarray, usual: float) -> np.ndarray:
        """The rise from where it is steep until it has died down. It does not run on over a silence of the feed."""
        first, stop = self.period[core[0]], self.period[core[-1]] + 1
        rate = len(core) / (self.edges[stop] - self.edges[first])
        # The rate that is as likely under the rise as under its past.
        even = (rate - usual) / np.log(rate / usual) if rate > usual else rate
        before, after = (
            self.numbers[max(first - self._widest, 0) : first + 1],
            self.numbers[stop - 1 :][: self._history],
        )
        starts = self.edges[first - _unbroken(before[::-1], self._widest) : stop]
        stops = self.edges[stop : stop + _unbroken(after, self._widest) + 1]
        start = starts[np.argmin(near.searchsorted(starts) - max(even, tuning.RISE_START_RATE * rate) * starts)]
        end = stops[np.argmax(near.searchsorted(stops) - max(even, tuning.RISE_STOP_RATE * rate) * stops)]
        return near[(start <= near) & (near < end)]

    def _independent(self, documents: np.ndarray) -> float:
        """Their weight. The leading source counts as much as the next, and beyond that by its share of the feed."""
        places = np.unique(self.documents.source[documents], return_inverse=True)[1]
        weights = np.bincount(places, self.documents.weight[documents])
        second, most = np.sort(np.r_[1, weights])[-2:]
        share = self.documents.share[documents[np.argmax(places == weights.argmax())]]
        return float(weights.sum() - (most - second) * (1 - share))

    def _variety(self, documents: np.ndarray) -> float:
        """The share of their keywords that are not repeats. News keeps saying new things, and tables do not."""
        keywords, mean_size = self.documents.keywords[documents], self.documents.keywords.nnz / len(self.period)
        return len(np.unique(keywords.indices)) / max(keywords.nnz, mean_size * len(documents))

    def _crowding(self, documents: np.ndarray, low: int, high: int) -> float:
        """The feed's volume around these documents, over that around the typical document of periods low to high."""
        usual = np.median(self._volume[low:high].repeat(np.diff(self.edges[low : high + 1])))
        return float(self._volume[self.period[documents]].mean() / usual)


def _unbroken(numbers: np.ndarray, silence: int) -> int:
    """How many steps can be taken along these periods before one is longer than `silence`."""
    return int(np.argmax(np.r_[np.abs(np.diff(numbers)) > silence, True]))
