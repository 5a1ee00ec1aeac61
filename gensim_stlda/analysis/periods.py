"""A trace's documents, grouped by the calendar or into blocks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from .. import tuning
from ..limits import check_whole
from ..text.timestamps import parse_times

# For each period: NumPy's unit, how many of them it spans, and a shift that starts weeks on Monday.
CALENDAR = {
    "minute": ("m", 1, 0),
    "hour": ("h", 1, 0),
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
    "decade": ("Y", 10, 0),
}

By = str | int | None


@dataclass(eq=False)
class Periods:
    """The periods that hold a document, in order."""

    by: str | int
    numbers: np.ndarray  # Consecutive periods have consecutive numbers.
    of_document: np.ndarray  # An index into `numbers`, or -1 for a document that is empty or has no time.

    def __len__(self) -> int:
        return len(self.numbers)

    def start(self, numbers: Any) -> Any:
        """When the periods with these numbers begin: a time, or a position in the trace."""
        if isinstance(self.by, int):
            return numbers * self.by
        unit, span, shift = CALENDAR[self.by]
        return np.asarray(numbers * span - shift).astype(f"datetime64[{unit}]").astype("datetime64[s]")


def group(times: Any, by: By, has_words: np.ndarray) -> Periods:
    """With `by=None` it chooses periods that give a readable number of them."""
    documents = len(has_words)
    if times is None:
        if isinstance(by, str):
            raise ValueError(f"by={by!r} needs times, one for each document. Without them, by is a number of documents")
        if by is None:
            by = max(-(-documents // tuning.MOST_CHOSEN_PERIODS), tuning.FEWEST_DOCUMENTS_IN_A_PERIOD)
        by = check_whole("by", by, 1, 2**62)
        counted, numbers = has_words, np.flatnonzero(has_words) // by
    else:
        if by is not None and by not in CALENDAR:
            raise ValueError(f"with times, by must be one of {', '.join(map(repr, CALENDAR))}, not {by!r}")
        times = parse_times(times, documents)
        counted = has_words & ~np.isnat(times)
        by = str(by or _choose(times[counted]))
        numbers = _numbers(times[counted], by)
    of_document = np.full(documents, -1)
    numbers, of_document[counted] = np.unique(numbers, return_inverse=True)
    return Periods(by, numbers, of_document)


def members(groups: np.ndarray, size: int) -> sparse.csr_array:
    """A matrix that sums documents' rows by group, leaving out those of group -1."""
    documents = np.flatnonzero(groups >= 0)
    return sparse.csr_array((np.ones(len(documents), np.float32), (groups[documents], documents)), (size, len(groups)))


def _numbers(times: np.ndarray, by: str) -> np.ndarray:
    unit, span, shift = CALENDAR[by]
    return (times.astype(f"datetime64[{unit}]").astype(np.int64) + shift) // span


def _choose(times: np.ndarray) -> str:
    filled, distinct = len(times) // tuning.FEWEST_DOCUMENTS_IN_A_PERIOD, np.unique(times)
    most = np.clip(filled, tuning.FEWEST_CHOSEN_PERIODS, tuning.MOST_CHOSEN_PERIODS)
    sizes = {by: len(np.unique(_numbers(distinct, by))) for by in CALENDAR}
    finest = max((size for size in sizes.values() if size <= most), default=sizes["decade"])
    return next(by for by in reversed(CALENDAR) if sizes[by] >= tuning.LONGER_PERIOD_SHARE * finest)


def span_text(start: Any, stop: Any) -> str:
    """Two times or positions as text. Midnight is shown as its date alone."""
    return " to ".join(str(end).removesuffix(" 00:00:00") for end in (start, stop))
