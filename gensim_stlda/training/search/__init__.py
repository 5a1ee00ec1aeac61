"""The search behind `passes="auto"`: the topics from which a new model's passes start.

It works on a sample of bounded size, and its effort follows from that sample alone.
"""

import numpy as np

from ...state import State
from ...state.start import Start
from . import tuning
from .choice import Agreements
from .clustering import Documents, consensus, recurrence
from .crew import Crew
from .mixtures import cluster_counts, refined
from .sample import Sample

__all__ = ["Agreements", "Crew", "Sample", "search"]


def search(state: State, sample: Sample, crew: Crew) -> Start | None:
    """Topics for a state that has learned nothing, or None if there are too few documents to cluster."""
    size = state.num_topics
    if len(sample) < tuning.SEARCH_DOCUMENTS_PER_TOPIC * size:
        return None
    documents, blank = Documents(sample.counts, size, crew.random), state.renumbered(sample.words)
    labels, runs = consensus(documents, size, crew)
    anchors = _anchors(blank, sample)
    if seeded := bool((anchors >= 0).any()):
        labels = documents.steer(size, labels, anchors, crew.random)
    stability = recurrence(labels, runs, size)
    # A document that shares no word with another has no cluster, and may go anywhere.
    labels = documents.of_sample(np.where(labels < 0, crew.random.integers(size, size=len(labels)), labels))
    mixed = refined(blank, sample, labels, crew, seeded)
    counts = cluster_counts(sample.counts, labels, size) if mixed is None else mixed
    usage = np.bincount(labels, minlength=size) if mixed is None else counts.sum(axis=0)
    return Start(
        sample.words, counts, usage, len(sample), sample.counts.nnz / len(sample), mixed is not None, stability
    )


def _anchors(blank: State, sample: Sample) -> np.ndarray:
    """The seeded topic of each document that is richest in its seeds, and -1 for the rest."""
    anchors, seeds = np.full(len(sample), -1), blank.seeds[:, : blank.num_topics]
    topics = np.flatnonzero(seeds.any(axis=0))
    if not len(topics):
        return anchors
    density = sample.counts[:, : len(seeds)] @ (seeds[:, topics] / seeds[:, topics].max(axis=0))
    density /= np.sqrt(sample.counts.sum(axis=1))[:, None]
    best = density.argmax(axis=1)
    for column, topic in enumerate(topics):
        own = np.where(best == column, density[:, column], 0)
        if own.any():
            anchors[own >= np.median(own[own > 0])] = topic
    return anchors
