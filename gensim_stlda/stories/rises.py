"""Sets of like documents that are suddenly far more frequent than they were.

A word's surge is the seed. Its documents' risen words make a profile, and the documents closest to that profile, as
far out as gives the most evidence, are the rise. Its past is that of whatever was as close to the profile before. So
a rise is judged by its own history, however the tracker happened to divide it into stories.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import tuning
from ..analysis.periods import members
from ..analysis.surges import Surge, evidence, find_surges
from ..tuning import SURGE_COUNT
from . import news
from .timeline import WIDEST, Timeline, ranges, sums_by_id

REFINEMENTS = 2


class Rise(NamedTuple):
    documents: np.ndarray  # Indices into the timeline's documents, in order.
    peak: np.ndarray  # Those of its best window.
    evidence: float  # For the peak, in nats, less what drift or a swelling feed may explain.
    unity: float
    near: np.ndarray  # The documents that are like its own, also before and after it.
    usual_rate: float  # Their share of the feed in its past.


class _Past(NamedTuple):
    """How many documents like a rise's there were in its history, among how many."""

    documents: float
    volume: float

    @property
    def rate(self) -> float:
        return self.documents / self.volume

    @property
    def drifted(self) -> "_Past":
        """At the highest rate that is no news."""
        return _Past(self.documents, self.volume / tuning.SUBJECT_DRIFT)


def find_rises(timeline: Timeline) -> Iterator[Rise]:
    """No document is in two of them."""
    counts = timeline.by_word.copy()
    counts.data = timeline.documents.weight[counts.indices]
    counts = counts @ members(timeline.period, len(timeline.numbers)).T
    bar = np.log1p(counts.nnz)  # About what the best of so many windows scores in a feed with no events.
    free = np.ones(len(timeline.period), bool)
    noise = np.ones(counts.shape[0])
    for surge in find_surges(counts, np.diff(timeline.edges), timeline.numbers, noise, bar, timeline.history, WIDEST):
        if rise := _grow(timeline, surge, free, bar):
            free[rise.documents] = False
            yield rise


def _grow(timeline: Timeline, surge: Surge, free: np.ndarray, bar: float) -> Rise | None:
    first, stop = surge.first, surge.stop
    core = timeline.by_word.indices[slice(*timeline.mentions(surge.row, [first, stop]))]
    if free[core].mean() <= 0.5:
        return None
    for _ in range(REFINEMENTS):
        near, past = _closest(timeline, core, first, stop, free)
        first, stop = _best_window(timeline, near, first, stop, past)
        core = timeline.within(near, first, stop)
        if len(core) < SURGE_COUNT:
            return None
    if _evidence(timeline, core, past) < bar + tuning.RISE_EVIDENCE:
        return None
    whole = _whole(timeline, near, core, past)
    # The seed may have been only the beginning.
    peak = timeline.within(whole, *_best_window(timeline, whole, *timeline.span(whole), past))
    if not len(peak):
        return None
    strength = _evidence(timeline, peak, past.drifted) * news.calm(timeline, peak)
    return Rise(whole, peak, strength, news.unity(timeline, core), near, past.rate)


def _closest(timeline: Timeline, core: np.ndarray, first: int, stop: int, free: np.ndarray) -> tuple[np.ndarray, _Past]:
    """The free documents that are close to the core's profile, from its history to well after it, and their past."""
    low, high = timeline.around(first, stop)
    volume, weight = timeline.volume(first, stop), timeline.documents.weight
    words, sums, risen = timeline.profile(core)
    top = np.argsort(-sums * risen, kind="stable")[: min(tuning.RISE_WORDS, np.count_nonzero(risen))]
    reach = [low, min(stop + timeline.history, len(timeline.numbers))]
    mentions, lengths = ranges(*timeline.mentions(words[top, None], reach).T)
    holders, values = timeline.by_word.indices[mentions], timeline.by_word.data[mentions]
    # A document's own words are left out of the profile, or every one of the core would seem close.
    others = sums[top].repeat(lengths) - np.isin(holders, core) * values * weight[holders]
    near, closeness = sums_by_id(holders, values * others * risen[top].repeat(lengths))
    least = max(tuning.RISE_LEAST_CLOSENESS * closeness.max(initial=0), 1e-6)
    is_close = closeness > least
    near = near[is_close][np.argsort(-closeness[is_close], kind="stable")]
    period = timeline.period[near]
    inside = (first <= period) & (period < stop)
    # For each number of closest documents, from none up. The past has one more, so that it is never empty.
    counts = np.r_[0, inside * free[near] * weight[near]].cumsum()
    pasts, past_volume = np.r_[1, ~inside & (period < high)].cumsum(), max(timeline.volume(low, high) - volume, 1)
    best = evidence(counts, volume, pasts, past_volume / tuning.SUBJECT_DRIFT).argmax()
    near = np.sort(near[:best])
    return near[free[near]], _Past(float(pasts[best]), past_volume)


def _best_window(timeline: Timeline, near: np.ndarray, first: int, stop: int, past: _Past) -> tuple[int, int]:
    """Among those that begin in these periods or shortly before."""
    firsts = np.arange(max(first - WIDEST, 0), stop)[:, None]
    stops = timeline.numbers.searchsorted(timeline.numbers[firsts] + np.arange(1, WIDEST + 1))
    total = np.r_[0, timeline.documents.weight[near].cumsum(dtype=float)]
    counts = total[near.searchsorted(timeline.edges[stops])] - total[near.searchsorted(timeline.edges[firsts])]
    best = evidence(counts, timeline.volume(firsts, stops), *past).argmax()
    return int(firsts.flat[best // WIDEST]), int(stops.flat[best])


def _evidence(timeline: Timeline, documents: np.ndarray, past: _Past) -> float:
    # When the feed falls quiet, the stories that remain have not risen.
    quiet = max(1 / (tuning.VOLUME_TOLERANCE * timeline.against_usual(timeline.traffic, documents)), 1)
    return float(
        evidence(news.witnesses(timeline, documents), quiet * timeline.volume(*timeline.span(documents)), *past)
    )


def _whole(timeline: Timeline, near: np.ndarray, core: np.ndarray, past: _Past) -> np.ndarray:
    """The rise from where it is steep until it has died down. It does not run on over a silence of the feed."""
    first, stop = timeline.span(core)
    rate = len(core) / timeline.volume(first, stop)
    # The rate that is as likely under the rise as under its past.
    even = (rate - past.rate) / np.log(rate / past.rate) if rate > past.rate else rate
    steep = max(even, min(tuning.RISE_START_RATE * rate, tuning.RISE_START_RATIO * past.rate))
    alive = max(even, tuning.RISE_STOP_RATE * rate)
    before, after = (
        timeline.numbers[max(first - WIDEST, 0) : first + 1],
        timeline.numbers[stop - 1 :][: timeline.history],
    )
    starts = timeline.edges[first - _unbroken(before[::-1]) : stop]
    ends = timeline.edges[stop : stop + _unbroken(after) + 1]
    start = starts[np.argmin(near.searchsorted(starts) - steep * starts)]
    end = ends[np.argmax(near.searchsorted(ends) - alive * ends)]
    return near[(start <= near) & (near < end)]


def _unbroken(numbers: np.ndarray) -> int:
    """How many steps can be taken along these periods before a silence of two windows."""
    return int(np.argmax(np.r_[np.abs(np.diff(numbers)) > 2 * tuning.PERIODS_PER_WINDOW, True]))
