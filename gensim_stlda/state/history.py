"""A bounded record of the topics' past: their top words through the stream, and when each was reseeded."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from .._core import kernel

# These three give the saved history its shape, so they belong to the file format.
TOP_WORDS = 20
MAX_PERIODS = 32
FIRST_SPAN = 64


class Reseed(NamedTuple):
    """When the model had learned `document` documents, `topic` was emptied and given a theme split from `parent`."""

    topic: int
    document: int
    parent: int


@cache
def period_dtype(num_topics: int) -> np.dtype:
    """A period ends at document `stop`. Its `ids` are -1 where a topic has too few words."""
    top = (num_topics, TOP_WORDS)
    return np.dtype([("stop", "i8"), ("ids", "i4", top), ("counts", "f4", top), ("tokens", "f4", (num_topics,))])


@dataclass(frozen=True)
class History:
    """Consecutive periods from document `start`. When they are too many, neighbours merge and `span` doubles."""

    periods: tuple[np.ndarray, ...] = ()
    start: int = 0
    span: int = FIRST_SPAN

    @property
    def open_since(self) -> int:
        return int(self.periods[-1]["stop"]) if self.periods else self.start

    def closed(self, period: np.ndarray) -> Self:
        periods = (*self.periods, period)
        if len(periods) < MAX_PERIODS:
            return type(self)(periods, self.start, self.span)
        return type(self)(tuple(map(_merged, periods[::2], periods[1::2])), self.start, 2 * self.span)

    def expecting(self, documents: int) -> Self:
        """An empty history can start at the span that this many documents would lead to, and skip the merging."""
        span = self.span
        while not self.periods and span * MAX_PERIODS <= documents:
            span *= 2
        return type(self)(self.periods, self.start, span)

    def renumbered(self, new_ids: np.ndarray) -> Self:
        """`new_ids` has each old id's new one, or -1 for a dropped word, and ends with -1."""
        periods = tuple(period.copy() for period in self.periods)
        for period in periods:
            period["ids"] = new_ids[period["ids"]]
            period["counts"][period["ids"] < 0] = 0
        return type(self)(periods, self.start, self.span)

    def with_words(self, source: Self, old: np.ndarray, new: np.ndarray) -> Self:
        """Put back words that `renumbered` dropped from `source`, where their ids were `old`."""
        periods = list(self.periods)
        for number, whole in enumerate(source.periods):
            for old_id, new_id in zip(old, new, strict=True):
                if (places := whole["ids"] == old_id).any():
                    period = periods[number] = periods[number].copy()
                    period["ids"][places], period["counts"][places] = new_id, whole["counts"][places]
        return type(self)(tuple(periods), self.start, self.span)

    def erase(self, topic: int) -> None:
        """Erase this topic's words. Its tokens stay, as part of each period's total."""
        for period in self.periods:
            period["ids"][topic], period["counts"][topic] = -1, 0


def _merged(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.array((second["stop"], *kernel.merge_periods(first, second)), second.dtype)
