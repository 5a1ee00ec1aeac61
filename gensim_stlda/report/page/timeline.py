"""The axis that all of a page's charts share, and each topic's course along it."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import kl_div

from ... import tuning
from ...analysis.periods import CALENDAR, Periods, group
from ...analysis.prevalence import period_rows
from ..findings import Findings
from .dates import PERIOD_FORMATS

# From the coarsest: NumPy's unit, the steps between ticks to try, and how a tick is written.
TICKS = [
    ("Y", [1000, 500, 200, 100, 50, 20, 10, 5, 2, 1], "{0.year}"),
    ("M", [6, 3, 2, 1], "{0:%b %Y}"),
    ("D", [14, 7, 2, 1], "{0.day} {0:%b}"),
    ("m", [720, 360, 180, 60, 30, 10, 5, 1], "{0:%H:%M}"),
]


class Trend(NamedTuple):
    topic: int
    before: float
    lately: float


class Timeline:
    """Consecutive periods, or without times blocks of rows."""

    def __init__(self, found: Findings) -> None:
        self._periods, size = _periods(found.times, found.main_topics >= 0), len(found.sizes)
        self.is_dated = isinstance(self._periods.by, str)
        self.unit = str(self._periods.by) if self.is_dated else f"{self._periods.by:,} rows"
        self.of_document, starts = period_rows(self._periods, size)  # -1 is off the axis.
        self._edges = self._periods.start(self._periods.numbers[0] + np.arange(len(starts) + 1))
        cells = (self.of_document * size + found.main_topics)[self.of_document >= 0]
        self._counts = np.bincount(cells, minlength=len(starts) * size).reshape(-1, size)
        self.totals = self._counts.sum(axis=1)
        self._is_drawn = self.totals >= tuning.THIN_PERIOD_SHARE * np.median(self.totals[self.totals > 0])

    @property
    def names(self) -> list[str]:
        if self.is_dated:
            return list(map(PERIOD_FORMATS[self.unit].format, self._edges[:-1].tolist()))
        return [f"the rows from {start + 1:,}" for start in self._edges[:-1].tolist()]

    def place(self, moment: Any) -> float:
        """Where a time, or without times a position, lies on the axis, from 0 to 1."""
        number = np.array(moment).astype(self._edges.dtype).astype(float)
        return round(float(np.interp(number, self._edges.astype(float), np.linspace(0, 1, len(self._edges)))), 4)

    def ticks(self) -> list[tuple[float, str]]:
        """The places and names of as many round moments as can be read."""
        first, end = self._edges[[0, -1]]
        if not self.is_dated:
            sizes = (digit * 10**power for power in range(18) for digit in (1, 2, 5))
            step = next(step for step in sizes if end // step < tuning.AXIS_TICKS)
            return [(self.place(row), f"{row:,}" if row else "row 1") for row in range(0, end, step)]
        best: list[tuple[float, str]] = []
        for unit, steps, form in TICKS:
            moments = np.arange(first.astype(f"datetime64[{unit}]"), end.astype(f"datetime64[{unit}]") + 1)
            moments = moments[(first <= moments) & (moments < end)]
            for step in steps:
                ticks = moments[(moments.astype(np.int64) + 1970 * (unit == "Y")) % step == 0].astype(first.dtype)
                if len(ticks) > tuning.AXIS_TICKS:
                    return best
                if len(ticks) > len(best):
                    best = [(self.place(tick), form.format(tick)) for tick in ticks.tolist()]
            if len(best) > tuning.AXIS_TICKS // 2:
                break
        return best

    def course(self, topic: int) -> list[int | None]:
        """The topic's documents in each period, or None where the period has too few to give a share."""
        return np.ma.array(self._counts[:, topic], mask=~self._is_drawn).tolist()

    @property
    def lately(self) -> int:
        """The first of the recent periods."""
        drawn = np.flatnonzero(self._is_drawn)
        return int(drawn[-max(round(tuning.LATELY_SHARE * len(drawn)), 1)])

    def trends(self, topics: np.ndarray) -> list[Trend]:
        """Those of these topics whose share has lately changed, the clearest change first."""
        parts = slice(self.lately), slice(self.lately, None)
        sizes = np.array([[self.totals[part].sum()] for part in parts])
        if not (self.is_dated and sizes.all()):
            return []
        counts = np.array([self._counts[part, topics].sum(axis=0) for part in parts])
        evidence = kl_div(counts, sizes * counts.sum(axis=0) / sizes.sum()).sum(axis=0)  # Half of the G statistic.
        shares = counts / sizes
        changed = (evidence > tuning.TREND_EVIDENCE) & (shares.max(axis=0) > tuning.TREND_RATIO * shares.min(axis=0))
        # A surge that is already over is no rise.
        end = slice(self.totals.cumsum().searchsorted(sizes.sum() - sizes[1, 0] / 3), None)
        latest = self._counts[end, topics].sum(axis=0) / self.totals[end].sum()
        changed &= (latest > shares.mean(axis=0)) == (shares[1] > shares[0])
        return [Trend(int(topics[i]), *shares[:, i].tolist()) for i in np.argsort(-evidence) if changed[i]]


def _periods(times: np.ndarray | None, has_words: np.ndarray) -> Periods:
    """The axis shows the empty periods too, so they count towards its limit."""
    seconds = np.empty(0) if times is None else times[has_words & ~np.isnat(times)].astype(np.int64)
    if times is None or not len(seconds) or not np.ptp(seconds):
        return group(None, None, has_words)
    low = np.quantile(seconds, tuning.AXIS_STRAY_SHARE, method="higher")
    high = np.quantile(seconds, 1 - tuning.AXIS_STRAY_SHARE, method="lower")
    if high > low:
        has_words = has_words & (np.abs(times.astype(np.int64).astype(float) - (low + high) / 2) <= high - low)
    periods = group(times, None, has_words)
    if len(periods) >= tuning.AXIS_FEWEST_PERIODS and np.ptp(periods.numbers) < tuning.AXIS_PERIODS:
        return periods
    choices = [group(times, unit, has_words) for unit in reversed(CALENDAR)]
    choices = [choice for choice in choices if np.ptp(choice.numbers) < tuning.AXIS_PERIODS] or choices[:1]
    return max(choices, key=lambda choice: min(len(choice), max(len(periods), tuning.AXIS_FEWEST_PERIODS)))
