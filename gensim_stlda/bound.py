"""The variational lower bound on a corpus's log-likelihood, term for term as gensim defines it."""

import numpy as np
from gensim.matutils import dirichlet_expectation
from scipy import sparse
from scipy.special import digamma, gammaln

from ._core.chunk import Chunk
from .state import State

REFINEMENTS = 3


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
    """The documents' part. With `refine`, `gamma` first takes a few variational steps, which tighten the bound."""
    indptr, ids, counts = chunk.arrays()
    words, columns = np.unique(ids, return_inverse=True)
    log_beta = expected_log_chances(state, words)
    peaks = log_beta.max(axis=1)
    beta = np.exp(log_beta - peaks[:, None]) + 1e-300
    rows = np.repeat(np.arange(len(chunk)), np.diff(indptr))
    alpha, gamma = state.alpha.astype(float), gamma.astype(float)
    entry_beta = beta[columns]
    for steps_left in reversed(range(1 + REFINEMENTS * refine)):
        log_theta = dirichlet_expectation(gamma)
        theta = np.exp(log_theta)
        chances = np.einsum("ik,ik->i", theta[rows], entry_beta) + 1e-300
        if steps_left:
            ratios = sparse.csr_array((counts / chances, columns, indptr), (len(chunk), len(words)))
            gamma = alpha + theta * (ratios @ beta)
    of_words = counts @ (np.log(chances) + peaks[columns])
    of_mixtures = np.sum((alpha - gamma) * log_theta + gammaln(gamma) - gammaln(alpha))
    return float(of_words + of_mixtures + np.sum(gammaln(alpha.sum()) - gammaln(gamma.sum(axis=1))))


def topic_terms(state: State) -> float:
    """The topics' part: minus the divergence of their posterior from their prior."""
    totals, tokens = state.lambda_totals() + _prior_of_new_words(state), state.topic_tokens
    score = np.sum(gammaln(totals - tokens) - gammaln(totals) + tokens * digamma(totals))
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
