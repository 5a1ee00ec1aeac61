"""The variational lower bound on a corpus's log-likelihood, term for term as gensim defines it."""

import numpy as np
from gensim.matutils import dirichlet_expectation
from scipy import sparse
from scipy.special import digamma, gammaln

from ._core.chunk import Chunk
from .priors import SMALLEST
from .state import State

MAX_REFINEMENTS = 30
SETTLED_GAIN = 3e-4  # Nats per token in one step.


def _prior_of_new_words(state: State) -> np.ndarray:
    """For each topic, the prior of the words that the dictionary has gained since the model last learned."""
    if state.num_terms == state.terms:
        return np.zeros(state.num_topics)
    blank = state.engine.word_chances(np.array([state.terms], np.intp), None, False)[:, 0]
    return (state.num_terms - state.terms) * state.lambda_totals() * blank


def expected_log_chances(state: State, words: np.ndarray) -> np.ndarray:
    """E[log β] for each of these words (rows) under each topic."""
    totals = state.lambda_totals()
    chances = np.ascontiguousarray(state.engine.word_chances(words.astype(np.intp), None, False).T)
    return digamma(chances * totals) - digamma(totals + _prior_of_new_words(state))


def document_terms(state: State, chunk: Chunk, gamma: np.ndarray, refine: bool) -> float:
    """The documents' part. With `refine`, `gamma` first takes variational steps, which tighten the bound."""
    indptr, ids, counts = chunk.arrays()
    words, columns = np.unique(ids, return_inverse=True)
    log_beta = expected_log_chances(state, words)
    peaks = log_beta.max(axis=1)
    beta = np.exp(log_beta - peaks[:, None]) + 1e-300
    rows = np.repeat(np.arange(len(chunk)), np.diff(indptr))
    alpha, gamma = state.alpha.astype(float), gamma.astype(float)
    entry_beta = beta[columns]
    constant = counts @ peaks[columns] + len(chunk) * (gammaln(alpha.sum()) - gammaln(alpha).sum())
    score, settled = -np.inf, SETTLED_GAIN * counts.sum()
    for _ in range(1 + MAX_REFINEMENTS * refine):
        log_theta = dirichlet_expectation(gamma)
        theta = np.exp(log_theta)
        chances = np.einsum("ik,ik->i", theta[rows], entry_beta) + 1e-300
        of_mixtures = np.sum((alpha - gamma) * log_theta + gammaln(gamma)) - gammaln(gamma.sum(axis=1)).sum()
        before, score = score, counts @ np.log(chances) + of_mixtures
        if score - before <= settled:
            break
        ratios = sparse.csr_array((counts / chances, columns, indptr), (len(chunk), len(words)))
        gamma = alpha + theta * (ratios @ beta)
    return float(score + constant)


def topic_terms(state: State) -> float:
    """The topics' part: minus the divergence of their posterior from their prior."""
    totals, tokens = state.lambda_totals() + _prior_of_new_words(state), state.topic_tokens
    prior_totals = np.maximum(totals - tokens, SMALLEST)  # Huge counts can round a tiny prior away.
    score = np.sum(gammaln(prior_totals) - gammaln(totals) + tokens * digamma(totals))
    word_counts = state.word_counts
    seen = np.flatnonzero(word_counts)
    for words in np.array_split(seen, len(seen) * state.num_topics // 2**18 + 1):
        counts = state.long_run[words, : state.num_topics] * word_counts[words, None].astype(np.float32)
        priors = state.prior_of(words)
        # A cell whose count is tiny beside its prior adds only the square of their ratio.
        used = counts > 1e-3 * priors
        counts, priors = counts[used].astype(float), priors[used].astype(float)
        score += np.sum(gammaln(priors + counts) - gammaln(priors) - counts * digamma(priors + counts))
    return float(score)
