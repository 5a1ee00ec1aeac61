"""The second stage of the search: whether documents mix topics, and if so the topics under which they do.

A few chains of plain LDA start from the clusters. If their first pass predicts held-out words little better than the
clusters did, documents are about one thing each, and the clusters are the topics. Otherwise the chains go on until
their predictions settle, and their topics are averaged.
"""

import copy
from dataclasses import replace

import numpy as np
from scipy import sparse

from ... import tuning as engine_tuning
from ..._core.io.chunk import Chunk
from ...data.corpus import read_chunks
from ...data.vocabulary import Vocabulary
from ...state import State
from ...state.passes import Pass
from ...state.start import Start, install
from ..learning import learn
from . import tuning
from .crew import Crew
from .sample import Sample


def cluster_counts(counts: sparse.csr_array, labels: np.ndarray, size: int) -> np.ndarray:
    """The tokens of each word (rows) in each cluster."""
    by_entry = np.repeat(labels, np.diff(counts.indptr))
    return sparse.coo_array((counts.data, (counts.indices, by_entry)), (counts.shape[1], size)).toarray()


def refined(blank: State, sample: Sample, labels: np.ndarray, crew: Crew, must_mix: bool) -> np.ndarray | None:
    """The counts of words by topics, or None if documents do not mix topics. `blank` has the sample's words as rows."""
    size, held = blank.num_topics, min(tuning.PROBE_DOCUMENTS, len(sample) // 10)
    probe, rest = _Probe(sample.counts[:held], size), sample.counts[held:]
    counts, usage = cluster_counts(rest, labels[held:], size), np.bincount(labels, minlength=size)
    start = Start(np.arange(len(counts)), counts, usage, len(sample), rest.nnz / rest.shape[0], mixes=True)
    chains = crew.run(lambda _, random: _Chain(blank, start, rest, probe, random), range(tuning.CHAINS))

    def advance() -> np.ndarray:
        return np.mean(crew.run(_Chain.advance, chains), axis=0)

    before, after = chains[0].scores, advance()
    if not must_mix and probe.rules_out(after - before, tuning.MIXTURE_MIN_GAIN):
        return None
    for chain in chains:
        chain.add(sample.counts[:held])
    for _ in range(tuning.MIXTURE_MAX_PASSES - 1):
        before, after = after, advance()
        if probe.rules_out(after - before, tuning.MIXTURE_SETTLED_GAIN):
            break
    return np.mean(crew.run(_Chain.settle, chains), axis=0)


def _chunks(counts: sparse.csr_array, num_topics: int) -> list[Chunk]:
    return list(read_chunks(counts, None, Vocabulary(None), num_topics))


class _Probe:
    """Documents of which every other word is shown, and the rest are to be predicted."""

    def __init__(self, counts: sparse.csr_array, num_topics: int) -> None:
        hidden, shown = np.arange(counts.nnz) % 2 == 1, counts.copy()
        shown.data[hidden] = 0
        self.shown, self.size = _chunks(shown, num_topics), counts.shape[0]
        self.documents = np.repeat(np.arange(self.size), np.diff(counts.indptr))[hidden]
        self.words, self.columns = np.unique(counts.indices[hidden].astype(np.intp), return_inverse=True)

    def scores(self, state: State) -> np.ndarray:
        """Each document's log-likelihood."""
        if not len(self.words):
            return np.zeros(self.size)
        gammas = np.vstack([state.engine.infer(chunk, engine_tuning.INFERENCE_SWEEPS, 1)[0] for chunk in self.shown])
        gammas /= gammas.sum(axis=1, keepdims=True)
        by_word = np.ascontiguousarray(state.engine.topics.probabilities(self.words).T)
        terms = np.log(np.einsum("ik,ik->i", gammas[self.documents], by_word[self.columns]) + 1e-30)
        return np.bincount(self.documents, terms, self.size)

    def rules_out(self, gains: np.ndarray, per_word: float) -> bool:
        """Whether the documents' gains are below this many nats a word, by two standard errors."""
        return self.size > 1 and gains.sum() + 2 * gains.std() * self.size**0.5 < per_word * len(self.documents)


class _Chain:
    def __init__(
        self, blank: State, start: Start, counts: sparse.csr_array, probe: _Probe, random: np.random.Generator
    ) -> None:
        self.state, self.probe = copy.deepcopy(blank), probe
        self.state.settings = replace(blank.settings, seed=int(random.integers(2**63)), half_life=None)
        install(self.state, start)
        self.chunks, self.scores = _chunks(counts, blank.num_topics), probe.scores(self.state)

    def add(self, counts: sparse.csr_array) -> None:
        for chunk in _chunks(counts, self.state.num_topics):
            learn(self.state, chunk, Pass(first=True, last=False, in_order=False))
            self.chunks.append(chunk)

    def advance(self, random: np.random.Generator) -> np.ndarray:
        self._pass(False, random)
        return self.probe.scores(self.state)

    def settle(self, random: np.random.Generator) -> np.ndarray:
        self._pass(True, random)
        return self.state.counts().T

    def _pass(self, last: bool, random: np.random.Generator) -> None:
        for place in random.permutation(len(self.chunks)):
            self.chunks[place].shuffle(int(random.integers(2**63)))
            learn(self.state, self.chunks[place], Pass(first=False, last=last, in_order=False))
