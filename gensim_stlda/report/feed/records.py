"""One line of a feed as a text, a time and a key."""

import json
from collections.abc import Hashable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from math import isnan
from typing import Any, NamedTuple

from ...stories.times import one_time
from ...text.columns import by_usual_name
from ...text.tables import tidy_name
from ...text.timestamps import EPOCH_UNITS, parse_times
from . import lines

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # Python writes a missing value as NaN.

Field = str | bool | None  # None is the obvious one, and False none.


class Record(NamedTuple):
    text: str
    time: datetime | None
    key: Hashable
    id: Any  # The line's own, to hand back.


class RecordReader:
    """Reads objects whose fields are named as a table's columns are, and bare strings."""

    def __init__(self, text: list[str] | None, time: Field, key: Field, time_format: str | None) -> None:
        self._text, self._time, self._key, self._time_format = text, time, key, time_format

    def read(self, line: bytes) -> Record:
        """A ValueError says what is wrong with the line."""
        fields = _parsed(line)
        names = tuple(fields)
        parts = [fields.get(name) for name in self._text or [_obvious(names, "text")]]
        texts = [part for part in parts if isinstance(part, str)]
        if not texts:
            raise ValueError(f"it has no text. Its fields are {', '.join(map(repr, names)):.200}. Name one with --text")
        time = fields.get(_obvious(names, "time") if self._time is None else self._time)
        key = fields.get(_obvious(names, "key") if self._key is None else self._key)
        given_id = fields.get("id")
        return Record(
            "\n".join(texts), self._moment(time), tidy_name(key), given_id if type(given_id) in (str, int) else None
        )

    def _moment(self, time: Any) -> datetime | None:
        if time is None or time == "":
            return None
        form = self._time_format
        if form is None and type(time) is int and 10**12 <= time < 9 * 10**12:
            form = "ms"
        try:
            # The usual formats do without pandas, which is slow over one value and may not be installed.
            if form in EPOCH_UNITS:
                return EPOCH + timedelta(seconds=float(time) // (EPOCH_UNITS[form] / EPOCH_UNITS["s"]))
            if form:
                time = datetime.strptime(str(time), form) if "%" in form else parse_times([time], 1, form)[0]
            seconds = one_time(time).item()
            return None if isnan(seconds) else EPOCH + timedelta(seconds=seconds)
        except (TypeError, OverflowError):
            raise ValueError(f"{time!r:.60} is not a time") from None


def _parsed(line: bytes) -> dict[Any, Any]:
    if len(line) > lines.MAX_LINE_BYTES:
        raise ValueError(f"it is longer than {lines.MAX_LINE_BYTES:,} bytes")
    try:
        value = DECODER.decode(line.decode("utf-8").removeprefix("\ufeff"))
        if not isinstance(value, dict | str):
            raise ValueError("it is neither an object nor a string")
        return {"text": value} if isinstance(value, str) else _flat(value)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON: {error.msg} (column {error.pos + 1:,})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _flat(fields: dict[str, Any]) -> dict[str, Any]:
    """A nested field gets a name such as `user.name`."""
    for name in [name for name, value in fields.items() if type(value) is dict]:
        fields |= {f"{name}.{inner}": value for inner, value in _flat(fields.pop(name)).items()}
    return fields


@lru_cache(256)
def _obvious(names: tuple[str, ...], role: str) -> Any:
    found = next(filter(None, by_usual_name(names, role)), [None])
    if len(found) > 1:
        raise ValueError(f"the {role} could be in any of {', '.join(map(repr, found)):.200}. Name one with --{role}")
    return found[0]
