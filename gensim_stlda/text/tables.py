"""Strings, a data frame or a path, as a table whose text, time and key are known."""

import os
import unicodedata
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..extras import require
from . import columns
from .columns import Frame
from .files import from_records, read_file

Choice = Hashable | list[Hashable]


@dataclass(frozen=True)
class Table:
    """The user's rows, in their order and with their index, and the names of the columns that matter."""

    frame: Frame
    text: Choice
    time: Choice | None
    key: Hashable | None

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def texts(self) -> list[Any]:
        """One for each row, None where it is missing."""
        return self._joined(self.text, "\n")

    @property
    def times(self) -> Any:
        """One for each row, as they are written, for `parse_times`. None without a time column."""
        if self.time is None:
            return None
        return self._joined(self.time, " ") if isinstance(self.time, list) else _with_index(self.frame)[self.time]

    @property
    def keys(self) -> list[Hashable] | None:
        """One for each row, None where it is missing. None without a key column."""
        return None if self.key is None else list(map(tidy_name, self.values(self.key)))

    def values(self, column: Hashable) -> list[Any]:
        """A column as plain values, None where one is missing."""
        return _with_index(self.frame)[column].to_numpy(object, na_value=None).tolist()

    def _joined(self, choice: Choice, separator: str) -> list[Any]:
        if not isinstance(choice, list):
            return self.values(choice)
        rows = zip(*map(self.values, choice), strict=True)
        return [separator.join(str(part) for part in row if part is not None) or None for row in rows]


def read_table(
    data: Any, text: Choice = None, time: Choice = None, key: Hashable = None, encoding: str = "utf-8"
) -> Table:
    """Read strings, dicts, a pandas or Polars frame, or a path. :doc:`/text` lists the formats.

    :param text: The column of texts, or a list of columns to join. Without it, the obvious one.
    :param time: The column of times, or a list such as `["day", "hour"]`. Without it, the obvious one if there is one.
        False is none.
    :param key: The column that says whose stream a text belongs to, such as its author. As for `time`.
    :param encoding: That of a file of text.
    """
    frame = _as_frame(data, encoding)
    if frame.empty:
        raise ValueError(f"{os.fspath(data) if isinstance(data, str | os.PathLike) else 'the data'} has no rows")
    if text is False or isinstance(key, list):
        raise TypeError("text must name a column or several, and key one at most")
    choices = _with_index(frame)
    return Table(frame, _choose(choices, "text", text), _choose(choices, "time", time), _choose(choices, "key", key))


def tidy_name(name: Any) -> Hashable:
    """An author's or a label's name without the differences that a reader cannot see, or None for a blank one."""
    if isinstance(name, str):
        return unicodedata.normalize("NFKC", name).strip() or None
    if not isinstance(name, Hashable):
        raise ValueError(f"a key or a label must be a string or a number, not {name!r:.60}")
    return int(name) if isinstance(name, float) and name.is_integer() else name


def _as_frame(data: Any, encoding: str) -> Frame:
    pandas = require("pandas", "Reading a table")
    if isinstance(data, str | os.PathLike):
        return read_file(os.path.expanduser(data), encoding)
    if hasattr(data, "collect"):  # A lazy frame of Polars.
        data = data.collect()
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if isinstance(data, pandas.Series):
        return data.to_frame("text")
    if isinstance(data, pandas.DataFrame | Mapping):
        return pandas.DataFrame(data)
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise TypeError(f"expected texts, a data frame or a path, not {type(data).__name__}")
    return from_records(list(data))


def _with_index(frame: Frame) -> Frame:
    """An index of times can serve as a column, and so can one with a name."""
    index = frame.index
    name = "index" if index.name is None and index.dtype.kind == "M" else index.name
    return frame if name is None or name in frame.columns else frame.reset_index(names=[name]).set_axis(index)


def _choose(frame: Frame, role: str, choice: Choice) -> Any:
    if choice is None:
        return columns.obvious(frame, role)
    if choice is False:
        return None
    if isinstance(choice, list) and choice:
        return [columns.named(frame, role, name) for name in choice]
    if not isinstance(choice, Hashable):
        raise TypeError(f"{role} must be the name of a column, not {type(choice).__name__}. Add it to the table")
    return columns.named(frame, role, choice)
