"""What users know about each document, as a design matrix, as groups and as clusters."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..extras import require
from ..text.timestamps import parse_times

MAX_TERMS = 500
MAX_DESIGN_CELLS = 2**28
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
SECONDS_IN_A_YEAR = 365.2425 * 86_400


class Design(NamedTuple):
    matrix: np.ndarray
    """Documents by terms."""
    documents: np.ndarray
    """The positions of its rows."""
    terms: list[str]
    versus: list[str | None]
    """For a term that is one level of a category, the level that it is compared with."""


def as_column(values: Any, documents: int, name: str) -> Any:
    """A pandas series, by position, in which blank text is missing."""
    pandas = require("pandas", "Comparing groups")
    if isinstance(values, str | bytes) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) != 1:
        raise TypeError(f"{name} takes one value for each document, not {type(values).__name__}")
    column = pandas.Series(values if hasattr(values, "dtype") else list(values)).reset_index(drop=True)
    if len(column) != documents:
        raise ValueError(f"{name} has {len(column):,} values for {documents:,} documents. Give one each, or None")
    if column.dtype.kind in "OU":
        column = column.mask(column.isin([value for value in column.unique() if not str(value).strip()]))
    return column


def cluster_codes(clusters: Any, keys: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A number for each document's cluster: from `clusters` if they are given, or else from the codes of the keys.

    Neighbours in a stream are alike too, so a group's n documents that have no cluster (code -1) form about √n
    consecutive blocks.
    """
    codes = keys.copy() if clusters is None else as_column(clusters, len(keys), "clusters").factorize()[0]
    loose = np.flatnonzero(codes < 0)
    loose = loose[np.argsort(groups[loose], kind="stable")]
    sizes = np.unique(groups[loose], return_counts=True)[1]
    first, size = np.repeat(sizes.cumsum() - sizes, sizes), np.repeat(sizes, sizes)
    codes[loose] = len(codes) + first + (np.arange(len(loose)) - first) * np.ceil(np.sqrt(size)) // size
    return codes


def design_matrix(columns: dict[str, Any], formula: str | None, has_words: np.ndarray) -> Design:
    """Over the documents that have words, and a value for each covariate that the formula uses."""
    formulaic, pandas = (require(module, "Estimating effects") for module in ("formulaic", "pandas"))
    try:
        parsed = formulaic.Formula(formula or " + ".join(f"`{name}`" for name in columns))
        if hasattr(parsed, "lhs"):
            raise ValueError(f"the topics' shares are the outcome, so leave the left side and the ~ out of {formula!r}")
        # formulaic's own list of variables misses those in transforms such as bs(year).
        mentioned = {name.strip("`") for name in re.findall(r"`[^`]*`|[\w.]+", formula or "")}
        used = [name for name in columns if not formula or name in mentioned]
        if not used:
            raise ValueError(f"the formula {formula!r} names none of the covariates: {', '.join(columns)}")
        table = pandas.DataFrame({name: _covariate(columns[name], len(has_words), name, pandas) for name in used})
        table = table[has_words & table.notna().all(axis=1)]
        table = table.apply(lambda column: column.cat.remove_unused_categories() if hasattr(column, "cat") else column)
        _check_variety(table)
        matrix = parsed.get_model_matrix(table, output="sparse", na_action="ignore")
    except formulaic.errors.FormulaicError as error:
        raise ValueError(f"cannot use the formula {formula!r}: {error}") from None
    if matrix.shape[1] > _most_terms(table):
        raise ValueError(f"these covariates make {matrix.shape[1]:,} terms, and the limit is {_most_terms(table):,}")
    terms, matrix = list(matrix.model_spec.column_names), matrix.astype(float).toarray("F")
    if not (finite := np.isfinite(matrix)).all():
        row, term = np.argwhere(~finite)[0]
        raise ValueError(f"{terms[term]} is {matrix[row, term]} for document {table.index[row]}. It must be finite")
    versus = {
        f"{name}[T.{level}]": str(column.cat.categories[0])
        for name, column in table.select_dtypes("category").items()
        for level in column.cat.categories
    }
    return Design(matrix, table.index.to_numpy(), terms, [versus.get(term) for term in terms])


def named_columns(covariates: Any) -> dict[str, Any]:
    """The columns of a table, of a dict or of a list of records, or a lone column, under names fit for a formula."""
    pandas = require("pandas", "Estimating effects")
    if hasattr(covariates, "to_pandas"):
        covariates = covariates.to_pandas()
    if isinstance(covariates, np.ndarray) and covariates.ndim == 2:
        covariates = dict(enumerate(covariates.T))
    elif isinstance(covariates, list) and covariates and isinstance(covariates[0], Mapping):
        covariates = pandas.DataFrame(covariates)
    elif not isinstance(covariates, Mapping | pandas.DataFrame):
        covariates = {getattr(covariates, "name", None) or "x": covariates}
    columns = {_formula_name(str(name)): values for name, values in covariates.items()}
    if not columns or len(columns) != len(covariates.keys()):
        raise ValueError("covariates takes one or more columns, each with a name of its own")
    return columns


def _formula_name(name: str) -> str:
    """In a formula, 0 and 1 are about the intercept, and backticks enclose a name."""
    return f"x{name}" if name.isdigit() or name == "Intercept" else name.replace("`", "'")


def _covariate(values: Any, documents: int, name: str, pandas: Any) -> Any:
    """Numbers as floats, times and durations as years, and anything else as categories."""
    column = as_column(values, documents, name)
    kind = pandas.api.types.infer_dtype(column)
    if kind in ("timedelta64", "timedelta"):
        return pandas.to_timedelta(column).dt.total_seconds().to_numpy() / SECONDS_IN_A_YEAR
    dated = kind == "string" and all(map(ISO_DATE.match, column.dropna().unique()))
    if dated or kind in ("datetime64", "datetime", "date", "period") or column.dtype.kind == "M":
        elapsed = parse_times(column, documents) - np.datetime64("1970")
        return 1970 + elapsed / np.timedelta64(1, "s") / SECONDS_IN_A_YEAR
    if kind in ("integer", "floating", "mixed-integer-float", "decimal", "boolean"):
        return column.to_numpy(float, na_value=np.nan)
    return column if kind == "categorical" else column.astype(object).astype("category")


def _most_terms(table: Any) -> int:
    return min(MAX_TERMS, MAX_DESIGN_CELLS // len(table))


def _check_variety(table: Any) -> None:
    if not len(table):
        raise ValueError("no document has both words and a value for every covariate")
    for name, values in table.nunique().items():
        if values == 1:
            raise ValueError(f"{name} is {table[name].iloc[0]} for every document, so there is nothing to compare")
        if hasattr(table[name], "cat") and values > _most_terms(table):
            raise ValueError(
                f"{name} has {values:,} different values, such as {table[name].iloc[0]!r}: too many groups to compare. "
                "If they are numbers or times, convert them with pandas.to_numeric or pandas.to_datetime"
            )
