"""The Frank copula, in forms that stay exact at large λ, and the tables that the engine's link reads."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import exprel, gammaincc, gammainccinv, logit

from .._core import kernel

# Cells of 1 - F(T), narrow where T is large: with a small α, only that tail gives a topic any weight.
EDGES = (301 ** np.linspace(0, 1, kernel.NUM_CELLS + 1) - 1) / 300
WIDTHS = np.diff(EDGES)
WEAKEST = 1e-100  # Stands in for λ = 0, where the formulas divide by λ. No float64 can tell the two apart.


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
    """The chance of moving from cell to cell, for each λ."""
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
