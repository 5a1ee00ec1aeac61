"""How each topic's share differs by group, or moves with a number."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import optimize, stats

from .. import tuning
from ..extras import require
from .covariates import Design
from .regression import ClusteredRegression, CollinearError, Estimates

if TYPE_CHECKING:
    import pandas as pd

BLOCK_CELLS = 2**21  # Documents times topics that are fitted at once.


class Mixtures(NamedTuple):
    """One model's reading of the documents."""

    shares: np.ndarray
    """Documents by topics."""
    tokens: np.ndarray
    prior_tokens: np.ndarray | None
    """As :func:`prior_tokens` gives them, if they are known."""

    def unshrunk(self, documents: np.ndarray, topics: np.ndarray) -> np.ndarray:
        """The shares that the words alone imply: f, from θ = (N·f + prior) / (N + Σ prior).

        They are noisier than the mixtures and may be negative, but their means do not lean towards the prior.
        """
        prior = np.zeros(self.shares.shape[1]) if self.prior_tokens is None else self.prior_tokens
        per_token = 1 / np.maximum(self.tokens[documents, None], 1)
        shares = self.shares.take(topics, axis=1)[documents] * (1 + prior.sum() * per_token)
        shares -= per_token * prior[topics]
        return shares


def prior_tokens(alpha: np.ndarray, responsibilities: np.ndarray) -> np.ndarray:
    """How many tokens of each topic the prior is worth: α, or more where a token says little about its topic.

    :param responsibilities: p(topic | word), with a row for each of a sample of tokens.
    """
    baseline = np.square(responsibilities.mean(axis=0)).sum()
    # The share of the variance of a token's topic that its word explains: 1 if no two topics have a word in common.
    explained = (np.square(responsibilities).sum(axis=1).mean() - baseline) / max(1 - baseline, 1e-6)
    return alpha / np.clip(explained, tuning.LEAST_TOKEN_INFORMATION, 1)


def effects(
    runs: Sequence[Mixtures], births: np.ndarray, labels: list[str], design: Design, clusters: np.ndarray, level: float
) -> "pd.DataFrame":
    """The first run's effects, with intervals that the other runs widen. A topic counts from its birth."""
    pandas = require("pandas", "Estimating effects")
    matches = [_match_topics(runs[0].shares, run.shares) for run in runs[1:]]
    found = Estimates(*np.full((3, len(design.terms), len(labels)), np.nan))
    for birth in np.unique(births):
        start = design.documents.searchsorted(birth)
        documents, topics = design.documents[start:], np.flatnonzero(births == birth)
        try:
            regression = ClusteredRegression(design.matrix[start:], clusters[documents])
        except CollinearError as error:
            if start:
                continue  # This topic began too late to meet every group.
            raise ValueError(
                f"{design.terms[error.term]} follows from the terms before it, so their effects cannot be told apart. "
                "Leave one covariate out"
            ) from None
        for block in np.array_split(topics, min(len(topics), 1 + len(topics) * len(documents) // BLOCK_CELLS)):
            own = regression.fit(runs[0].unshrunk(documents, block))
            others = [
                regression.coefficients(run.unshrunk(documents, partners[block]))
                for run, (partners, _) in zip(runs[1:], matches, strict=True)
            ]
            for whole, part in zip(found, _widened(own, others) if others else own, strict=True):
                whole[:, block] = part

    shown = [term for term, name in enumerate(design.terms) if name != "Intercept"]
    found = Estimates(*(field[shown] for field in found))
    if np.isnan(found.variance).all():
        raise ValueError(
            "each effect rests on a single cluster, so nothing shows how far it could be chance. To compare the keys "
            "themselves, give smaller clusters, such as each document's speech or day"
        )
    margin, p_values = found.margin(level), found.p_values()
    q_values = stats.false_discovery_control(np.nan_to_num(p_values, nan=1), axis=1)  # Benjamini and Hochberg's.
    columns = {
        "topic": np.arange(len(labels)),
        "label": np.array(labels, object),
        "term": np.array(design.terms, object)[shown, None],
        "versus": np.array(design.versus, object)[shown, None],
        "estimate": found.value,
        "low": found.value - margin,
        "high": found.value + margin,
        "p_value": p_values,
        "q_value": np.where(np.isnan(p_values), np.nan, q_values),
    }
    if matches:
        columns["recurs"] = np.min([alike for _, alike in matches], axis=0) >= tuning.RECURRING_CORRELATION
    return pandas.DataFrame({name: np.broadcast_to(cells, margin.shape).ravel() for name, cells in columns.items()})


def _match_topics(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each of our topics' partner among theirs, one to one, and the correlation of the two over the documents."""
    step = 1 + len(ours) // tuning.MATCHED_DOCUMENTS
    a, b = (shares[::step] - shares[::step].mean(axis=0, dtype=float) for shares in (ours, theirs))
    correlations = a.T @ b / (np.outer(np.linalg.norm(a, axis=0), np.linalg.norm(b, axis=0)) + 1e-30)
    topics, partners = optimize.linear_sum_assignment(correlations, maximize=True)
    return partners, correlations[topics, partners]


def _widened(own: Estimates, others: list[np.ndarray]) -> Estimates:
    """Add the mean squared difference from the other seeds, so that a further seed's estimate should fall inside."""
    spread = np.square(np.array(others) - own.value).mean(axis=0)
    total = own.variance + spread
    freedom = total**2 / (own.variance**2 / own.freedom + spread**2 / len(others) + 1e-300)  # Welch-Satterthwaite.
    return Estimates(own.value, total, np.clip(freedom, 1, own.freedom))
