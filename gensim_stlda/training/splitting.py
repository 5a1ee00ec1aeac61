"""Divides a topic in two, by searching for two topics among its own tokens."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from .. import tuning
from .._core.io.chunk import Chunk
from ..analysis.responsibilities import topic_counts
from ..data.alignment import Alignment
from ..state import State, regrouping
from ..state.settings import Settings
from .search import Crew, Sample, search
from .search.mixtures import refined


def split_topic(rows: Alignment[State], topic: int, chunks: Iterable[Chunk], workers: int) -> State:
    """A new state. `topic` keeps the half with its seeds, or else the larger. Nothing else may be using `rows`."""
    state = rows.for_editing()
    if state.topic_tokens[topic] < 1:
        raise ValueError(f"topic {topic} has learned nothing yet, so it cannot be split")
    with Crew(np.random.default_rng([state.settings.seed, topic]), workers) as crew:
        counts = _own_tokens(rows, topic, chunks, crew)
        words = np.unique(counts.indices).astype(np.intp)
        found = _two_topics(Sample(counts[:, words], words, True), crew)
    if found is None:
        raise ValueError(f"this corpus has too few documents about topic {topic} to split it: {counts.shape[0]}")
    halves = np.zeros((state.terms, 2))
    halves[words] = found
    halves += tuning.SPLIT_PRIOR_TOKENS * halves.sum(axis=0) / halves.sum()
    halves /= halves.sum(axis=1, keepdims=True)
    tokens = state.word_counts * state.long_run[: state.terms, topic]
    seeds = [seed.id for seed in state.steering.seeds if seed.topic == topic and 0 <= seed.id < state.terms]
    held = tokens[seeds] @ halves[seeds]
    return regrouping.split(state, topic, halves[:, (held if held.any() else tokens @ halves).argmin()])


def _two_topics(sample: Sample, crew: Crew) -> np.ndarray | None:
    """The counts of the sample's words by two topics, or None if it is too small."""
    blank = State(Settings(2, "dirichlet", 0, 0, seed=int(crew.random.integers(2**63))), "auto", "auto", None)
    if (start := search(blank, sample, crew)) is None:
        return None
    if start.counts.sum(axis=0).min() >= tuning.SPLIT_LEAST_SHARE * start.counts.sum():
        return start.counts
    # The documents form one cluster, so it is their words that must be divided.
    return refined(blank, sample, crew.random.permutation(len(sample)) % 2, crew, must_mix=True)


def _own_tokens(rows: Alignment[State], topic: int, chunks: Iterable[Chunk], crew: Crew) -> sparse.csr_array:
    """Documents by words: the topic's expected tokens, in a random sample of the documents that use it."""
    state, numbering = rows.state, rows.numbering
    by_word = np.ascontiguousarray(state.topics()[:, : state.terms].T)
    sample, ranks = sparse.csr_array((0, state.terms), dtype=np.float32), np.zeros(0)
    for chunk in chunks:
        if chunk.numbering is not numbering:
            raise ValueError("the dictionary was pruned while split_topic read the corpus. Call it again")
        gammas = state.engine.infer(chunk, tuning.INFERENCE_SWEEPS, crew.workers)[0]
        users = np.flatnonzero(gammas[:, topic] - state.alpha[topic] >= 1)
        ends, ids, counts = chunk.arrays()
        whole = sparse.csr_array((counts, ids, ends), (len(chunk), max(chunk.num_terms, state.terms)))
        own = topic_counts([whole[users][:, : state.terms]], gammas[users], by_word.T, topic)
        own.data[own.data < tuning.SPLIT_LEAST_TOKENS] = 0
        own.eliminate_zeros()
        own = own[np.flatnonzero(np.diff(own.indptr))]
        sample, ranks = sparse.vstack([sample, own], "csr"), np.r_[ranks, crew.random.random(own.shape[0])]
        if sample.nnz > 2 * tuning.SPLIT_ENTRIES:
            sample, ranks = _lowest(sample, ranks)
    return _lowest(sample, ranks)[0].astype(np.float32)


def _lowest(sample: sparse.csr_array, ranks: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    order = ranks.argsort()
    order = order[: np.diff(sample.indptr)[order].cumsum().searchsorted(tuning.SPLIT_ENTRIES) + 1]
    return sample[order], ranks[order]
