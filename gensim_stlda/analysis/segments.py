"""The runs of documents that belong together.

A broken link alone is weak evidence of a new story, since a speaker changes subject many times in one speech. So
broken links are only the candidates, and a cut is made where little dependency is left and the words change too.
"""

import math
from collections.abc import Hashable
from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .. import tuning
from .._core.algorithms.cohesion import best_starts
from .periods import members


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


class Links(NamedTuple):
    """For each document: the log Bayes factor of its link to the previous one, λ, and its length."""

    link: np.ndarray
    topic_dependency: np.ndarray
    tokens: np.ndarray


def find_segments(
    links: Links,
    mixtures: np.ndarray,
    keywords: sparse.csr_array,
    codes: np.ndarray,
    keys: list[Hashable],
    threshold: float | None,
    penalty: float,
) -> list[Segment]:
    """`keywords` is documents by words, and `codes` are the documents' indices into `keys`."""
    for name, value in ("threshold", 0 if threshold is None else threshold), ("penalty", penalty):
        if not isinstance(value, Real) or not math.isfinite(value):
            raise ValueError(f"{name} must be a finite number, not {value!r}")
    if not len(codes):
        return []
    order = np.argsort(codes, kind="stable")
    opens_key = np.diff(codes[order], prepend=-1) > 0
    link, has_words = links.link[order], links.tokens[order] > 0
    # A key's first document with words has nothing in the trace to break from.
    earlier = has_words.cumsum() - has_words
    can_break = has_words & (earlier > np.maximum.accumulate(earlier * opens_key))
    starts = np.flatnonzero(opens_key | can_break & (link <= 0 if threshold is None else link < threshold))
    if threshold is None:
        costs = penalty + _dependency_costs(links)[order[starts]]
        starts = starts[_cohesive(keywords, order, starts, np.where(opens_key[starts], -np.inf, costs))]
    by_segment = members(_groups(order, starts), len(starts))
    topics = (by_segment.multiply(links.tokens.astype(np.float32)) @ mixtures).argmax(axis=1).tolist()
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


def _dependency_costs(links: Links) -> np.ndarray:
    """What the link to the previous document adds to the price of a cut."""
    strengths = links.topic_dependency[links.link != 0]
    costs = tuning.SEGMENT_LINK_TOKENS * links.link / np.maximum(links.tokens, 1)
    if not len(strengths) or np.allclose(strengths, strengths[0]):
        return costs + links.link  # The user fixed λ, so it says nothing.
    log_strengths = np.log(links.topic_dependency + tuning.SEGMENT_DEPENDENCY_FLOOR)
    return costs + tuning.SEGMENT_PENALTY_PER_LOG_DEPENDENCY * log_strengths


def _cohesive(keywords: sparse.csr_array, order: np.ndarray, starts: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Which of the runs start a segment. A word counts once in a run, so only sharing between runs is rewarded."""
    runs = members(_groups(order, starts), len(starts)) @ keywords
    ends, words, total = runs.indptr.astype(np.int64), runs.indices.astype(np.int32), runs.nnz
    places, reach = np.repeat(ends[:-1], np.diff(ends)), tuning.SEGMENT_BACKGROUND_KEYWORDS
    occurrences = words * np.int64(total + 2 * reach) + places
    by_word = occurrences.argsort()
    occurrences, nearby = occurrences[by_word], np.empty(total)
    nearby[by_word] = occurrences.searchsorted(occurrences + reach) - occurrences.searchsorted(occurrences - reach)
    rarities = (np.minimum(places + reach, total) - np.maximum(places - reach, 0)) / nearby
    return best_starts(ends, words, rarities, costs, tuning.SEGMENT_BACKGROUND_WEIGHT * min(total + 1, 2 * reach))
