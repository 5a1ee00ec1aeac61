"""Timestamps, as people have them.

A column is read as a whole, since one row cannot show whether 03/01/2021 is in January or in March.
"""

import re
import warnings
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from ..extras import require

ADVICE = (
    "State the format, such as '%d/%m/%Y', 's' for Unix seconds or 'excel' for a spreadsheet's day numbers: give "
    "time_format (--time-format) with a file or a table, or pass pandas.to_datetime(times, format=...) as the times"
)
EPOCH_UNITS = {"s": 1e8, "ms": 1e11, "us": 1e14, "ns": 1e17}  # Each from 1973 on.
# With the earliest year of each. Before 1900, ten or twelve digits are far more likely Unix time.
DIGIT_FORMATS = {"%Y": 1000, "%Y%m%d": 1000, "%Y%m%d%H": 1900, "%Y%m%d%H%M": 1900, "%Y%m%d%H%M%S": 1000}
# pandas does not guess these: a month, and Twitter's at some hours.
OTHER_FORMATS = ["%m/%Y", "%a %b %d %H:%M:%S %z %Y"]
# The names that mail dates may have for an offset (RFC 5322), and pandas does not know.
MAIL_ZONES = {"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
GUESSED_ROWS = 12
MISSING = {"", "NaT", "nan", "NaN"}


def parse_times(times: Any, documents: int, time_format: str | None = None) -> np.ndarray:
    """One `datetime64[s]` for each document, NaT where it is missing.

    Times with one zone or offset keep their local clock. Times with several become UTC.

    :param time_format: A format of `pandas.to_datetime`, a unit of Unix time (`"s"`, `"ms"`, `"us"` or `"ns"`), or
        `"excel"` for a spreadsheet's day numbers.
    """
    pandas = _pandas()
    if isinstance(times, str | bytes) or not isinstance(times, Iterable):
        raise TypeError(f"times takes one timestamp for each document, not {times!r}. A period goes in by=")
    if hasattr(times, "to_pandas"):
        times = times.to_pandas()
    column = pandas.Series(times) if hasattr(times, "dtype") else pandas.Series(list(times), dtype=object)
    if len(column) != documents:
        raise ValueError(f"there are {len(column):,} times for {documents:,} documents. Give one each, or None")
    if isinstance(column.dtype, pandas.PeriodDtype):
        column = column.dt.start_time
    if column.dtype.kind == "M" and not isinstance(column.dtype, pandas.ArrowDtype):
        return _local_clock(column)
    codes, distinct = pandas.factorize(column)
    values = np.fromiter((value.strip() if isinstance(value, str) else value for value in distinct.tolist()), object)
    given = np.array([value not in MISSING for value in values], bool)
    parsed = np.full(len(values) + 1, "NaT", "datetime64[s]")  # A missing time's code is -1.
    if given.any():
        parsed[:-1][given] = _parse(values[given], time_format)
    return parsed[codes]


def _pandas() -> Any:
    return require("pandas", "Reading times")


def _parse(values: np.ndarray, time_format: str | None) -> np.ndarray:
    if not any(isinstance(value, str | Real) for value in values):
        return _one_by_one(values)
    numbers = _as_numbers(values)
    if time_format in (*EPOCH_UNITS, "excel"):
        if numbers is None or not np.abs(numbers).max() < 2**63:
            raise ValueError(f"time_format={time_format!r} is for numbers, and some of the times are not")
        if time_format == "excel":
            return np.datetime64("1899-12-30") + np.round(numbers * 86_400.0).astype("timedelta64[s]")
        return _unix_times(numbers, time_format)
    if time_format is not None:
        texts = [f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value) for value in values]
        try:
            return _read(texts, time_format)
        except ValueError as error:
            cause = str(error).partition(" You might want")[0]
            raise ValueError(f"cannot read the times with the format {time_format!r}: {cause}") from None
    if numbers is not None:
        if readings := _number_readings(numbers):
            return _only_reading(readings, values)
        low, high = numbers.min(), numbers.max()
        raise ValueError(f"times from {low} to {high} are not years, dates or Unix time in one unit. {ADVICE}")
    # pandas reads these two words under any format.
    if all(isinstance(value, str) and value not in ("now", "today") for value in values):
        texts = list(map(_with_plain_offset, values))
        if readings := _readings(texts, ["ISO8601"]) or _readings(texts, _likely_formats(texts)):
            return _only_reading(readings, values)
    return _one_by_one(values)


def _only_reading(readings: dict[str, np.ndarray], values: np.ndarray) -> np.ndarray:
    (name, times), *others = readings.items()
    for other_name, other in others:
        if (times != other).any():
            row = (times != other).argmax()
            raise ValueError(
                f"the times can be read in two ways: {values[row]!r} is {times[row]} as {name!r}, and {other[row]} as "
                f"{other_name!r}. {ADVICE}"
            )
    return times


# Numbers


def _as_numbers(values: np.ndarray) -> np.ndarray | None:
    try:
        numbers = _pandas().to_numeric(values)
    except (ValueError, TypeError):
        return None
    return numbers if numbers.dtype.kind in "iuf" else None


def _number_readings(numbers: np.ndarray) -> dict[str, np.ndarray]:
    """As years, as dates such as 19871019, and as Unix time."""
    readings: dict[str, np.ndarray] = {}
    for digits, first_year in DIGIT_FORMATS.items():
        year = 10 ** (len(digits) - 2)  # Each field after the year is two characters, in a format as in a number.
        if first_year * year <= numbers.min() and numbers.max() < 3000 * year and not (numbers % 1).any():
            whole = numbers.astype(np.int64)
            if year == 1:
                return {digits: (whole - 1970).astype("datetime64[Y]")}
            readings |= _readings(whole.astype(str).tolist(), [digits])
    sizes = np.abs(numbers)
    for unit, least in EPOCH_UNITS.items():
        # Small numbers among seconds are dates near 1970. Among a finer unit they are more likely seconds.
        if least <= (np.median(sizes) if unit == "s" else sizes.min()) and sizes.max() < 90 * least:
            readings[unit] = _unix_times(numbers, unit)
    return readings


