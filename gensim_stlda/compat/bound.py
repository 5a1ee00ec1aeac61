"""The variational lower bound on a corpus's log-likelihood, term for term as gensim defines it."""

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


def _prior_of_new_words(state: State) -> np.ndarray:
    """For each topic, the prior of the words that the dictionary has gained since the model last learned."""
    if state.num_terms == state.terms:
        return np.zeros(state.num_topics)
    blank = state.engine.topics.chances(np.array([state.terms], np.intp))[:, 0]
    return (state.num_terms - state.terms) * state.lambda_totals() * blank


def expected_log_probabilities(state: State, words: np.ndarray) -> np.ndarray:
    """E[log β] for each of these words (rows) under each topic."""
    totals = state.lambda_totals()
    probabilities = np.ascontiguousarray(state.engine.topics.chances(words.astype(np.intp)).T)
    return digamma(probabilities * totals) - digamma(totals + _prior_of_new_words(state))


class LogProbabilities:
    """E[log β] for one state, worked out for each word when a corpus first uses it."""

    def __init__(self, state: State) -> None:
        self.state, self.mark = state, state.mark()
        self._table = np.empty((state.terms + 1, state.num_topics), np.float32)
        self._known = np.zeros(state.terms + 1, bool)

    def of(self, words: np.ndarray) -> np.ndarray:
        rows = np.minimum(words, self.state.terms)  # The last row stands for every word that is not yet learned.
        new = np.unique(rows[~self._known[rows]])
        self._table[new], self._known[new] = expected_log_probabilities(self.state, new), True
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
    totals, tokens = state.lambda_totals() + _prior_of_new_words(state), state.topic_tokens
    prior_totals = np.maximum(totals - tokens, SMALLEST)  # Huge counts can round a tiny prior away.
    score = _total_terms(tokens, prior_totals)
    word_counts = state.word_counts
    seen = np.flatnonzero(word_counts)
    for words in np.array_split(seen, len(seen) * state.num_topics // 2**18 + 1):
        counts = state.long_run[words, : state.num_topics] * word_counts[words, None].astype(np.float32)
        score += cell_terms(counts, state.prior_of(words))
    return score


def _total_terms(counts: np.ndarray, priors: np.ndarray) -> float:
    """What each Dirichlet's total adds to its cells' terms."""
    return float(np.sum(gammaln(priors) - gammaln(priors + counts) + counts * digamma(priors + counts)))
