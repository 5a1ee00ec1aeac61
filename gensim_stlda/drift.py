"""How topics' words change."""

from typing import NamedTuple

import numpy as np
from gensim import matutils

from ._core import kernel
from .compat.reads import LdaReads
from .state.history import TOP_WORDS, Reseed
from .state.settings import check_whole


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


class Drift(LdaReads):
    """Word drift, and the record of reseeded topics."""

    @property
    def reseeds(self) -> list[Reseed]:
        """Each time that a topic was emptied for a new theme, oldest first. Otherwise a topic keeps its number."""
        return list(self._state.reseeds)

    def word_drift(self, topic: int, topn: int = 10) -> WordDrift:
        """The words that a topic has used more, and less, in the last few hundred documents than in the long run."""
        with self._lock:
            state = self.state
            long_run = state.topics(self._checked_topics([topic]))[0]
            words, fades = state.recent_words()
            recent = np.bincount(words, state.recent[words, topic % self.num_topics] * fades, len(long_run))
            tokens = state.recent_tokens[topic]
        # A topic with few recent tokens has little to say, so its changes shrink towards none.
        changes = (recent - tokens * long_run) / (tokens + kernel.RECENT_PRIOR_TOKENS)
        rising, falling = (
            np.asarray(matutils.argsort(sign * changes, topn, reverse=True)).tolist() for sign in (1, -1)
        )
        return WordDrift(
            self._named([(i, float(changes[i])) for i in rising if changes[i] > 0]),
            self._named([(i, float(changes[i])) for i in falling if changes[i] < 0]),
        )

    def topic_history(self, topic: int, topn: int = 10) -> list[Period]:
        """A topic's top words through the stream, in up to 32 periods of about equal length, with up to 20 words each.

        The history of a reseeded topic starts at its reseeding.
        """
        topic, topn = check_whole("topic", topic, 0, self.num_topics - 1), check_whole("topn", topn, 0, TOP_WORDS)
        with self._lock:
            state = self.state
            born = max((event.document for event in state.reseeds if event.topic == topic), default=0)
            start, periods = state.history.start, []
            for period in (*state.history.periods, state.open_period()):
                stop, tokens = int(period["stop"]), float(period["tokens"][topic])
                if stop > max(start, born):
                    top = zip(period["ids"][topic].tolist(), period["counts"][topic].tolist(), strict=True)
                    words = self._named([(i, count / tokens) for i, count in top if count][:topn])
                    periods.append(Period(max(start, born), stop, tokens / (float(period["tokens"].sum()) or 1), words))
                start = stop
        return periods
