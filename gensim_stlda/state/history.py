"""A bounded record of each topic's top words through the stream."""

from dataclasses import dataclass
from typing import Self

import numpy as np

TOP_WORDS = 20
MAX_PERIODS = 32
FIRST_SPAN = 64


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

    def without(self, topic: int) -> Self:
        """The history with this topic's words erased. Its tokens stay, as part of each period's total."""
        periods = tuple(period.copy() for period in self.periods)
        for period in periods:
            period["ids"][topic], period["counts"][topic] = -1, 0
        return type(self)(periods, self.start, self.span)


def _merged(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    ids, counts = (np.hstack([first[name], second[name]]) for name in ("ids", "counts"))
    topics = np.arange(len(ids))[:, None]
    order = ids.argsort(kind="stable")
    ids, counts = ids[topics, order], counts[topics, order]
    twice = ids[:, 1:] == ids[:, :-1]
    counts[:, :-1] += counts[:, 1:] * twice
    counts[:, 1:][twice], ids[:, 1:][twice] = 0, -1
    best = (-counts).argsort(kind="stable")[:, :TOP_WORDS]
    period = second.copy()
    period["ids"], period["counts"] = ids[topics, best], counts[topics, best]
    period["tokens"] += first["tokens"]
    return period
