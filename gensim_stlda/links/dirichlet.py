"""The Dirichlet link: θ ~ Dirichlet(α + λ θ_previous). It is ST-LDA-D in Amoualian et al., KDD 2016."""

import numpy as np
from scipy.special import gammaln

from .. import tuning
from .._core import kernel
from .metropolis import Walk, accepted, draw_log_gamma

STRENGTHS = tuning.DIRICHLET_STRENGTHS  # The values of λ among which it infers.

make_link = kernel.DirichletLink


def log_sequence_probability(prior: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The log probability of one sequence of assignments with these counts, under a Dirichlet prior."""
    total = prior.sum(axis=-1)
    each = gammaln(prior + counts) - gammaln(prior)
    return each.sum(axis=-1) - gammaln(total + counts.sum(axis=-1)) + gammaln(total)


class Steps:
    """The sampler's steps for λ and the mixture. `previous` is one row: the previous mixture."""

    def __init__(self, alpha: np.ndarray, previous: np.ndarray, strength: Walk, random: np.random.Generator) -> None:
        self.unlinked, self.previous, self.strength, self.random = alpha, previous, strength, random

    def _prior(self, strengths: np.ndarray) -> np.ndarray:
        return self.unlinked + strengths[:, None] * self.previous

    def draw(self, topic_counts: np.ndarray) -> None:
        # λ moves with the mixture summed out. Given the mixture it could hardly move at all.
        new, old = self._prior(self.strength.propose()), self._prior(self.strength.values)
        self.strength.settle(log_sequence_probability(new, topic_counts) - log_sequence_probability(old, topic_counts))
        self.alpha = self._prior(self.strength.values)
        self.log_t = draw_log_gamma(self.random, self.alpha + topic_counts)  # Eq. 5

    def offer(self, log_t: np.ndarray, log_ratio: np.ndarray) -> None:
        np.copyto(self.log_t, log_t, where=accepted(self.random, log_ratio)[:, None])
