"""Times in words, no more exact than the data."""

from datetime import datetime

import numpy as np

PERIOD_FORMATS = {
    "minute": "{0.day} {0:%b %Y, %H:%M}",
    "hour": "{0.day} {0:%b %Y, %H:%M}",
    "day": "{0.day} {0:%b %Y}",
    "week": "the week of {0.day} {0:%b %Y}",
    "month": "{0:%b %Y}",
    "quarter": "the quarter from {0:%b %Y}",
    "year": "{0.year}",
    "decade": "the {0.year}s",
}


class Dates:
    """Names the moments of one table. Without times, a moment is a position, and is named as a row from 1."""

    def __init__(self, times: np.ndarray | None) -> None:
        self._format = None if times is None else PERIOD_FORMATS[_precision(times[~np.isnat(times)])]

    def name(self, moment: datetime | int | None) -> str:
        if isinstance(moment, int):
            return f"row {moment + 1:,}"
        return "" if moment is None or self._format is None else self._format.format(moment)

    def span(self, start: datetime | int, stop: datetime | int) -> str:
        return " to ".join(dict.fromkeys([self.name(start), self.name(stop)]))


def _precision(times: np.ndarray) -> str:
    for period, unit in ("year", "Y"), ("month", "M"), ("day", "D"):
        if (times == times.astype(f"datetime64[{unit}]")).all():
            return period
    return "minute" if np.ptp(times) < np.timedelta64(14, "D") else "day"
