"""The Frank-copula link, which is ST-LDA-C in Amoualian et al., KDD 2016.

Here are the copula, in forms that stay exact at large λ, the tables that the engine reads, and the sampler's steps.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import exprel, gammainc, gammaincc, gammainccinv, gammaincinv, gammaln, logit

from .. import tuning
from .._core import kernel
from .metropolis import CHAINS, Walk, accepted, draw_log_gamma, steps

STRENGTHS = tuning.FRANK_STRENGTHS  # The values of λ among which it infers.

# Cells of 1 - F(T), narrow where T is large: with a small α, only that tail gives a topic any weight.
EDGES = (301 ** np.linspace(0, 1, kernel.NUM_CELLS + 1) - 1) / 300
WIDTHS = np.diff(EDGES)
WEAKEST = 1e-100  # Stands in for λ = 0, where the formulas divide by λ. No float64 can tell the two apart.
LOG_TINY = -30  # Below this log T, F(T) is a power of T.


def _e(strength: ArrayLike, x: ArrayLike) -> np.ndarray:
    """(1 - exp(-λx)) / λ, which is x at λ = 0."""
    return np.multiply(x, exprel(-np.multiply(strength, x)))


def _log_b(strength: float, u: ArrayLike, v: ArrayLike) -> np.ndarray:
    top, gap = np.maximum(u, v), np.abs(np.subtract(u, v))
    return np.log(_e(strength, top) + np.exp(-strength * gap) * _e(strength, 1 - top))


def log_density(strength: float, u: ArrayLike, v: ArrayLike) -> np.ndarray:
    """The log of the copula's density at (u, v)."""
    return np.log(_e(strength, 1)) - strength * np.abs(np.subtract(u, v)) - 2 * _log_b(strength, u, v)


def conditional_cdf(strength: ArrayLike, u: ArrayLike, v: ArrayLike) -> np.ndarray:
    """P(V ≤ v | U = u)."""
    with np.errstate(divide="ignore"):
        odds = np.log(_e(strength, v)) - np.log(_e(strength, np.subtract(1, v)))
    # The sigmoid, as tanh: NumPy vectorises that.
    return 0.5 + 0.5 * np.tanh((odds + np.multiply(strength, v)) / 2 - np.multiply(strength, u) / 2)


def conditional_quantile(strength: ArrayLike, u: ArrayLike, p: np.ndarray) -> np.ndarray:
    """The v at which `conditional_cdf` is p. A uniform p gives a draw of V."""
    strength = np.maximum(strength, WEAKEST)
    exponent = np.log(-np.expm1(-strength)) - np.logaddexp(-logit(p) - strength * u, -strength)
    return np.minimum(np.logaddexp(0, exponent) / strength, 1)


def cell_mass(strength: float, u1: ArrayLike, u2: ArrayLike, v1: ArrayLike, v2: ArrayLike) -> np.ndarray:
    """The copula's mass on [u1, u2] × [v1, v2]."""
    strength = max(strength, WEAKEST)
    area = _e(strength, np.subtract(u2, u1)) * _e(strength, np.subtract(v2, v1))
    overlap = np.minimum(u2, v2) - np.maximum(u1, v1)
    exponent = np.log(strength * _e(strength, 1) * area) + strength * overlap
    return np.logaddexp(0, exponent - _log_b(strength, u1, v1) - _log_b(strength, u2, v2)) / strength


@lru_cache(maxsize=16)
def _transitions(strengths: tuple[float, ...]) -> np.ndarray:
    """The probability of moving from cell to cell, for each λ."""
    low, high = EDGES[:-1], EDGES[1:]
    masses = np.array([cell_mass(strength, low[:, None], high[:, None], low, high) for strength in strengths])
    return masses / WIDTHS[:, None]


@lru_cache(maxsize=1024)
def _cell_moments(alpha: float) -> np.ndarray:
    """The mean and the mean square of a Gamma(α) variable within each cell."""
    bounds = gammainccinv(alpha, EDGES)
    moments = [
        alpha * np.diff(gammaincc(alpha + 1, bounds)),
        alpha * (alpha + 1) * np.diff(gammaincc(alpha + 2, bounds)),
    ]
    return np.maximum(np.transpose(moments) / WIDTHS[:, None], 1e-8)


def make_link(strengths: tuple[float, ...], alpha: np.ndarray, num_topics: int) -> "kernel.Link":
    """The engine's link for this grid of λ and this padded row of α."""
    values, which = np.unique(alpha[:num_topics], return_inverse=True)
    by_value = np.stack([_cell_moments(value) for value in values.tolist()], axis=-1)
    transitions = _transitions(strengths)
    means = np.full((len(WIDTHS), len(alpha)), 1e-8, np.float32)
    means[:, :num_topics] = by_value[:, 0, which]
    moments = np.zeros((len(strengths), len(WIDTHS), 2, len(alpha)), np.float32)
    moments[..., :num_topics] = np.tensordot(transitions, by_value, 1)[..., which]
    return kernel.FrankLink(strengths, alpha, num_topics, transitions.astype(np.float32), means, moments)


class Steps:
    """The sampler's steps for λ and the mixture.

    `previous` has a row for each cell: the probability that each topic's last Gamma variable lay in it.

    The target is Eq. 10, with the last variable integrated out and the next one continuous. A chain holds each
    topic's log T, its tail 1 - F(T), and its pull: the log of the copula's density there.
    """

    def __init__(self, alpha: np.ndarray, previous: np.ndarray, strength: Walk, random: np.random.Generator) -> None:
        self.strength, self.random = strength, random
        self.alpha = np.tile(alpha, (CHAINS, 1))
        self.log_factorial = gammaln(self.alpha + 1)
        cells = (previous / previous.sum(axis=0)).T
        self.cumulative, self.densities = cells.cumsum(axis=1)[:, :-1], cells / WIDTHS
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
        last = EDGES[cells] + for_place * WIDTHS[cells]
        log_t, tails = self.log_t.copy(), self.tails.copy()
        tails[redrawn] = conditional_quantile(strengths[chains], last, for_jump).clip(1e-15, 1 - 1e-15)
        log_t[redrawn] = self._log_t_of(tails[redrawn], redrawn)
        pulls = self._pulls_at(tails, strengths)
        dilution = counts.sum(axis=1) * (_log_total(log_t) - _log_total(self.log_t))
        moved = self.strength.settle((pulls - self.pulls).sum(axis=1, where=~redrawn) - dilution)
        self._adopt(moved[:, None], log_t, tails, pulls)

    def _adopt(self, moved: np.ndarray, *proposed: np.ndarray) -> None:
        for held, new in zip((self.log_t, self.tails, self.pulls), proposed, strict=True):
            np.copyto(held, new, where=moved)

    def _pulls_at(self, tails: np.ndarray, strengths: np.ndarray) -> np.ndarray:
        # The copula is symmetric, so its integral over the last variable's cell is a conditional probability.
        below = conditional_cdf(strengths[:, None, None], tails[..., None], EDGES)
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
