"""Topics that a search has found, and how a blank state takes them on."""

from dataclasses import dataclass

import numpy as np

from .. import tuning
from .learned import State

HELD = 2.0**40  # A weight at which the engine takes its smallest steps.


@dataclass(eq=False)
class Start:
    """Topics over a sample of documents."""

    words: np.ndarray  # The ids of the sample's words, in rising order.
    counts: np.ndarray  # Those words by topics.
    usage: np.ndarray  # In proportion to the documents that use each topic.
    documents: int
    mean_size: float  # Word types in a document.
    mixes: bool = True  # False if each document is about one thing.
    stability: np.ndarray | None = None

    def responsibilities(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        counts = self.counts[rows]
        return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-30)


def install(state: State, start: Start, corpus_documents: int | None = None) -> None:
    """Give a blank state these topics.

    With `corpus_documents`, the words get only their responsibilities, and a first pass over the corpus counts them.
    """
    terms, occurrences = max(state.terms, int(start.words[-1]) + 1), start.counts.sum(axis=1, dtype=float)
    documents = corpus_documents or start.documents
    state.grow(terms)
    state.long_run[start.words, : state.num_topics] = start.responsibilities()
    state.words["count"][start.words] = 0 if corpus_documents else occurrences
    state.words["weight"][start.words] = occurrences
    state.clock["mean_size"], state.stability = start.mean_size, start.stability
    set_age(state, documents)
    state.usage[:] = start.usage * (min(start.documents, tuning.MAX_ALPHA_INTERVAL) / start.usage.sum())
    if state.learns_alpha:
        state.set_alpha("auto")
    state.recount(terms)


def set_age(state: State, documents: int) -> None:
    """Take the steps of a model that has learned this many documents. Its topics are settled, however few those are."""
    state.clock["counted"] = max(documents, 1)
    state.clock["visits"] = max(
        state.clock["visits"][0], documents, tuning.SETTLED_DOCUMENTS_PER_TOPIC * state.num_topics
    )


@dataclass(eq=False)
class Hold:
    """Words whose responsibilities are to come out of the passes as they went in."""

    words: np.ndarray
    responsibilities: np.ndarray

    def begin(self, state: State) -> None:
        state.words["weight"][self.words] = HELD * state.clock["weight_unit"][0]

    def end(self, state: State) -> None:
        """Undo the small steps that the words took, and let their past weigh as much as their occurrences."""
        state.long_run[self.words, : state.num_topics] = self.responsibilities
        state.words["weight"][self.words] = state.counts_of(self.words) * state.clock["weight_unit"][0]
        state.recount(state.terms)
