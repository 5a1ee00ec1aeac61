"""Timestamps, as people have them."""

import re
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from ..extras import require

ADVICE = "Convert the times yourself with pandas.to_datetime, giving its format or unit"
NUMBER = re.compile(r"-?\d+(\.\d*)?")
DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(?=\d{4})")
EPOCH_UNITS = {"s": 1e8, "ms": 1e11, "us": 1e14, "ns": 1e17}  # Each from 1973 on.


def parse_times(times: Any, documents: int) -> np.ndarray:
    """One `datetime64[s]` for each document, NaT where it is missing.

    Times with one zone or offset keep their local clock. Times with several become UTC.
    """
    pandas = require("pandas", "Grouping by time")
    if isinstance(times, str | bytes) or not isinstance(times, Iterable):
        raise TypeError(f"times takes one timestamp for each document, not {times!r}. A period goes in by=")
    column = pandas.Series(times if hasattr(times, "dtype") else list(times))
    if len(column) != documents:
        raise ValueError(f"there are {len(column):,} times for {documents:,} documents. Give one each, or None")
    if isinstance(column.dtype, pandas.PeriodDtype):
        column = column.dt.start_time
    if column.dtype.kind == "M":
        return column.dt.tz_localize(None).to_numpy("datetime64[s]")
    codes, distinct = pandas.factorize(column)
    values = [value.strip() if isinstance(value, str) else value for value in distinct.tolist()]
    given = np.array([value != "" for value in values], bool)
    values = [value for value in values if value != ""]
    parsed = np.full(len(given) + 1, "NaT", "datetime64[s]")  # A missing time's code is -1.
    if values:
        numeric = all(
            NUMBER.fullmatch(value) if isinstance(value, str) else isinstance(value, Real) for value in values
        )
        parsed[:-1][given] = _from_numbers(np.array(values, float), pandas) if numeric else _from_dates(values, pandas)
    return parsed[codes]


def _from_numbers(numbers: np.ndarray, pandas: Any) -> np.ndarray:
    """Years, dates such as 19871019, or Unix time."""
    low, high = numbers.min(), numbers.max()
    if np.isfinite(numbers).all():
        whole = not (numbers % 1).any()
        if whole and low >= 1000 and high <= 2999:
            return (numbers.astype(int) - 1970).astype("datetime64[Y]")
        for digits in 8, 14:
            if whole and 10 ** (digits - 1) <= low and high < 3 * 10 ** (digits - 1):
                return _from_dates([f"{number:.0f}" for number in numbers], pandas)
        sizes = np.abs(numbers)
        for unit, least in EPOCH_UNITS.items():
            # Small numbers among seconds are dates near 1970. Among a finer unit they are more likely seconds.
            if least <= (np.median(sizes) if unit == "s" else sizes.min()) and sizes.max() < 90 * least:
                return np.floor(numbers).astype(np.int64).astype(f"datetime64[{unit}]")
    raise ValueError(f"times from {low:g} to {high:g} are not years, dates or Unix time in one unit. {ADVICE}")


def _from_dates(values: list[Any], pandas: Any) -> np.ndarray:
    stamps = []
    for value in _month_first(values):
        try:
            # pandas would take a number for nanoseconds, and guess a missing year or century.
            if isinstance(value, Real) or (isinstance(value, str) and not re.search(r"\d{4}", value)):
                raise ValueError("it has no four-digit year")
            stamps.append(pandas.Timestamp(value))
        except (ValueError, TypeError, OverflowError) as error:
            raise ValueError(f"cannot read {value!r} as a time: {error}. {ADVICE}") from None
    offsets = {stamp.utcoffset() for stamp in stamps}
    if None in offsets and len(offsets) > 1:
        naive = next(stamp for stamp in stamps if stamp.tzinfo is None)
        raise ValueError(f"some times have a time zone, and others, such as {naive}, have none. {ADVICE}")
    if len(offsets) == 1 or all(stamp.tzinfo == stamps[0].tzinfo for stamp in stamps):
        stamps = [stamp.tz_localize(None) for stamp in stamps]
    return np.array([stamp.asm8 for stamp in stamps], "datetime64[s]")


def _month_first(values: list[Any]) -> list[Any]:
    """Dates such as 19/10/1987, in the order that pandas reads. The whole column settles which order they have."""
    matches = [DAY_AND_MONTH.match(value) if isinstance(value, str) else None for value in values]
    found = [match for match in matches if match]
    day_first, month_first = (any(int(match[place]) > 12 for match in found) for place in (1, 3))
    if found and day_first == month_first:
        raise ValueError(f"cannot tell whether the day or the month comes first in {found[0].string!r}. {ADVICE}")
    order = r"\3/\1/" if day_first else r"\1/\3/"
    return [m.expand(order) + value[m.end() :] if m else value for value, m in zip(values, matches, strict=True)]
