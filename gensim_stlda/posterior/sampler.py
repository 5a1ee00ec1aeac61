"""The paper's Gibbs and Metropolis-Hastings steps on one document, for many chains at once.

Every array's first axis is the chain.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from .._core.algorithms.assignments import draw_assignments
from ..links.metropolis import CHAINS, MixtureSteps, Walk, draw_log_gamma


def sweeps(
    counts: np.ndarray,
    long_run: np.ndarray,
    recent: np.ndarray,
    link: MixtureSteps,
    odds: Walk,
    random: np.random.Generator,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each sweep's mixtures, and its topic for each token.

    `long_run` and `recent` are words by topics. `odds` is μ / Vβ, the odds of the recent topics.
    """

    def log_likelihood(mixtures: np.ndarray, odds: np.ndarray) -> np.ndarray:
        """With the assignments summed out. The steps that use it are followed by fresh assignments."""
        return np.log((mixtures @ long_run.T + odds[:, None] * (mixtures @ recent.T)) / (1 + odds[:, None])) @ counts

    either = long_run + recent
    appeal = counts @ (either / either.sum(axis=1, keepdims=True)) + 1e-3
    mixtures = np.ones((CHAINS, len(appeal)))
    while True:
        odds.settle(log_likelihood(mixtures, odds.propose()) - log_likelihood(mixtures, odds.values))
        seed = int(random.integers(2**63))
        assignments, topic_counts = draw_assignments(counts, long_run, recent, odds.values, mixtures, seed)
        link.draw(topic_counts)
        mixtures = softmax(link.log_t, axis=1)
        yield mixtures, assignments
        log_t, log_ratio = _trade(link, mixtures, appeal, random)
        gain = log_likelihood(softmax(log_t, axis=1), odds.values) - log_likelihood(mixtures, odds.values)
        link.offer(log_t, log_ratio + gain)
        mixtures = softmax(link.log_t, axis=1)


def _trade(
    link: MixtureSteps, mixtures: np.ndarray, appeal: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Propose that two topics divide their joint weight afresh, by the prior. Returns T and Hastings's correction.

    Gibbs steps shift weight between topics that explain the same words only a token or so at a time.
    """
    # One topic that the mixture favours, and one that the words do.
    races = random.standard_exponential((2, *mixtures.shape))
    pair = np.stack([(mixtures / races[0]).argmax(axis=1), (appeal / races[1]).argmax(axis=1)], axis=1)
    places = np.arange(CHAINS)[:, None], pair
    old, new = link.log_t[places], draw_log_gamma(random, link.alpha[places])
    new += np.logaddexp.reduce(old, axis=1, keepdims=True) - np.logaddexp.reduce(new, axis=1, keepdims=True)
    log_t = link.log_t.copy()
    log_t[places] = np.where(pair[:, :1] == pair[:, 1:], old, new)
    back, forth = (np.logaddexp.reduce(x + np.log(appeal[pair[:, ::-1]]), axis=1) for x in (new, old))
    return log_t, back - forth
