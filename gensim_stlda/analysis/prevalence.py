"""How much of each period each topic takes."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit, logit

from ..extras import require
from .periods import Periods, members
from .regression import ClusteredRegression

if TYPE_CHECKING:
    import pandas as pd

MAX_CELLS = 10**8


def mean_shares(mixtures: np.ndarray, births: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """Groups by topics: the mean of each group's mixtures, or NaN if it has no document since the topic's birth.

    A reseeded topic has no share of the documents before, so a group that straddles its birth sums to less than 1.
    """
    grouped = members(groups, size)
    sums, documents = (grouped @ mixtures).astype(float), np.diff(grouped.indptr)
    for topic in np.flatnonzero(births):
        since = births[topic] + np.flatnonzero(groups[births[topic] :] >= 0)
        sums[:, topic] = np.bincount(groups[since], mixtures[since, topic], size)
        sums[np.bincount(groups[since], minlength=size) == 0, topic] = np.nan
    return sums / np.where(documents, documents, np.nan)[:, None]


def share_intervals(
    mixtures: np.ndarray, births: np.ndarray, groups: np.ndarray, size: int, clusters: np.ndarray, level: float
) -> np.ndarray:
    """The low and the high ends of confidence intervals for `mean_shares`. They are NaN for a group of one cluster."""
    grouped, means = members(groups, size), mean_shares(mixtures, births, groups, size).clip(1e-12, 1 - 1e-7)
    margins = np.full_like(means, np.nan)
    for group in np.flatnonzero(np.diff(grouped.indptr) > 1):
        documents = grouped.indices[grouped.indptr[group] : grouped.indptr[group + 1]]
        if np.ptp(clusters[documents]):
            regression = ClusteredRegression(np.ones((len(documents), 1)), clusters[documents])
            margins[group] = regression.fit(mixtures[documents] * (documents[:, None] >= births)).margin(level)
    # On the logit scale, a small share's interval stays above 0, and is skewed as its mean is.
    margins /= means * (1 - means)
    return expit(logit(means) + np.array([-margins, margins]))


def period_rows(periods: Periods, num_topics: int) -> tuple[np.ndarray, "pd.Index"]:
    """A row for every period from the first to the last: each document's row or -1, and the rows' index."""
    first, last = periods.numbers[[0, -1]] if len(periods) else (0, -1)
    _check_size(last - first + 1, num_topics, periods)
    index = require("pandas", "prevalence").Index(periods.start(np.arange(first, last + 1)), name=_name(periods))
    return np.r_[periods.numbers - first, -1][periods.of_document], index


def key_rows(periods: Periods, num_topics: int, codes: np.ndarray, keys: list[Hashable]) -> tuple[np.ndarray, Any]:
    """The same, with a row for each key that has documents in a period. `codes` are indices into `keys`."""
    pandas, counted, rows = require("pandas", "prevalence"), periods.of_document >= 0, np.full(len(codes), -1)
    pairs, rows[counted] = np.unique((periods.of_document * len(keys) + codes)[counted], return_inverse=True)
    _check_size(len(pairs), num_topics, periods)
    when, who = np.divmod(pairs, len(keys))
    levels = [periods.start(periods.numbers[when]), pandas.Series(keys, dtype=object).to_numpy()[who]]
    return rows, pandas.MultiIndex.from_arrays(levels, names=[_name(periods), "key"])


def _name(periods: Periods) -> str:
    return "document" if isinstance(periods.by, int) else periods.by


def _check_size(rows: int, num_topics: int, periods: Periods) -> None:
    if rows * num_topics > MAX_CELLS:
        first, last = periods.start(periods.numbers[[0, -1]])
        raise ValueError(f"by={periods.by!r} makes {rows:,} rows from {first} to {last}. Choose a longer period")
