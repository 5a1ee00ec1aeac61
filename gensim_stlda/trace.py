"""What a model reports about each document."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ._core.chunk import Chunk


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


def blank_outputs(documents: int, num_topics: int) -> tuple[np.ndarray, np.ndarray]:
    """For the engine to fill: mixtures, and rows of `Step`'s other fields followed by the tokens."""
    return np.zeros((documents, num_topics), np.float32), np.empty((documents, len(Step._fields)))


class Recorder:
    """Builds a `Trace` a chunk at a time."""

    def __init__(self, model: Any, keyed: bool, learning: bool) -> None:
        self.model, self.documents = model, 0
        self._parts = [blank_outputs(0, model.num_topics)]
        self._keys: list | None = [] if keyed else None

    def add(self, chunk: Chunk, mixtures: np.ndarray, scores: np.ndarray) -> None:
        self._parts.append((mixtures, scores))
        self.documents += len(chunk)
        if self._keys is not None:
            self._keys += chunk.keys or ()

    def finish(self) -> Trace:
        mixtures, scores = (np.concatenate(arrays) for arrays in zip(*self._parts, strict=True))
        return Trace(mixtures.astype(self.model.dtype, copy=False), *scores.T.copy(), self._keys)
