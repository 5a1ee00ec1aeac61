"""The covariates of `analyze`, and their effects."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from .. import tuning
from ..analysis.covariates import as_column, named_columns
from ..extras import require
from ..text.columns import Frame, named
from ..text.tables import Table, tidy_name
from ..trace import Trace

REST = "the rest"
LIKE_A_NUMBER = r"[-+]?[\d.,' ]+([eE][-+]?\d+)?"
NO_NUMBER = r"#?n/?a|nan|null|none|[-.?]"


def read_covariates(covariates: Any, table: Table, times: np.ndarray | None) -> Frame:
    """A frame by position, from the names of some of the table's columns or from a table of their own."""
    names = [covariates] if isinstance(covariates, str) else covariates
    if isinstance(names, list | tuple) and len(names) <= table.frame.shape[1]:
        names = [named(table.frame, "covariates", name) for name in names]
        covariates = {name: times if name == table.time else _as_meant(table, name) for name in names}
    columns = {name: as_column(values, len(table), name) for name, values in named_columns(covariates).items()}
    return require("pandas", "Comparing groups").DataFrame(columns)


def _as_meant(table: Table, name: Hashable) -> Any:
    """A file's numbers may have been read as text, which would make each of them a group."""
    pandas, column = require("pandas", "Comparing groups"), table.frame[name]
    if name != table.key and pandas.api.types.infer_dtype(column) not in ("string", "mixed", "mixed-integer"):
        return column
    codes, distinct = column.astype(str).where(column.notna()).factorize()
    values = pandas.Series([*map(tidy_name, distinct), None], dtype="string")  # A missing value's code is -1.
    given = values.mask(values.str.fullmatch(NO_NUMBER, case=False).fillna(False)).dropna()
    if name != table.key and given.str.fullmatch(LIKE_A_NUMBER).sum() > len(given) / 2:
        numbers = pandas.to_numeric(given, errors="coerce")
        if numbers.notna().all():
            return numbers.reindex(values.index).to_numpy(float, na_value=np.nan)[codes]
        if len(given) > tuning.GROUPS_COMPARED:
            odd = given[numbers.isna()].iloc[0]
            raise ValueError(f"{name} holds numbers, but also {odd!r:.60}. Write each as 1234.5, or leave it empty")
    return values.to_numpy(object, na_value=None)[codes]


def estimate_effects(trace: Trace, columns: Frame) -> Frame:
    """Each covariate's effects, with the others held fixed.

    Among more than two groups none is a natural baseline, so each of the largest is compared with all the rest.
    """
    pandas = require("pandas", "Comparing groups")
    keys = pandas.Series(trace.key_codes()[0], columns.index)
    groups = {name: column for name, column in columns.items() if column.dtype.kind in "OUb"}
    keys_in = {name: keys.groupby(column, observed=True).nunique() for name, column in groups.items()}
    # Documents of one key are a cluster, unless the keys are the very groups that are compared.
    by_key = all(counts.max() > 1 for counts in keys_in.values())
    clusters = None if by_key else np.full(len(trace), None)
    many = [name for name in groups if len(keys_in[name]) > 2]
    frames = []
    if len(many) < columns.shape[1]:
        frame = trace.effects(columns, clusters)
        frames.append(frame[~frame["term"].str.startswith(tuple(f"{name}[" for name in many))])
    for name in many:
        column = groups[name]
        sizes = column[trace.tokens > 0].value_counts()
        sizes = sizes[(sizes > 1) & (keys_in[name].reindex(sizes.index) > by_key)]
        for group in sizes.index[: tuning.GROUPS_COMPARED]:
            codes = np.where(column.isna(), -1, column.isin([group]))
            frame = trace.effects(
                columns.assign(**{name: pandas.Categorical.from_codes(codes, [REST, "it"])}), clusters
            )
            frames.append(frame[frame["term"] == f"{name}[T.it]"].assign(term=f"{name}[T.{group}]"))
    if not frames:
        raise ValueError(f"no group in {', '.join(many)} has enough documents to compare with the rest")
    return pandas.concat(frames, ignore_index=True)
