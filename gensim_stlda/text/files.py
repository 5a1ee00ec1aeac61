"""A file or a folder as a pandas frame. Dates stay as they are written, for `timestamps.parse_times`."""

import csv
import io
import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
import smart_open

from ..extras import require
from .columns import Frame, is_text_name
from .tokenizing import MAX_TEXT_LENGTH

TEXT_FILES = {".txt", ".text", ".md", ".html", ".htm", ""}
MAX_PADDING = 20  # Short rows are padded, so one very wide row could fill the memory.
HEAD_ROWS = 100
MAX_NOTE_ROWS = 10  # A sheet this short, beside a longer one, is a note about it.
SPACE = re.compile(r"\s*")
PLAIN_NUMBER = r"\s*-?(?:0|[1-9]\d{0,14})(?:\.\d+)?\s*"  # Not 007, nor an id too long for a float.


def read_file(path: str, encoding: str) -> Frame:
    """The rows of a file, whose name says its format, or a row for each text file below a folder."""
    if Path(path).is_dir():
        return _read_folder(Path(path), encoding)
    if "://" not in path and not Path(path).exists():
        advice = ". For one text, write [text]" if " " in path and not PurePath(path).suffix[1:].isalnum() else ""
        raise FileNotFoundError(f"No such file or folder: {path!r:.200}{advice}")
    with _opened(path, encoding) as (file, suffix):
        if suffix not in READERS:
            raise ValueError(f"its name must end in one of {', '.join(READERS)}, and then perhaps in .gz or .zip")
        return READERS[suffix](file, encoding)


def _pandas() -> Any:
    return require("pandas", "Reading a table")


@contextmanager
def _opened(path: str, encoding: str) -> Iterator[tuple[IO[bytes], str]]:
    """The file's uncompressed bytes, and the suffix of its format. An error in reading them will name the file."""
    try:
        with smart_open.open(path, "rb") as file:
            if not path.lower().endswith(".zip"):
                yield file, _format_of(path)
                return
            with zipfile.ZipFile(file) as archive:
                names = [name for name in archive.namelist() if not name.endswith("/") and not _is_hidden(name)]
                if len(names) != 1:
                    raise ValueError(f"it holds {len(names)} files. Unpack it, and give one file or a folder of texts")
                with archive.open(names[0]) as member:
                    yield member, _format_of(names[0])
    except UnicodeError as error:
        raise ValueError(
            f"cannot read {path}: it is not {encoding} text ({getattr(error, 'reason', error)}). Save it as UTF-8, or "
            "give its encoding (--encoding), such as 'cp1252' or 'utf-16'"
        ) from None
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if getattr(error, "errno", None) or "://" in path:
            raise
        raise ValueError(f"cannot read {path}: it is truncated or damaged ({error})") from None


def _format_of(name: str) -> str:
    path = PurePath(name)
    is_compressed = path.suffix.lower() in smart_open.compression.get_supported_extensions()
    return (path.with_suffix("") if is_compressed else path).suffix.lower()


def _is_hidden(name: str | PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in PurePath(name).parts)


def _as_text(file: IO[bytes], encoding: str) -> IO[str]:
    """With every kind of line end as a line feed."""
    return io.TextIOWrapper(file, "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding)


# Texts


def _read_folder(folder: Path, encoding: str) -> Frame:
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    names = [name for name in names if _format_of(name) in TEXT_FILES and not _is_hidden(name)]
    if not names:
        raise ValueError(f"{folder} holds no .txt, .md or .html files. To read a table, give its own path")
    names.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))  # 2.txt before 10.txt.
    texts = []
    for name in names:
        with _opened(str(folder / name), encoding) as (file, _), _as_text(file, encoding) as text:
            texts.append(text.read())
    return _pandas().DataFrame({"file": names, "text": texts})


def _read_lines(file: IO[bytes], encoding: str) -> Frame:
    with _as_text(file, encoding) as lines:
        texts = [line.rstrip("\n") for line in lines if not line.isspace()]
    if texts and all("\t" in text.strip() for text in texts):
        raise ValueError("each line has a tab, so it may be a table. Name it .tsv, or give its lines as a list")
    return _pandas().DataFrame({"text": texts})


# Grids of cells


def _read_delimited(file: IO[bytes], encoding: str) -> Frame:
    with _as_text(file, encoding) as text:
        lines = text.readlines()
    separator, escape = _sniff(lines)
    # In a lone column of texts, whatever looks like a separator is punctuation.
    named = [any(map(is_text_name, line.split(separator))) for line in lines[:5]]
    if named[:1] == [True] and not any(named[1:]) and separator not in lines[0]:
        separator = "\x1f"
    try:
        rows = _split(lines, delimiter=separator, escapechar="\\" if escape == "\\" else None)
    except ValueError:
        if separator not in "\t\x1f":
            raise
        rows = _split(lines, delimiter=separator, quoting=csv.QUOTE_NONE)  # Here a quote may be only text.
    frame = _below_header(_pandas().DataFrame(rows, dtype=object))
    for position, (_, column) in enumerate(frame.items()):
        if all(part.str.fullmatch(PLAIN_NUMBER).all() for part in (column.head().dropna(), column.dropna())):
            frame.isetitem(position, _pandas().to_numeric(column))
    return frame.infer_objects()


