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
    """A design of documents by terms, with a whole number for each document's cluster."""

    def __init__(self, design: np.ndarray, clusters: np.ndarray) -> None:
        documents, terms = design.shape
        self.basis, triangle = linalg.qr(design, mode="economic")  # X = QR, so the hat matrix is H = QQᵀ.
        independent = np.abs(triangle.diagonal()) > ROUNDING * np.linalg.norm(triangle, axis=0)[:documents]
        if not independent.all() or documents < terms:
            raise CollinearError(int(np.r_[independent, False].argmin()))
        self._from_basis = linalg.solve_triangular(triangle, np.eye(terms))
        order = np.argsort(clusters, kind="stable")
        ends = np.r_[0, np.flatnonzero(np.diff(clusters[order])) + 1, documents]
        weights, self._estimable = self._adjusted_weights(order, ends)
        # For each term, a matrix that sums the documents' weighted rows by cluster.
        self._sums = [sparse.csr_array((row, order, ends), (len(ends) - 1, documents)) for row in weights]
        self._freedom = np.array([self._satterthwaite(sums) for sums in self._sums])

    def _adjusted_weights(self, order: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """X(XᵀX)⁻¹, times (I - H)^(-1/2) within each cluster, which undoes the fit's pull on its residuals."""
        basis = self.basis[order]
        weights = self._from_basis @ basis.T
        sizes, estimable = np.square(self._from_basis).sum(axis=1), np.ones(len(weights), bool)
        leverages = np.add.reduceat(np.einsum("dp,dp->d", basis, basis), ends[:-1])
        for cluster in np.flatnonzero(leverages > NEGLIGIBLE_LEVERAGE):
            rows = slice(ends[cluster], ends[cluster + 1])
            directions, roots, _ = np.linalg.svd(basis[rows], full_matrices=False)
            free, parts = 1 - roots**2, weights[:, rows] @ directions
            # Where the fit passes through a cluster, no residual shows how much clusters vary.
            exact = free < ROUNDING
            estimable &= np.square(parts[:, exact]).sum(axis=1) < ROUNDING * sizes
            weights[:, rows] += parts * (np.where(exact, 1, free) ** -0.5 - 1) @ directions.T
        return weights, estimable

    def _satterthwaite(self, sums: sparse.csr_array) -> float:
        """tr(G)² / tr(G²), where G = diag(own) - shared·sharedᵀ is the covariance of the clusters' sums."""
        own, shared = np.add.reduceat(sums.data**2, sums.indptr[:-1]), sums @ self.basis
        lengths = np.einsum("gp,gp->g", shared, shared)
        square = own @ (own - 2 * lengths) + np.square(shared.T @ shared).sum()
        return max((own - lengths).sum() ** 2 / square, 1) if square > 0 else 1

    def coefficients(self, outcomes: np.ndarray) -> np.ndarray:
        """Terms by outcomes, from documents by outcomes."""
        return self._from_basis @ (self.basis.T @ outcomes)

    def fit(self, outcomes: np.ndarray) -> Estimates:
        projected = self.basis.T @ outcomes
        errors = self.basis @ projected
        errors -= outcomes
        variance = np.array([np.square(sums @ errors).sum(axis=0) for sums in self._sums])
        variance[~self._estimable] = np.nan
        return Estimates(
            self._from_basis @ projected, variance, np.broadcast_to(self._freedom[:, None], variance.shape)
        )
