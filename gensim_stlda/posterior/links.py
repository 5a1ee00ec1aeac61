"""The sampler's steps for λ and the mixture, under each model's link. Every array's first axis is the chain."""

import numpy as np
from scipy.special import gammainc, gammaincinv, gammaln

from ..links import frank
from .sampler import CHAINS, Walk, accepted, draw_log_gamma, steps

LOG_TINY = -30  # Below this log T, F(T) is a power of T.


def log_sequence_chance(prior: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The log chance of one sequence of assignments with these counts, under a Dirichlet prior."""
    total = prior.sum(axis=-1)
    each = gammaln(prior + counts) - gammaln(prior)
    return each.sum(axis=-1) - gammaln(total + counts.sum(axis=-1)) + gammaln(total)


class DirichletSteps:
    """`previous` is one row: the previous mixture."""

    def __init__(self, alpha: np.ndarray, previous: np.ndarray, strength: Walk, random: np.random.Generator) -> None:
        self.unlinked, self.previous, self.strength, self.random = alpha, previous, strength, random

    def _prior(self, strengths: np.ndarray) -> np.ndarray:
        return self.unlinked + strengths[:, None] * self.previous

    def draw(self, topic_counts: np.ndarray) -> None:
        # λ moves with the mixture summed out. Given the mixture it could hardly move at all.
        new, old = self._prior(self.strength.propose()), self._prior(self.strength.values)
        self.strength.settle(log_sequence_chance(new, topic_counts) - log_sequence_chance(old, topic_counts))
        self.alpha = self._prior(self.strength.values)
        self.log_t = draw_log_gamma(self.random, self.alpha + topic_counts)  # Eq. 5

    def offer(self, log_t: np.ndarray, log_ratio: np.ndarray) -> None:
        np.copyto(self.log_t, log_t, where=accepted(self.random, log_ratio)[:, None])


class FrankSteps:
    """`previous` has a row for each cell: the chance that each topic's last Gamma variable lay in it.

    The target is Eq. 10, with the last variable integrated out and the next one continuous. A chain holds each
    topic's log T, its tail 1 - F(T), and its pull: the log of the copula's density there.
    """

    def __init__(self, alpha: np.ndarray, previous: np.ndarray, strength: Walk, random: np.random.Generator) -> None:
        self.strength, self.random = strength, random
        self.alpha = np.tile(alpha, (CHAINS, 1))
        self.log_factorial = gammaln(self.alpha + 1)
        cells = (previous / previous.sum(axis=0)).T
        self.cumulative, self.densities = cells.cumsum(axis=1)[:, :-1], cells / frank.WIDTHS
        self.started = False

    def draw(self, topic_counts: np.ndarray) -> None:
        if not self.started:
            self._start(topic_counts)
        self._move_each_topic(topic_counts)
        self._move_total()
        self._move_strength(np.zeros(self.alpha.shape, bool), topic_counts)
        # Absent topics would hold λ where it is, so they also jump with it, by the copula.
        self._move_strength(topic_counts == 0, topic_counts)

    def offer(self, log_t: np.ndarray, log_ratio: np.ndarray) -> None:
        self._try(log_t, log_ratio[:, None], together=True)

    def _start(self, counts: np.ndarray) -> None:
        shrinkage = np.log1p(counts.sum(axis=1, keepdims=True) / self.alpha[0].sum())
        self.log_t = draw_log_gamma(self.random, self.alpha + counts) - shrinkage
        self.tails = self._tails_of(self.log_t)
        self.pulls = self._pulls_at(self.tails, self.strength.values)
        self.started = True

    def _move_each_topic(self, counts: np.ndarray) -> None:
        """(ΣT)^-N is the mean of exp(-s ΣT) over a Gamma variable s. Given s, the topics move independently."""
        with np.errstate(divide="ignore"):
            log_s = np.log(self.random.standard_gamma(counts.sum(axis=1))) - _log_total(self.log_t)
        log_rate, shape = np.logaddexp(0, log_s)[:, None], self.alpha + counts
        self._try(draw_log_gamma(self.random, shape) - log_rate, 0)
        step = steps(self.random, shape.shape) / np.sqrt(1 + shape)
        self._try(self.log_t + step, shape * step - np.exp(self.log_t + log_rate) * np.expm1(step))

    def _move_total(self) -> None:
        """The words say nothing of ΣT, but s pins it, so it takes a step of its own."""
        shape = self.alpha[0].sum()
        step = steps(self.random, CHAINS) / np.sqrt(shape + 1)
        log_ratio = shape * step - np.exp(_log_total(self.log_t)) * np.expm1(step)
        self.offer(self.log_t + step[:, None], log_ratio)

    def _try(self, log_t: np.ndarray, log_ratio: np.ndarray | float, together: bool = False) -> None:
        """Accept or reject new variables. `log_ratio` has all of the acceptance ratio but the copula's part."""
        tails = self._tails_of(log_t)
        pulls = self._pulls_at(tails, self.strength.values)
        gain = (pulls - self.pulls).sum(axis=1, keepdims=True) if together else pulls - self.pulls
        self._adopt(accepted(self.random, log_ratio + gain), log_t, tails, pulls)

    def _move_strength(self, redrawn: np.ndarray, counts: np.ndarray) -> None:
        """Propose a λ, and with it fresh variables from the copula for the `redrawn` topics."""
        strengths = self.strength.propose()
        chains, topics = np.nonzero(redrawn)
        for_cell, for_place, for_jump = self.random.random((3, len(topics)))
        cells = (self.cumulative[topics] < for_cell[:, None]).sum(axis=1)
        last = frank.EDGES[cells] + for_place * frank.WIDTHS[cells]
        log_t, tails = self.log_t.copy(), self.tails.copy()
        tails[redrawn] = frank.conditional_quantile(strengths[chains], last, for_jump).clip(1e-15, 1 - 1e-15)
        log_t[redrawn] = self._log_t_of(tails[redrawn], redrawn)
        pulls = self._pulls_at(tails, strengths)
        dilution = counts.sum(axis=1) * (_log_total(log_t) - _log_total(self.log_t))
        moved = self.strength.settle((pulls - self.pulls).sum(axis=1, where=~redrawn) - dilution)
        self._adopt(moved[:, None], log_t, tails, pulls)

    def _adopt(self, moved: np.ndarray, *proposed: np.ndarray) -> None:
        for held, new in zip((self.log_t, self.tails, self.pulls), proposed, strict=True):
            np.copyto(held, new, where=moved)

    def _pulls_at(self, tails: np.ndarray, strengths: np.ndarray) -> np.ndarray:
        # The copula is symmetric, so its integral over the last variable's cell is a conditional chance.
        below = frank.conditional_cdf(strengths[:, None, None], tails[..., None], frank.EDGES)
        return np.log(np.einsum("ckj,kj->ck", np.diff(below), self.densities).clip(1e-300))

    def _tails_of(self, log_t: np.ndarray) -> np.ndarray:
        tails, large = -np.expm1(self.alpha * log_t.clip(None, LOG_TINY) - self.log_factorial), log_t > LOG_TINY
        tails[large] = 1 - gammainc(self.alpha[large], np.exp(log_t[large]))
        return tails

    def _log_t_of(self, tails: np.ndarray, where: np.ndarray) -> np.ndarray:
        alpha = self.alpha[where]
        log_t = (np.log1p(-tails) + self.log_factorial[where]) / alpha
        large = log_t > LOG_TINY
        log_t[large] = np.log(gammaincinv(alpha[large], 1 - tails[large]))
        return log_t


def _log_total(log_t: np.ndarray) -> np.ndarray:
    return np.logaddexp.reduce(log_t, axis=1)


STEPS: dict[str, type[DirichletSteps | FrankSteps]] = {"dirichlet": DirichletSteps, "frank": FrankSteps}
