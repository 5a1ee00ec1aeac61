"""The search behind `passes="auto"`: the topics from which a new model's passes start.

It works on a sample of bounded size, and its effort follows from that sample alone.
"""

import numpy as np

from ... import tuning
from ...state import State
from ...state.start import Start
from .choice import Agreements
from .clustering import Documents, consensus, recurrence
from .crew import Crew
from .mixtures import cluster_counts, refined
from .sample import Sample
from .seeding import Seeded

__all__ = ["Agreements", "Crew", "Sample", "search"]


def search(state: State, sample: Sample, crew: Crew) -> Start | None:
    """Topics for a state that has learned nothing, or None if there are too few documents to cluster."""
    size = state.num_topics
    if len(sample) < tuning.SEARCH_DOCUMENTS_PER_TOPIC * size:
        return None
    blank = state.renumbered(sample.words)
    seeded = Seeded(blank, sample)
    # A topic whose seed words have not occurred yet stays empty for them.
    topics = np.setdiff1d(np.arange(size), np.setdiff1d(blank.steering.seeded_topics, seeded.anchors))
    if not (clusters := len(topics)):
        return None
    documents = Documents(sample.counts, clusters, crew.random)
    labels, runs = consensus(documents, clusters, crew)
    if (is_anchor := seeded.anchors >= 0).any():
        starts = seeded.starts(documents.of_sample(labels))
        starts = np.where(starts < 0, -1, topics.searchsorted(starts))
        labels = documents.steer(clusters, labels, starts, is_anchor, crew.random)
    stability = np.bincount(topics, recurrence(labels, runs, clusters), size)
    # A document that shares no word with another has no cluster, and may go anywhere.
    labels = topics[documents.of_sample(np.where(labels < 0, crew.random.integers(clusters, size=len(labels)), labels))]
    mixed = refined(blank, sample, labels, crew, must_mix=bool(blank.seeds.any()))
    counts = cluster_counts(sample.counts, labels, size) if mixed is None else mixed
    usage = np.bincount(labels, minlength=size) if mixed is None else counts.sum(axis=0)
    return Start(
        sample.words, counts, usage, len(sample), sample.counts.nnz / len(sample), mixed is not None, stability
    )
