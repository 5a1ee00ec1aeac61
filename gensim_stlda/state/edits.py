"""Moving tokens between a state's topics, in place. Each edit keeps the totals true to the tables."""

import numpy as np

from .. import tuning
from .._core import kernel
from .arrays import LONG_RUN, RECENT
from .learned import State


def distances(state: State, topics: np.ndarray) -> np.ndarray:
    """The squared Hellinger distance, from 0 to 1, between each of these topics (rows) and every topic.

    It is estimated on the commonest words.
    """
    counts, tokens = state.word_counts, state.topic_tokens + tuning.EMPTY_TOPIC_TOKENS
    common = np.argpartition(-counts, min(tuning.COMPARED_WORDS, len(counts)) - 1)[: tuning.COMPARED_WORDS]
    overlaps, covered = kernel.overlaps(state.engine.tables, common, topics)
    # A topic that lies mostly in rarer words must not look like another for the few common ones that they share.
    norms = np.sqrt(np.maximum(covered, tokens / 2, dtype=np.float32))
    overlaps /= norms
    overlaps /= norms[topics, None]
    return np.maximum(1 - overlaps, 0)


def merge_topics(state: State, kept: int, emptied: int) -> None:
    """Give `kept` all of the other topic's tokens, usage and seeds."""
    for table, rows in (
        (state.long_run, state.long_run[: state.terms, emptied].nonzero()[0]),
        (state.recent, state.active_words()),
        (state.seeds, slice(None)),
        (state.totals, slice(None)),
    ):
        table[rows, kept] += table[rows, emptied]
        table[rows, emptied] = 0
    state.history.erase(emptied)
    state.note_edit()


def take_latest(state: State, words: np.ndarray, counts: np.ndarray, topic: int | None) -> np.ndarray:
    """Undo the learning of these words' latest `counts` occurrences, and give them to `topic`, or with None drop them.

    They are taken to have gone where the recent table says. Returns the tokens that each topic gave up.
    """
    stats, clock = state.words[words], state.clock[0]
    old_long_run, old_recent = state.long_run[words], state.recent[words]
    fades = kernel.fades(state.numdocs, stats["stamp"])
    went = _normalised(old_recent * _column(fades), old_long_run)
    # A row is a weighted mean, in which these occurrences have the weight `latest`.
    latest = _part(counts * clock["weight_unit"], stats["weight"])
    long_run = _normalised(np.maximum(old_long_run - _column(latest) * went, 0), old_long_run)
    recent = np.maximum(old_recent - went * _column(counts / np.maximum(fades, 1e-20)), 0)
    share, count = _part(counts * clock["count_unit"], stats["count"]), stats["count"]
    if topic is None:
        count = count * (1 - share)
        state.words["count"][words], state.words["weight"][words] = count, stats["weight"] * (1 - latest)
    else:
        long_run *= _column(1 - share)
        long_run[:, topic] += share
        recent[:, topic] += (old_recent - recent).sum(axis=1)
    state.long_run[words], state.recent[words] = long_run, recent
    state.totals[LONG_RUN] += count @ long_run - stats["count"] @ old_long_run
    state.totals[RECENT] += fades @ (recent - old_recent)
    np.maximum(state.totals, 0, out=state.totals)
    state.note_edit()
    return (counts @ went)[: state.num_topics]


def _part(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.maximum(whole, part)


def _column(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32)[:, None]


def _normalised(rows: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """Scale rows to sum to 1, in place. One that is all but empty follows `fallback`."""
    rows += 1e-4 * fallback
    rows *= 1 / np.maximum(rows.sum(axis=1, keepdims=True), 1e-30)
    return rows
