"""How topics' words change."""

from typing import NamedTuple

import numpy as np
from gensim import matutils

from . import tuning
from .data.vocabulary import Vocabulary
from .limits import check_whole
from .state import State
from .state.history import TOP_WORDS


class WordDrift(NamedTuple):
    """A topic's (word, change in probability) pairs: recent use against the long run, the largest changes first."""

    rising: list[tuple[str, float]]
    falling: list[tuple[str, float]]


class Period(NamedTuple):
    """A topic over documents `start` to `stop`, counted as `model.num_updates` counts them."""

    start: int
    stop: int
    share: float
    """The topic's share of the period's tokens."""
    words: list[tuple[str, float]]
    """Its top words, each with its share of the topic's tokens in the period."""


def word_drift(state: State, vocabulary: Vocabulary, topic: int, topn: int) -> WordDrift:
    long_run = state.topics([topic])[0]
    words, fades = state.recent_words()
    recent = np.bincount(words, state.recent[words, topic % state.num_topics] * fades, len(long_run))
    tokens = state.recent_tokens[topic]
    # A topic with few recent tokens has little to say, so its changes shrink towards none.
    changes = (recent - tokens * long_run) / (tokens + tuning.RECENT_PRIOR_TOKENS)
    rising, falling = (np.asarray(matutils.argsort(sign * changes, topn, reverse=True)).tolist() for sign in (1, -1))
    return WordDrift(
        vocabulary.named([(i, float(changes[i])) for i in rising if changes[i] > 0]),
        vocabulary.named([(i, float(changes[i])) for i in falling if changes[i] < 0]),
    )


def topic_history(state: State, vocabulary: Vocabulary, topic: int, topn: int) -> list[Period]:
    topic, topn = check_whole("topic", topic, 0, state.num_topics - 1), check_whole("topn", topn, 0, TOP_WORDS)
    born = max((event.document for event in state.reseeds if event.topic == topic), default=0)
    start, periods = state.history.start, []
    for period in (*state.history.periods, state.open_period()):
        stop, tokens = int(period["stop"]), float(period["tokens"][topic])
        if stop > max(start, born):
            top = zip(period["ids"][topic].tolist(), period["counts"][topic].tolist(), strict=True)
            words = vocabulary.named([(i, count / tokens) for i, count in top if count][:topn])
            periods.append(Period(max(start, born), stop, tokens / (float(period["tokens"].sum()) or 1), words))
        start = stop
    return periods