def _sniff(lines: list[str]) -> tuple[str, str]:
    """The separator and the escape. DuckDB's own reader is not used, since it skips rows that precede a wider one."""
    duckdb = require("duckdb", "Reading a CSV file")
    with TemporaryDirectory() as folder, duckdb.connect() as connection:
        with open(copy := Path(folder, "table.csv"), "w", encoding="utf-8", newline="") as file:
            file.writelines(lines)
        options = "all_varchar = true, comment = '', ignore_errors = true, sample_size = 2048, max_line_size = 30000000"
        try:
            return connection.execute(f"SELECT Delimiter, Escape FROM sniff_csv(?, {options})", [str(copy)]).fetchone()
        except duckdb.Error:  # Nothing fits. Reading it as plain CSV will say where it goes wrong.
            return ",", ""


def _split(lines: list[str], **dialect: Any) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_LENGTH))
    reader, rows, start = csv.reader(lines, strict=True, **dialect), [], 1
    try:
        for row in reader:
            rows.append(row)
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"the row on line {start} has a quote that is not closed or not doubled ({error})") from None
    width = max(map(len, rows), default=0)
    if width * len(rows) > MAX_PADDING * sum(map(len, rows)) + 10**6:
        raise ValueError("a row has far more cells than the others. Put each text in quotes")
    return [row if len(row) == width else row + [""] * (width - len(row)) for row in rows]


def _read_spreadsheet(file: IO[bytes], encoding: str) -> Frame:
    calamine = require("python_calamine", "Reading a spreadsheet")
    try:
        sheets = _pandas().read_excel(
            io.BytesIO(file.read()), None, header=None, dtype=object, engine="calamine", na_filter=False
        )
    except calamine.CalamineError as error:
        raise ValueError(f"it is not a spreadsheet, or is damaged or locked ({error})") from None
    filled = [name for name, cells in sheets.items() if len(cells) > MAX_NOTE_ROWS]
    if len(filled) > 1:
        raise ValueError(
            f"it has several sheets: {', '.join(map(repr, filled))}. Save one as a file, or give "
            "pandas.read_excel(path, sheet_name=...)"
        )
    return _below_header(max(sheets.values(), key=len)).infer_objects()


def _below_header(cells: Frame) -> Frame:
    """Name the columns by the first row that is more than half as full as most. Above it there can only be a title."""
    is_filled = cells.map(lambda cell: bool(str(cell).strip())).astype(bool)
    cells = cells.where(is_filled, None).loc[is_filled.any(axis=1), is_filled.any(axis=0)]
    if cells.empty:
        raise ValueError("it is empty")
    # The first column is not asked for a name, since an index has none.
    filled = 1 + cells.iloc[:HEAD_ROWS, 1:].notna().sum(axis=1).to_numpy()
    header = (2 * filled > np.median(filled)).argmax()
    names, frame = cells.iloc[header], cells.iloc[header + 1 :].reset_index(drop=True)
    if _pandas().isna(names.iloc[-1]) and len(stray := frame.iloc[:, -1].dropna()):
        raise ValueError(
            f"a row has more cells than the header, {', '.join(map(str, names.dropna())):.80}. If "
            f"{stray.iloc[0]!r:.60} is part of a text, put that text in quotes"
        )
    frame.columns = [f"column {i + 1}" if _pandas().isna(name) else str(name).strip() for i, name in enumerate(names)]
    return frame


# Records


def _read_json(file: IO[bytes], encoding: str) -> Frame:
    """JSON and JSON Lines are both a run of values."""
    with _as_text(file, encoding) as lines:
        content = lines.read()
    values, decode, position = [], json.JSONDecoder().raw_decode, 0
    try:
        while (position := SPACE.match(content, position).end()) < len(content):  # type: ignore[union-attr]
            value, position = decode(content, position)
            values.append(value)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not JSON ({error.msg})") from None
    except RecursionError:
        raise ValueError("its values are nested too deeply") from None
    rows = values[0] if len(values) == 1 else values
    if isinstance(rows, dict):
        tables = [part for part in rows.values() if isinstance(part, list) and part and isinstance(part[0], dict)]
        if len(tables) == 1:  # An API's answer, such as {"data": [...], "count": 10}.
            return from_records(tables[0])
        if all(isinstance(part, list | dict) for part in rows.values()):  # Columns, as pandas writes them.
            return _pandas().DataFrame(rows).reset_index(drop=True)
    return from_records(rows if isinstance(rows, list) else [rows])


def from_records(rows: list) -> Frame:
    """A frame of dicts, with nested ones as columns such as `user.name`, or of texts."""
    pandas = _pandas()
    is_record = [isinstance(row, dict) for row in rows]
    if not any(is_record):
        return pandas.DataFrame({"text": pandas.Series(rows, dtype=object)})
    if not all(is_record):
        stray = is_record.index(False)
        raise ValueError(f'row {stray + 1} is {rows[stray]!r:.40}, and not an object such as {{"text": "..."}}')
    frame = pandas.DataFrame(list(map(_flat, rows)), dtype=object)
    # pandas.array keeps whole numbers whole where there are gaps. As floats, long ids would be rounded.
    return pandas.DataFrame({name: pandas.array(column.to_numpy(na_value=None)) for name, column in frame.items()})


def _flat(record: dict) -> dict:
    if dict not in map(type, record.values()):
        return record
    flat: dict = {}
    for name, value in record.items():
        flat |= {f"{name}.{key}": item for key, item in value.items()} if isinstance(value, dict) else {name: value}
    return flat


def _read_parquet(file: IO[bytes], encoding: str) -> Frame:
    require("pyarrow", "Reading Parquet")
    return _pandas().read_parquet(io.BytesIO(file.read()))


READERS: dict[str, Callable[[IO[bytes], str], Frame]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], _read_delimited),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], _read_json),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"], _read_spreadsheet),
    ".parquet": _read_parquet,
    ".txt": _read_lines,
}
