"""Least squares with errors that are robust to dependence within clusters, however few or unequal they are.

The variance is Bell and McCaffrey's bias-reduced linearisation (CR2), and its degrees of freedom are their
Satterthwaite approximation. Both depend on the design alone, so one fit serves every topic.
"""

from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse, special

NEGLIGIBLE_LEVERAGE = 2e-3  # Leaving such a cluster unadjusted lowers its part of a variance by at most this share.
ROUNDING = 1e-8


class Estimates(NamedTuple):
    """Each is terms by outcomes. The variance is NaN for a term that rests on a single cluster."""

    value: np.ndarray
    variance: np.ndarray
    freedom: np.ndarray

    def margin(self, level: float) -> np.ndarray:
        """Half the width of the confidence intervals."""
        return special.stdtrit(self.freedom, (1 + level) / 2) * np.sqrt(self.variance)

    def p_values(self) -> np.ndarray:
        """Two-sided, against a value of 0."""
        return 2 * special.stdtr(self.freedom, -np.abs(self.value) / np.sqrt(self.variance + 1e-20))


def check_level(level: float) -> None:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}")


class CollinearError(ValueError):
    """Column `term` of the design is a combination of those before it."""

    def __init__(self, term: int) -> None:
        self.term = term


class ClusteredRegression:
    """A design of documents by terms, with a number from 0 up for each document's cluster."""

    def __init__(self, design: np.ndarray, clusters: np.ndarray) -> None:
        self._cells, examples = _cells(design, clusters)
        design, clusters = design[examples] * self._cells.sum(axis=1)[:, None], clusters[examples]
        cells, terms = design.shape
        self._basis, triangle = linalg.qr(design, mode="economic")  # X = QR, so the hat matrix is H = QQᵀ.
        independent = np.abs(triangle.diagonal()) > ROUNDING * np.linalg.norm(triangle, axis=0)[:cells]
        if not independent.all() or cells < terms:
            raise CollinearError(int(np.r_[independent, False].argmin()))
        self._from_basis = linalg.solve_triangular(triangle, np.eye(terms))
        self._basis = np.ascontiguousarray(self._basis)
        ends = np.r_[0, np.flatnonzero(np.diff(clusters)) + 1, cells]
        weights, self._estimable = self._adjusted_weights(ends)
        # For each term, a matrix that sums the cells' weighted rows by cluster.
        self._sums = [sparse.csr_array((row, np.arange(cells), ends)) for row in weights]
        self._freedom = np.array([self._satterthwaite(sums) for sums in self._sums])

    def _adjusted_weights(self, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """X(XᵀX)⁻¹, times (I - H)^(-1/2) within each cluster, which undoes the fit's pull on its residuals."""
        weights = self._from_basis @ self._basis.T
        sizes, estimable = np.square(self._from_basis).sum(axis=1), np.ones(len(weights), bool)
        leverages = np.add.reduceat(np.square(self._basis).sum(axis=1), ends[:-1])
        for cluster in np.flatnonzero(leverages > NEGLIGIBLE_LEVERAGE):
            rows = slice(ends[cluster], ends[cluster + 1])
            directions, roots, _ = np.linalg.svd(self._basis[rows], full_matrices=False)
            free, parts = 1 - roots**2, weights[:, rows] @ directions
            # Where the fit passes through a cluster, no residual shows how much clusters vary.
            exact = free < ROUNDING
            estimable &= np.square(parts[:, exact]).sum(axis=1) < ROUNDING * sizes
            weights[:, rows] += parts * (np.where(exact, 1, free) ** -0.5 - 1) @ directions.T
        return weights, estimable

    def _satterthwaite(self, sums: sparse.csr_array) -> float:
        """tr(G)² / tr(G²), where G = diag(own) - shared·sharedᵀ is the covariance of the clusters' sums."""
        own, shared = np.add.reduceat(sums.data**2, sums.indptr[:-1]), sums @ self._basis
        lengths = np.einsum("gp,gp->g", shared, shared)
        square = own @ (own - 2 * lengths) + np.square(shared.T @ shared).sum()
        return max((own - lengths).sum() ** 2 / square, 1) if square > 0 else 1

    def coefficients(self, outcomes: np.ndarray) -> np.ndarray:
        """Terms by outcomes, from documents by outcomes."""
        return self._from_basis @ (self._basis.T @ (self._cells @ outcomes))

    def fit(self, outcomes: np.ndarray) -> Estimates:
        outcomes = self._cells @ outcomes
        projected = self._basis.T @ outcomes
        errors = self._basis @ projected
        errors -= outcomes
        variance = np.array([np.square(sums @ errors).sum(axis=0) for sums in self._sums])
        variance[~self._estimable] = np.nan
        return Estimates(
            self._from_basis @ projected, variance, np.broadcast_to(self._freedom[:, None], variance.shape)
        )


def _cells(design: np.ndarray, clusters: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """A matrix that sums the n documents of a cluster that have one row of the design, over √n, and one of each.

    A fit to these cells, which are in order of cluster, has the same results and is often far smaller.
    """
    fingerprints = design @ np.sqrt(np.arange(design.shape[1]) + np.pi)
    order = np.lexsort((fingerprints, clusters))
    starts = np.diff(clusters[order], prepend=-1) != 0
    for column in design.T:
        starts[1:] |= np.diff(column[order]) != 0
    ends = np.r_[np.flatnonzero(starts), len(order)]
    sizes = np.diff(ends)
    return sparse.csr_array((np.repeat(sizes**-0.5, sizes), order, ends), (len(sizes), len(order))), order[starts]
