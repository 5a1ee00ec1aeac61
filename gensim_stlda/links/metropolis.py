"""What every link's steps in the paper's sampler are made of. Every array's first axis is the chain."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from .. import tuning

CHAINS = 16


def accepted(random: np.random.Generator, log_ratio: np.ndarray) -> np.ndarray:
    """Metropolis's rule: true with probability min(1, ratio)."""
    return log_ratio > -random.standard_exponential(log_ratio.shape)


def steps(random: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    """Steps of a symmetric walk, of sizes from 0.1 to 3, so that no tuning is needed."""
    return random.standard_normal(shape) * 10 ** random.uniform(-1, 0.5, shape)


def draw_log_gamma(random: np.random.Generator, shape: np.ndarray) -> np.ndarray:
    """With a small shape, most Gamma variables would underflow."""
    return np.log(random.standard_gamma(shape + 1)) - random.standard_exponential(shape.shape) / shape


class Walk:
    """A continuous λ or μ, whose prior is the engine's grid spread out.

    Each value's weight covers, evenly in the logarithm, the stretch that is nearest to it. The weight of 0 stays at 0.
    A chain's place runs from 0 to the grid's size, one unit for each value. A grid of one value fixes it.
    """

    def __init__(self, grid: Sequence[float], weights: np.ndarray, random: np.random.Generator) -> None:
        self.grid, self.random = grid, random
        self.weights = weights[: len(grid)] + tuning.GRID_FLOOR
        if len(grid) > 1:
            logs = np.pad(np.log(grid[1:]), 1, "reflect", reflect_type="odd")
            self.log_edges = (logs[:-1] + logs[1:]) / 2
        self.places = random.choice(len(grid), CHAINS, p=self.weights / self.weights.sum()) + random.random(CHAINS)
        self.values = self._values_at(self.places)

    def _values_at(self, places: np.ndarray) -> np.ndarray:
        if len(self.grid) == 1:
            return np.full(CHAINS, float(self.grid[0]))
        return np.exp(np.interp(places - 1, np.arange(len(self.grid)), self.log_edges)) * (places >= 1)

    def propose(self) -> np.ndarray:
        self._proposed = (self.places + steps(self.random, CHAINS)) % len(self.grid)
        return self._values_at(self._proposed)

    def settle(self, log_ratio: np.ndarray) -> np.ndarray:
        """Accept or reject the proposal, given its log-likelihood ratio, and say which chains moved."""
        new, old = self.weights.take([self._proposed.astype(int), self.places.astype(int)], mode="clip")
        moved = accepted(self.random, log_ratio + np.log(new / old))
        self.places = np.where(moved, self._proposed, self.places)
        self.values = self._values_at(self.places)
        return moved


class MixtureSteps(Protocol):
    """The part of a sweep in which the two models differ. The mixture is a row of Gamma variables T, normalised."""

    log_t: np.ndarray
    alpha: np.ndarray  # The variables' shapes, before the words are seen.

    def draw(self, topic_counts: np.ndarray) -> None:
        """Move λ and T, given the assignments' counts."""

    def offer(self, log_t: np.ndarray, log_ratio: np.ndarray) -> None:
        """Accept or reject a new T, given the acceptance ratio that it would have with plain Gamma variables."""
