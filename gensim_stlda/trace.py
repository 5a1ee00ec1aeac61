"""What a model reports about each document."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Step(NamedTuple):
    """One document's report, from `observe`. An empty document gets the forecast, and zeros for its scores."""

    topics: np.ndarray
    """The mixture, an array of length K."""
    topic_dependency: float
    """The inferred λ: the pull of the previous document's mixture."""
    word_dependency: float
    """The inferred weight of recent word use, from 0 to 1."""
    link: float
    """The log Bayes factor for "continues the previous document". Above 0 is evidence for."""
    surprise: float
    """The negative log-likelihood per token, before the document was learned."""
    new_words: float
    """The share of its tokens that the model had never seen."""


@dataclass(eq=False)
class Trace:
    """The fields of :class:`Step` as arrays, with one row for each document."""

    topics: np.ndarray
    topic_dependency: np.ndarray
    word_dependency: np.ndarray
    link: np.ndarray
    surprise: np.ndarray
    new_words: np.ndarray
    tokens: np.ndarray
    keys: list | None

    def __len__(self) -> int:
        return len(self.topics)
