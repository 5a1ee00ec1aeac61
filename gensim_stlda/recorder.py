"""Builds a `Trace` from what the engine reports, a chunk at a time."""

import numpy as np

from . import tuning
from ._core.io.chunk import Chunk
from .analysis.effects import prior_tokens
from .analysis.keywords import KeywordCollector
from .data.alignment import Alignment
from .state import State
from .state.history import Reseed
from .trace import SCORES, WHEN, Step, Trace, reseeds_since


def blank_outputs(documents: int, num_topics: int) -> tuple[np.ndarray, np.ndarray]:
    """For the engine to fill: mixtures, and rows of `Step`'s other fields followed by the tokens."""
    return np.zeros((documents, num_topics), np.float32), np.empty((documents, len(Step._fields)))


class Recorder:
    """Builds a `Trace` a chunk at a time. Its caller holds the model's lock, and adds chunks as they are reported."""

    def __init__(self, rows: Alignment[State], keyed: bool, learning: bool) -> None:
        self.rows, self.learning, self.documents = rows, learning, 0
        self._parts = [blank_outputs(0, rows.state.num_topics)]
        self._keys: list | None = [] if keyed else None
        self._keywords = KeywordCollector(rows.vocabulary)
        self._reseeds: list[Reseed] = []
        # Of the reseeds before the trace, only each topic's latest can matter.
        self._known_at_first = sorted({event.topic: event for event in rows.state.reseeds}.values(), key=WHEN)
        self._known = self._known_at_first[-1:]

    def add(self, chunk: Chunk, mixtures: np.ndarray, scores: np.ndarray) -> None:
        self._parts.append((mixtures, scores))
        state = self.rows.for_reading(chunk.numbering)
        seen = state.counts_of(np.minimum(chunk.arrays()[1], state.terms, dtype=np.intp))
        self._keywords.add(chunk, seen, state.numdocs)
        self._note_reseeds((scores[:, -1] > 0) & self.learning)
        self.documents += len(chunk)
        if self._keys is not None:
            self._keys += chunk.keys or ()

    def _note_reseeds(self, learned: np.ndarray) -> None:
        """Place the model's new reseeds among the latest documents. Its own count skips the empty ones."""
        if reseeds := reseeds_since(self.rows.state.reseeds, self._known):
            counts = self.rows.state.numdocs - learned.sum() + learned.cumsum() - learned
            self._reseeds += [
                event._replace(document=self.documents + int(counts.searchsorted(event.document))) for event in reseeds
            ]
            self._known = reseeds[-1:]

    def finish(self, labels: list[str], dtype: np.dtype) -> Trace:
        self._note_reseeds(np.zeros(0, bool))
        mixtures, scores = (np.concatenate(arrays) for arrays in zip(*self._parts, strict=True))
        return Trace(
            topics=mixtures.astype(dtype, copy=False),
            **dict(zip(SCORES, scores.T.copy(), strict=True)),
            keys=self._keys,
            labels=labels,
            reseeds=self._reseeds,
            keywords=self._keywords.finish(),
            _model_reseeds=(self._known_at_first, self._known),
            prior_tokens=prior_tokens(self.rows.state.alpha, _sampled_responsibilities(self.rows.state)),
        )


def _sampled_responsibilities(state: State) -> np.ndarray:
    """p(topic | word) for tokens that are spread evenly over all that the model has learned."""
    ends, size = np.r_[0, state.word_counts].cumsum(), tuning.INFORMATION_SAMPLE_TOKENS
    words = ends[1:].searchsorted((np.arange(size) + 0.5) * ends[-1] / size)
    return state.long_run[words, : state.num_topics]
