"""What `analyze` found, from which its frames and its page are both made."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import tuning
from ..stories.events import Event
from ..streaming import StreamingLdaModel
from ..text.columns import Frame
from ..text.tables import Table
from ..text.vectorizer import Vectorizer
from ..trace import Trace


@dataclass(eq=False, repr=False)
class Findings:
    """Everything about documents is in the order of the user's rows."""

    name: str | None
    table: Table
    texts: list[Any]
    times: np.ndarray | None
    model: StreamingLdaModel
    vectorizer: Vectorizer
    trace: Trace
    main_topics: np.ndarray  # -1 for a document with no words.
    events: list[Event]
    effects: Frame | None

    def __post_init__(self) -> None:
        """The model may go on learning, so what it says now is kept. Only the topics' names follow it."""
        self.words = self.model.topic_words(tuning.TOPIC_WORDS_SHOWN)
        self.title_candidates = self.model.topic_words(tuning.TITLE_CANDIDATES)
        self.stability, self.distances = self.model.stability, self.model.topic_distances()
        self._typical: dict[int, list[int]] = {}

    @cached_property
    def main_shares(self) -> np.ndarray:
        """The share of each document that its main topic takes."""
        return np.where(self.main_topics >= 0, self.trace.topics[np.arange(len(self.trace)), self.main_topics], np.nan)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many documents have each topic as their main one."""
        return np.bincount(self.main_topics + 1, minlength=len(self.trace.labels) + 1)[1:]

    @cached_property
    def shares(self) -> np.ndarray:
        """`sizes` as shares. Mean mixtures would hide a rare topic's course, as every short text has a bit of each."""
        return self.sizes / self.sizes.sum()

    @cached_property
    def largest_first(self) -> np.ndarray:
        return np.argsort(-self.shares, kind="stable")

    def typical(self, topic: int) -> list[int]:
        if topic not in self._typical:
            self._typical[topic] = self.trace.typical_documents(topic, tuning.TYPICAL_DOCUMENTS_SHOWN)
        return self._typical[topic]
