"""How much of each period each topic takes."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..extras import require
from .periods import By, Periods, group, members

if TYPE_CHECKING:
    import pandas as pd

    from ..trace import Trace

MAX_CELLS = 10**8


def topic_sums(trace: "Trace", groups: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """By group and topic: the sum of the documents' shares, and how many documents there are.

    A reseeded topic counts only the documents since.
    """
    grouped = members(groups, size)
    sums = (grouped @ trace.topics).astype(float)
    documents = np.repeat(np.diff(grouped.indptr)[:, None], sums.shape[1], axis=1)
    for topic in np.flatnonzero(trace.births):
        since = trace.births[topic] + np.flatnonzero(groups[trace.births[topic] :] >= 0)
        sums[:, topic] = np.bincount(groups[since], trace.topics[since, topic], size)
        documents[:, topic] = np.bincount(groups[since], minlength=size)
    return sums, documents


def prevalence(trace: "Trace", times: Any, by: By, per_key: bool) -> "pd.DataFrame":
    pandas = require("pandas", "prevalence")
    periods = group(times, by, trace.tokens > 0)
    name = "document" if times is None else periods.by
    if not per_key:
        first, last = periods.numbers[[0, -1]] if len(periods) else (0, -1)
        _check_size(last - first + 1, trace, periods)
        rows = np.r_[periods.numbers - first, -1][periods.of_document]
        index = pandas.Index(periods.start(np.arange(first, last + 1)), name=name)
    elif trace.keys is None:
        raise ValueError("per_key needs a trace with keys: model.trace(corpus, keys=...)")
    else:
        codes, keys = trace.key_codes()
        counted, rows = periods.of_document >= 0, np.full(len(trace), -1)
        pairs, rows[counted] = np.unique((periods.of_document * len(keys) + codes)[counted], return_inverse=True)
        _check_size(len(pairs), trace, periods)
        when, who = np.divmod(pairs, len(keys))
        levels = [periods.start(periods.numbers[when]), pandas.Series(keys, dtype=object).to_numpy()[who]]
        index = pandas.MultiIndex.from_arrays(levels, names=[name, "key"])
    sums, documents = topic_sums(trace, rows, len(index))
    return pandas.DataFrame(sums / np.where(documents, documents, np.nan), index, trace.labels)


def _check_size(rows: int, trace: "Trace", periods: Periods) -> None:
    if rows * len(trace.labels) > MAX_CELLS:
        first, last = periods.start(periods.numbers[[0, -1]])
        raise ValueError(f"by={periods.by!r} makes {rows:,} rows from {first} to {last}. Choose a longer period")
