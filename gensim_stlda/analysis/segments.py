"""The runs of documents that belong together.

A broken link alone is weak evidence of a new story, since a speaker changes subject many times in one speech. So
broken links are only the candidates, and a cut is made where little dependency is left and the words change too.
"""

import math
from collections.abc import Hashable
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._core.algorithms.cohesion import best_starts
from .periods import members

if TYPE_CHECKING:
    from ..trace import Trace

PENALTY = 14.0  # The nats that a cut must gain where λ is 1.
PER_LOG_DEPENDENCY = 6.0  # And how many more for each factor of e in λ.
LEAST_DEPENDENCY = 0.02
LINK_TOKENS = 40  # The link counts as if every document were this long, so that a heading or a greeting can cut.
REACH = 40_000  # Keywords on each side that make up the background, so that an era's words do not bind a segment.
PRIOR_SHARE = 0.2  # The background's weight against a segment's own words, as a share of its size.


class Segment(NamedTuple):
    """Consecutive documents of one key that belong together."""

    start: int
    """The first one's position in the trace."""
    stop: int
    """One past the last one's position."""
    key: Hashable
    topic: int
    """The topic with most of their tokens."""
    documents: np.ndarray
    """Their positions. With keys, other keys' documents may lie between them."""

    def __repr__(self) -> str:
        place = f"start={self.start}, stop={self.stop}, key={self.key!r}"
        return f"Segment({place}, topic={self.topic}, {len(self.documents):,} documents)"


def find_segments(trace: "Trace", threshold: float | None, penalty: float) -> list[Segment]:
    for name, value in ("threshold", 0 if threshold is None else threshold), ("penalty", penalty):
        if not isinstance(value, Real) or not math.isfinite(value):
            raise ValueError(f"{name} must be a finite number, not {value!r}")
    if not len(trace):
        return []
    codes, keys = trace.key_codes()
    order = np.argsort(codes, kind="stable")
    opens_key = np.diff(codes[order], prepend=-1) > 0
    link, has_words = trace.link[order], trace.tokens[order] > 0
    # A key's first document with words has nothing in the trace to break from.
    earlier = has_words.cumsum() - has_words
    can_break = has_words & (earlier > np.maximum.accumulate(earlier * opens_key))
    starts = np.flatnonzero(opens_key | can_break & (link <= 0 if threshold is None else link < threshold))
    if threshold is None:
        costs = penalty + _dependency_costs(trace)[order[starts]]
        starts = starts[_cohesive(trace, order, starts, np.where(opens_key[starts], -np.inf, costs))]
    by_segment = members(_groups(order, starts), len(starts))
    topics = (by_segment.multiply(trace.tokens.astype(np.float32)) @ trace.topics).argmax(axis=1).tolist()
    stops = np.r_[starts[1:], len(order)]
    segments = [
        Segment(int(order[start]), int(order[stop - 1]) + 1, keys[codes[order[start]]], topic, order[start:stop])
        for start, stop, topic in zip(starts.tolist(), stops.tolist(), topics, strict=True)
    ]
    return sorted(segments, key=lambda segment: segment.start)


def _groups(order: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each document's run, when the documents in this order are cut at `starts`."""
    groups = np.empty_like(order)
    groups[order] = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(order)))
    return groups


def _dependency_costs(trace: "Trace") -> np.ndarray:
    """What the link to the previous document adds to the price of a cut."""
    strengths = trace.topic_dependency[trace.link != 0]
    costs = LINK_TOKENS * trace.link / np.maximum(trace.tokens, 1)
    if not len(strengths) or np.allclose(strengths, strengths[0]):
        return costs + trace.link  # The user fixed λ, so it says nothing.
    return costs + PER_LOG_DEPENDENCY * np.log(trace.topic_dependency + LEAST_DEPENDENCY)


def _cohesive(trace: "Trace", order: np.ndarray, starts: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Which of the runs start a segment. A word counts once in a run, so only sharing between runs is rewarded."""
    runs = members(_groups(order, starts), len(starts)) @ trace.keywords.matrix()
    ends, words, total = runs.indptr.astype(np.int64), runs.indices.astype(np.int32), runs.nnz
    places = np.repeat(ends[:-1], np.diff(ends))
    occurrences = words * np.int64(total + 2 * REACH) + places
    by_word = occurrences.argsort()
    occurrences, nearby = occurrences[by_word], np.empty(total)
    nearby[by_word] = occurrences.searchsorted(occurrences + REACH) - occurrences.searchsorted(occurrences - REACH)
    rarities = (np.minimum(places + REACH, total) - np.maximum(places - REACH, 0)) / nearby
    return best_starts(ends, words, rarities, costs, PRIOR_SHARE * min(total + 1, 2 * REACH))