def _unix_times(numbers: np.ndarray, unit: str) -> np.ndarray:
    return (numbers // 1).astype(np.int64).astype(f"datetime64[{unit}]").astype("datetime64[s]")


# Text in one format


def _with_plain_offset(text: str) -> str:
    """pandas reverses the sign of UTC+09:00, as POSIX does, and knows no EST."""
    if offset := MAIL_ZONES.get(text[-3:]):
        return f"{text[:-3]}{offset:+03}00" if text[-4:-3] == " " else text
    return re.sub(r"(UTC|GMT) ?(?=[+-]\d)", "", text) if "UTC" in text or "GMT" in text else text


def _likely_formats(texts: list[str]) -> list[str]:
    """What pandas makes of some of the rows, with the day first and with the month first."""
    guess, formats = _pandas().tseries.api.guess_datetime_format, OTHER_FORMATS.copy()
    with warnings.catch_warnings(action="ignore"):
        for text in texts[:: -(-len(texts) // GUESSED_ROWS)]:
            # It guesses well only where the hour is written as on a 24-hour clock.
            half = "PM" if re.search(r"(?<![\d:])12:", text) else "AM"
            sample, twelve_hours = re.subn(r"(?i)(?<![a-z])[ap]m\b", half, text)
            for day_first in False, True:
                found = guess(sample, dayfirst=day_first) or ""
                formats.append(found.replace("%H", "%I").replace(half, "%p") if twelve_hours else found)
    return [found for found in dict.fromkeys(formats) if _is_customary(found)]


def _is_customary(time_format: str) -> bool:
    """A guess may put the day between the year and the month, or swap two fields that are equal in its row."""
    clock_is_whole = "%M" not in time_format or re.search("%[HI].?%M", time_format)
    return bool("%Y" in time_format and clock_is_whole and not re.search("%Y.*%d.*%m", time_format))


def _readings(texts: list[str], formats: list[str]) -> dict[str, np.ndarray]:
    """The times under each of the formats that fits every row."""
    readings = {}
    for time_format in formats:
        try:
            readings[time_format] = _read(texts, time_format)
        except ValueError:
            continue
    return readings


def _read(texts: list[str], time_format: str) -> np.ndarray:
    pandas = _pandas()
    try:
        with warnings.catch_warnings(action="error", category=FutureWarning):  # pandas 2 only warns of mixed offsets.
            times = pandas.to_datetime(texts, format=time_format)
    except (ValueError, FutureWarning):
        times = pandas.to_datetime(texts, format=time_format, utc=True)
    if time_format == "ISO8601" and times.tz is not None:
        # Its zone is optional, so look at a row of each length: pandas would lend a zone to those that have none.
        _check_zones([pandas.Timestamp(text) for text in {len(text): text for text in texts}.values()])
    return _local_clock(times)


def _local_clock(times: Any) -> np.ndarray:
    return _pandas().DatetimeIndex(times).tz_localize(None).to_numpy("datetime64[s]")


# Values that need no format


def _one_by_one(values: np.ndarray) -> np.ndarray:
    """Date objects, and text that has only one reading however it is laid out, as mail dates do."""
    timestamp, stamps = _pandas().Timestamp, []
    with warnings.catch_warnings(action="error"):  # pandas 2 only warns that it drops an unknown zone.
        for value in values:
            try:
                stamp = timestamp(_with_plain_offset(value) if isinstance(value, str) else value)
            except (ValueError, TypeError, OverflowError, Warning):
                stamp = None
            if stamp is None or isinstance(value, Real) or (isinstance(value, str) and not _spells_out(value, stamp)):
                raise ValueError(
                    f"no one format with a four-digit year fits the times{_misfit(values, value)}. {ADVICE}"
                )
            stamps.append(stamp)
    _check_zones(stamps)
    # One zone has two offsets where it has summer time.
    if len({stamp.utcoffset() for stamp in stamps}) == 1 or len({str(stamp.tzinfo) for stamp in stamps}) == 1:
        stamps = [stamp.tz_localize(None) for stamp in stamps]
    return np.array([stamp.asm8 for stamp in stamps], "datetime64[s]")


def _spells_out(text: str, stamp: Any) -> bool:
    """Whether the text begins with its year, or has its year in full and its month by name."""
    year = str(stamp.year)
    return text.startswith(year) or (year in text and stamp.month_name()[:3].lower() in text.lower())


def _misfit(values: np.ndarray, refused: Any) -> str:
    """Words that show the user the first row to break the format that most rows have."""
    texts = list(map(str, values))
    with warnings.catch_warnings(action="ignore"):
        misses = [
            _pandas().to_datetime(texts, format=f, errors="coerce", utc=True).isna() for f in _likely_formats(texts)
        ]
    fewest = min(misses, key=np.sum)
    if fewest.all() or not fewest.any():
        return f", such as {refused!r}"
    return f": {values[fewest.argmax()]!r} is not like {values[fewest.argmin()]!r}"


def _check_zones(stamps: list[Any]) -> None:
    naive = [stamp for stamp in stamps if stamp.tzinfo is None]
    if 0 < len(naive) < len(stamps):
        raise ValueError(
            f"some times have a time zone, and others, such as {naive[0]}, have none. Give all one, or none"
        )
