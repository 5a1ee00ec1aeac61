"""Timestamps as the seconds that the tracker's clock runs on."""

from collections.abc import Iterable, Sized
from contextlib import suppress
from datetime import UTC, datetime, timezone
from typing import Any

import numpy as np

from .. import tuning
from ..text.timestamps import parse_times

FEWEST_JUDGED = 100  # Documents. A live feed's small batch may arrive in any order,
SHORTEST_JUDGED = 600  # and so may one that spans this many seconds.


def read_times(times: Any, documents: int | None) -> np.ndarray:
    """One `datetime64[s]` for each document. It refuses times that are not, by and large, in order."""
    if isinstance(times, Iterable) and not isinstance(times, Sized):
        times = list(times)
    parsed = parse_times(times, len(times) if documents is None and isinstance(times, Sized) else documents or 0)
    known = parsed[~np.isnat(parsed)].astype(np.int64)
    if len(known) >= FEWEST_JUDGED and (np.diff(known) < 0).any():
        low, high = np.percentile(known, [25, 75])
        # Spearman's correlation of time with position.
        order = np.corrcoef(np.argsort(known, kind="stable"), np.arange(len(known)))[0, 1]
        if high - low > SHORTEST_JUDGED and order < tuning.LEAST_TIME_ORDER:
            raise ValueError("the documents are not in order of time. Sort them, oldest first")
    return parsed


def to_seconds(times: np.ndarray) -> np.ndarray:
    """Seconds since 1970, and NaN for a missing time."""
    return (times - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def one_time(time: Any) -> np.ndarray:
    """One document's seconds, as an array. What live feeds usually give is read without pandas, which is slow."""
    if time is None:
        return np.full(1, np.nan)
    if type(time) in (int, float) and 1e8 <= time < 9e9:
        return np.full(1, time // 1, float)
    if type(time) is str and time[4:5] == "-":
        with suppress(ValueError):
            time = datetime.fromisoformat(time)
    if type(time) is datetime:
        # As in a column: a zone keeps its local clock, and offsets, which may differ between documents, become UTC.
        fixed = time if isinstance(time.tzinfo, timezone) else time.replace(tzinfo=UTC)
        return np.full(1, fixed.timestamp() // 1)
    if isinstance(time, np.datetime64):
        return to_seconds(np.array([time], "datetime64[s]"))
    return to_seconds(parse_times([time], 1))
