"""Moving tokens between a state's topics, in place. Each edit keeps the totals true to the tables."""

import numpy as np

from .. import tuning
from .._core import kernel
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

    Returns the tokens that each topic gave up.
    """
    words, counts = np.ascontiguousarray(words, np.intp), np.ascontiguousarray(counts, np.float32)
    given_up = kernel.take_latest(state.engine.tables, words, counts, -1 if topic is None else topic)
    np.maximum(state.totals, 0, out=state.totals)
    state.note_edit()
    return given_up
