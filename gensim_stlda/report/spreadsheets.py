"""CSV files in which text stays text."""

import csv
from pathlib import Path
from typing import Any

from ..saving.locations import writing
from ..text.columns import Frame

FORMULA = r"[\t\r]|\s*[=+\-@＝＋－＠]"
NUMBER = r"[+-]?\d+([.,]\d+)?"


def write_csv(frame: Frame, path: Path) -> None:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    header = _as_text(frame.columns.to_series()).tolist()
    frame = frame.set_axis(range(len(header)), axis=1)
    for position, column in frame.items():
        if column.dtype.kind in "OU":
            frame[position] = _as_text(column)
    with writing(path) as file:
        frame.to_csv(
            file, header=header, index=False, encoding="utf-8-sig", errors="replace", quoting=csv.QUOTE_NONNUMERIC
        )


def _as_text(column: Any) -> Any:
    cells = column.astype(object).map(str, na_action="ignore").astype("string[python]").fillna("")
    return cells.mask(cells.str.match(FORMULA) & ~cells.str.fullmatch(NUMBER), "'" + cells)
