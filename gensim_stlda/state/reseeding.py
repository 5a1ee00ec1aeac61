"""Gives a theme that arrives late a topic of its own.

A new theme first lands in whichever topic suits it best, whose recent share then surges. If the words of that
surge are unlike the topic's own, they are split off, and take the place of the least used topic.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from .learned import Learned

MIN_SURGE = 0.015  # Of the recent tokens, beyond the topic's long-run share.
MAX_LIKENESS = 0.6  # The cosine between the surge's words and the topic's earlier ones.
PAYOFF = 5  # The surge must be this many times the share of the topic that it displaces.
PAST_TO_RECENT = 1.5  # The long-run table holds the part of the theme that the recent one has already forgotten.
WARM_UP = 1000  # Documents, before which the recent past is most of the past.


class Reseed(NamedTuple):
    """When the model had learned `document` documents, `topic` was emptied and given a theme split from `parent`."""

    topic: int
    document: int
    parent: int


class Split(NamedTuple):
    topic: int
    parent: int
    words: np.ndarray
    fades: np.ndarray
    excess: np.ndarray  # Each word's recent count in the parent, beyond what the long run expects.


def find_split(state: "Learned") -> Split | None:
    """The split that is called for now, if any."""
    recent, long_run, bars = state.recent_tokens, state.topic_tokens, state.surge_bars
    if state.numdocs < WARM_UP or not recent.any() or not long_run.any():
        return None
    window = recent.sum() / long_run.sum()
    recent, long_run = recent / recent.sum(), long_run / long_run.sum()
    surges, values = recent - long_run, np.maximum(recent, long_run)
    topic = int(values.argmin())
    surges[surges < np.maximum(np.maximum(long_run, bars), max(MIN_SURGE, PAYOFF * values[topic]))] = 0
    parent = int(surges.argmax())
    if not surges[parent]:
        return None

    words, fades = state.recent_words()
    counts = state.long_run[words, parent] * state.counts_of(words)
    excess = np.maximum(state.recent[words, parent] * fades - window * counts, 0)
    earlier = np.maximum(counts - PAST_TO_RECENT * excess, 0)
    if excess @ earlier < MAX_LIKENESS * np.linalg.norm(excess) * np.linalg.norm(earlier):
        return Split(topic, parent, words, fades, excess)
    # More of the same theme. Looking again is worth it only if the surge grows.
    bars[parent] = 1.5 * surges[parent]
    return None


def apply_split(state: "Learned", split: Split) -> None:
    """Change the tables. The caller recounts their totals."""
    topic, parent, words, fades, excess = split
    shares, counts = state.long_run[: state.terms, : state.num_topics], state.word_counts
    # The displaced topic's words go to their other topics, or failing that to the one most like it.
    held = np.flatnonzero(shares[:, topic] > 1e-3)
    overlap = (counts[held] * shares[held, topic]) @ shares[held] / (state.topic_tokens + 1)
    overlap[topic] = -1
    rows = shares[held]
    rows[:, overlap.argmax()] += 0.01 * rows[:, topic]
    rows[:, topic] = 0
    shares[held] = rows / rows.sum(axis=1, keepdims=True)
    shares[:, topic] = 0

    moved = np.minimum(PAST_TO_RECENT * excess / np.maximum(counts[words], 1e-30), shares[words, parent])
    shares[words, topic] = moved
    shares[words, parent] -= moved.astype(np.float32)
    moved = np.minimum(excess / fades, state.recent[words, parent]).astype(np.float32)
    state.recent[words, topic] = moved
    state.recent[words, parent] -= moved
