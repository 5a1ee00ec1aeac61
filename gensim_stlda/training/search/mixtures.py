"""The second stage of the search: whether documents mix topics, and if so the topics under which they do.

Plain LDA starts from the clusters. If documents are short and its first pass predicts held-out words no better than
the clusters did, they are about one thing each, and the clusters are the topics. Otherwise it goes on until its
predictions have settled.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ... import tuning
from ..._core.io.chunk import Chunk
from ...data.corpus import read_chunks
from ...data.vocabulary import Vocabulary
from ...state import State
from ...state.passes import Pass
from ...state.start import Start, install, set_age
from ..learning import learn
from .crew import Crew
from .sample import Sample


def cluster_counts(counts: sparse.csr_array, labels: np.ndarray, size: int) -> np.ndarray:
    """The tokens of each word (rows) in each cluster."""
    by_entry = np.repeat(labels, np.diff(counts.indptr))
    return sparse.coo_array((counts.data, (counts.indices, by_entry)), (counts.shape[1], size)).toarray()


def refined(state: State, sample: Sample, labels: np.ndarray, crew: Crew, must_mix: bool) -> np.ndarray | None:
    """The counts of words by topics, or None if documents do not mix topics.

    It uses up `state`, which is blank and has the sample's words as its rows.
    """
    size, held = state.num_topics, min(tuning.PROBE_DOCUMENTS, len(sample) // 10)
    probe, rest = _Probe(sample.counts[:held], size), sample.counts[held:]
    counts, mean_size = cluster_counts(rest, labels[held:], size), rest.nnz / rest.shape[0]
    state.settings = replace(state.settings, half_life=None)
    install(state, Start(np.arange(len(counts)), counts, np.bincount(labels, minlength=size), len(sample), mean_size))
    # Long documents hold enough words for larger steps, and their clusters have further to go.
    set_age(state, int(len(sample) * min(tuning.MIXTURE_STEP_SIZE / mean_size, 1)))

    chunks, scores = _chunks(rest, size), [probe.scores(state, crew.workers)]
    while len(scores) <= tuning.MIXTURE_MAX_PASSES:
        _pass(state, chunks, Pass(first=False, last=False, in_order=False), crew)
        scores.append(probe.scores(state, crew.workers))
        may_stop = len(scores) == 2 and not must_mix and mean_size < tuning.MIXTURE_CERTAIN_SIZE
        if may_stop and probe.rules_out(scores[1] - scores[0], tuning.MIXTURE_MIN_GAIN):
            return None
        # Several passes are compared, since one gains little beside its noise.
        back = tuning.MIXTURE_PATIENCE
        if len(scores) > back + 1 and probe.rules_out(scores[-1] - scores[-1 - back], tuning.MIXTURE_SETTLED_GAIN):
            break

    set_age(state, len(sample))
    held_out = _chunks(sample.counts[:held], size)
    _pass(state, held_out, Pass(first=True, last=False, in_order=False), crew)
    for _ in range(tuning.MIXTURE_LAST_PASSES):
        _pass(state, chunks + held_out, Pass(first=False, last=True, in_order=False), crew)
    return state.counts().T


def _pass(state: State, chunks: list[Chunk], kind: Pass, crew: Crew) -> None:
    """Blocks of documents are always divided in the same way, so the threads that share them change nothing."""
    for place in crew.random.permutation(len(chunks)):
        chunks[place].shuffle(int(crew.random.integers(2**63)))
        learn(state, chunks[place], kind, tuning.SEARCH_WORKERS, alone=crew.workers == 1)
    crew.tick()


def _chunks(counts: sparse.csr_array, num_topics: int) -> list[Chunk]:
    return list(read_chunks(counts, None, Vocabulary(None), num_topics, workers=tuning.SEARCH_WORKERS))


class _Probe:
    """Documents of which every other word is shown, and the rest are to be predicted."""

    def __init__(self, counts: sparse.csr_array, num_topics: int) -> None:
        hidden, shown = np.arange(counts.nnz) % 2 == 1, counts.copy()
        shown.data[hidden] = 0
        self.shown, self.size = _chunks(shown, num_topics), counts.shape[0]
        self.documents = np.repeat(np.arange(self.size), np.diff(counts.indptr))[hidden]
        self.words, self.columns = np.unique(counts.indices[hidden].astype(np.intp), return_inverse=True)

    def scores(self, state: State, threads: int) -> np.ndarray:
        """Each document's log-likelihood."""
        if not len(self.words):
            return np.zeros(self.size)
        gammas = np.vstack([state.engine.infer(chunk, tuning.INFERENCE_SWEEPS, threads)[0] for chunk in self.shown])
        gammas /= gammas.sum(axis=1, keepdims=True)
        by_word = np.ascontiguousarray(state.engine.topics.probabilities(self.words).T)
        terms = np.log(np.einsum("ik,ik->i", gammas[self.documents], by_word[self.columns]) + 1e-30)
        return np.bincount(self.documents, terms, self.size)

    def rules_out(self, gains: np.ndarray, per_word: float) -> bool:
        """Whether the documents' gains are below this many nats a word, by two standard errors."""
        return self.size > 1 and gains.sum() + 2 * gains.std() * self.size**0.5 < per_word * len(self.documents)
