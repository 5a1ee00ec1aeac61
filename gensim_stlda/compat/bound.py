"""The variational lower bound on a corpus's log-likelihood, term for term as gensim defines it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from gensim.matutils import dirichlet_expectation
from scipy import sparse
from scipy.special import digamma, gammaln, logsumexp

from .._core.algorithms.divergence import cell_terms
from .._core.io.chunk import Chunk
from ..state import State
from ..state.priors import SMALLEST

MAX_REFINEMENTS = 30
SETTLED_GAIN = 3e-4  # Nats per token in one step.
UNDERFLOW = 1e-200
LOST_IN_ROUNDING = 1e-3  # The running total of a topic that is this much smaller than the mean is not trusted.


def _cells(state: State, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The counts and the priors of these words (rows) under each topic. λ is their sum."""
    counts = state.long_run[words, : state.num_topics] * state.counts_of(words)[:, None].astype(np.float32)
    return np.maximum(counts, 0), np.maximum(state.prior_of(words), SMALLEST**2, dtype=np.float32)


def _blocks(state: State, words: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    return (_cells(state, part) for part in np.array_split(words, len(words) * state.num_topics // 2**18 + 1))


def _totals(state: State) -> tuple[np.ndarray, np.ndarray]:
    """Each topic's counts and prior, summed over every word that the dictionary has."""
    totals, tokens = state.lambda_totals(), state.topic_tokens
    priors = np.maximum(totals - tokens, SMALLEST)  # Huge counts can round a tiny prior away.
    if not totals.min() > LOST_IN_ROUNDING * totals.mean():
        sums = [np.sum(block, axis=1, dtype=float) for block in _blocks(state, np.arange(state.terms))]
        tokens, priors = np.sum(sums, axis=0)
    return tokens, priors + (state.num_terms - state.terms) * _cells(state, np.array([state.terms]))[1][0].astype(float)


class LogProbabilities:
    """E[log β] for one state, worked out for each word when a corpus first uses it."""

    def __init__(self, state: State) -> None:
        self.state, self.mark = state, state.mark()
        self._of_totals = digamma(np.add(*_totals(state)))
        self._table = np.empty((state.terms + 1, state.num_topics), np.float32)
        self._known = np.zeros(state.terms + 1, bool)

    def of(self, words: np.ndarray) -> np.ndarray:
        rows = np.minimum(words, self.state.terms)  # The last row stands for every word that is not yet learned.
        new = np.unique(rows[~self._known[rows]])
        expected = digamma(np.add(*_cells(self.state, new), dtype=float)) - self._of_totals
        self._table[new], self._known[new] = np.minimum(expected, 0), True
        return self._table[rows].astype(float)


def document_terms(log_probabilities: LogProbabilities, chunk: Chunk, gamma: np.ndarray, refine: bool) -> float:
    """The documents' part. With `refine`, `gamma` first takes variational steps, which tighten the bound."""
    indptr, ids, counts = chunk.arrays()
    counts, alpha, gamma = counts.astype(float), log_probabilities.state.alpha.astype(float), gamma.astype(float)
    log_beta = log_probabilities.of(ids)
    peaks = log_beta.max(axis=1)
    log_beta -= peaks[:, None]
    beta = np.exp(log_beta)
    blocks = [beta[start:stop] for start, stop in pairwise(indptr.tolist())]
    documents = np.repeat(np.arange(len(chunk)), np.diff(indptr))
    shape = len(chunk), len(ids)

    score, settled = -np.inf, SETTLED_GAIN * counts.sum()
    for _ in range(1 + MAX_REFINEMENTS * refine):
        log_theta = dirichlet_expectation(gamma)
        theta = np.exp(log_theta)
        probabilities = np.concatenate(list(map(np.dot, blocks, theta)))
        # With tiny priors, a word and its document can have no topic in common that a float can show.
        faint = np.flatnonzero(probabilities < UNDERFLOW)
        probabilities[faint] = np.inf
        logs, joint = np.log(probabilities), log_beta[faint] + log_theta[documents[faint]]
        if len(faint):
            logs[faint] = logsumexp(joint, axis=1)
        of_mixtures = cell_terms(gamma - alpha, np.broadcast_to(alpha, gamma.shape)) + _total_terms(
            gamma.sum(axis=1) - alpha.sum(), alpha.sum()
        )
        before, score = score, counts @ logs + of_mixtures
        if score - before <= settled:
            break
        gamma = alpha + theta * (sparse.csr_array((counts / probabilities, np.arange(len(ids)), indptr), shape) @ beta)
        np.add.at(gamma, documents[faint], counts[faint, None] * np.exp(joint - logs[faint, None]))
    return float(score + counts @ peaks)


def topic_terms(state: State) -> float:
    """The topics' part: minus the divergence of their posterior from their prior."""
    seen = np.flatnonzero(state.word_counts)
    return _total_terms(*_totals(state)) + sum(cell_terms(*block) for block in _blocks(state, seen))


def _total_terms(counts: np.ndarray, priors: np.ndarray) -> float:
    """What each Dirichlet's total adds to its cells' terms."""
    return float(np.sum(gammaln(priors) - gammaln(priors + counts) + counts * digamma(priors + counts)))
