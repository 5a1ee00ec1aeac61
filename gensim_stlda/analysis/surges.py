"""Finds the windows in which a series of counts stands above its own history."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from .. import tuning


class Surge(NamedTuple):
    """Series `row` over periods `first` to `stop`, with its rate there and in its history."""

    score: float
    row: int
    first: int
    stop: int
    rate: float
    usual: float


def evidence(count: Any, size: Any, other: Any, other_size: Any) -> np.ndarray:
    """The log-likelihood ratio of two Poisson rates against one, or 0 unless `count / size` is the higher."""
    rate, usual, both = count / size, other / np.maximum(other_size, 1), (count + other) / (size + other_size)
    return (rate > usual) * (xlogy(count, rate) + xlogy(other, usual) - xlogy(count + other, both))


def find_surges(
    counts: sparse.csr_array,
    exposure: np.ndarray,
    numbers: np.ndarray,
    least_noise: np.ndarray,
    bar: float,
    least_history: int,
    widest: int,
) -> list[Surge]:
    """Each row's best windows that score above `bar` and do not overlap.

    `counts` is series by periods, `exposure` the periods' documents, and `numbers` their places in the calendar.
    The score is the `evidence` divided by the series' noise. A window spans up to `widest` places, and its history is
    `least_history` periods or four times its own.
    """
    periods = len(exposure)
    if periods < 2 or not counts.nnz:
        return []
    counts.sort_indices()
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    firsts, noise = counts.indices, np.maximum(_noise(counts, rows, exposure), least_noise)
    cells = rows * periods + firsts
    total, exposed = np.r_[0, counts.data.cumsum(dtype=float)], np.r_[0, exposure.cumsum()]
    best = np.zeros((4, len(cells)))  # For the window that starts at each cell: score, stop, rate and usual rate.
    for width in _widths(widest):
        ends = cells.searchsorted(rows * periods + numbers.searchsorted(numbers + width)[firsts])
        at = np.flatnonzero(total[ends] - total[:-1] >= tuning.SURGE_COUNT)
        row, first, stop = rows[at], firsts[at], firsts[ends[at] - 1] + 1
        count, size = total[ends[at]] - total[at], exposed[stop] - exposed[first]
        # Where the past is too short, the periods after the window stand in for it.
        history = np.maximum(least_history, 4 * (stop - first))
        low = np.maximum(first - history, 0)
        high = np.minimum(stop + history - (first - low), periods)
        around = total[cells.searchsorted(row * periods + high)] - total[cells.searchsorted(row * periods + low)]
        other, other_size = np.maximum(around - count, 0), exposed[high] - exposed[low] - size
        rate, usual = count / size, other / np.maximum(other_size, 1)
        scores = evidence(count, size, other, other_size) / noise[row]
        better = (rate >= tuning.SURGE_RATIO * usual) & (scores > best[0, at])
        best[:, at[better]] = [values[better] for values in (scores, stop, rate, usual)]

    surges, taken = [], np.zeros(len(cells), bool)
    found = np.flatnonzero(best[0] > bar)
    found = found[np.argsort(-best[0, found], kind="stable")]
    ends = cells.searchsorted(rows[found] * periods + best[1, found].astype(int))
    for cell, end in zip(found.tolist(), ends.tolist(), strict=True):
        if not taken[cell:end].any():
            taken[cell:end] = True
            score, _, rate, usual = best[:, cell].tolist()
            first, stop, rate = _trimmed(firsts[cell:end], counts.data[cell:end], exposed, rate, usual)
            surges.append(Surge(score, int(rows[cell]), first, stop, rate, usual))
    return surges


def _trimmed(
    periods: np.ndarray, counts: np.ndarray, exposed: np.ndarray, rate: float, usual: float
) -> tuple[int, int, float]:
    """The likeliest part of a window, and its rate. Only some widths were tried, so its edges may be quiet."""
    even = (rate - usual) / np.log(rate / max(usual, rate / 1000))  # The rate that is as likely under both.
    after = counts.cumsum(dtype=float) - even * exposed[periods + 1]
    before = counts.cumsum(dtype=float) - counts - even * exposed[periods]
    last = (after - np.minimum.accumulate(before)).argmax()
    first = before[: last + 1].argmin()
    size = exposed[periods[last] + 1] - exposed[periods[first]]
    return int(periods[first]), int(periods[last]) + 1, float(counts[first : last + 1].sum() / size)


def _widths(widest: int) -> list[int]:
    return np.unique(np.geomspace(1, widest, int(np.log(widest) / np.log(1.3)) + 1).round()).astype(int).tolist()


def _noise(counts: sparse.csr_array, rows: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """Each row's variance over its mean, from the typical step between periods, which a burst hardly moves.

    It is 0 for a row that is too sparse or short to tell.
    """
    noise = np.zeros(counts.shape[0])
    dense = np.flatnonzero(2 * np.bincount(rows, minlength=len(noise)) > len(exposure))
    if len(exposure) > 8:
        # The root of a Poisson rate has variance 1 / (4 × exposure), and the median of a squared normal is 0.455.
        steps = np.diff(np.sqrt(counts[dense].toarray() / exposure)) ** 2
        noise[dense] = np.median(4 * steps / (1 / exposure[1:] + 1 / exposure[:-1]), axis=1) / 0.455
    return noise
