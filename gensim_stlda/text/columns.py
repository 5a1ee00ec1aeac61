"""Which columns of a table hold the text, the time and the key."""

import re
from collections.abc import Collection, Hashable, Iterable
from typing import Any

from .. import tuning

Frame = Any  # pandas is optional.

# The usual names of each role's column. A name in an earlier group wins, and two of one group are ambiguous.
USUAL_NAMES = {
    "text": [
        "texts?|full ?text",
        "body|contents?|message|tweet|post|comments?|review|abstract|article|document|paragraph|sentence|transcript"
        r"|speech|selftext|feedback|narrative|texte|texto|testo|tekst|\w+ (text|body)",
    ],
    "time": [
        "time ?stamp|date ?time",
        "time|date|(created|published|posted|sent)( at| on| utc)?|pub ?date|datum|fecha",
        r"\w+ (date|timestamp)|date \w+",
        "year",
    ],
    "key": [
        "key|author",
        "user|(user|screen|author) ?name|user screen name|speaker|sender|account|autor|auteur",
        "(user|author) id",
        "source",
    ],
}


def is_text_name(name: str) -> bool:
    return re.fullmatch("|".join(USUAL_NAMES["text"]), _plain(name)) is not None


def by_usual_name(names: Collection[Hashable], role: str) -> list[list[Hashable]]:
    """Those of these names that are usual for a role, in groups from the most telling on."""
    return [[name for name in names if re.fullmatch(usual, _plain(name))] for usual in USUAL_NAMES[role]]


def named(frame: Frame, role: str, name: Hashable) -> Hashable:
    """The column that the user means by this name. Letter case and spacing do not matter."""
    found = [column for column in frame.columns if column == name]
    found = found or [column for column in frame.columns if _plain(column) == _plain(name)]
    if len(found) != 1:
        problem = "several columns are" if found else "no column is"
        raise ValueError(f"{role}={name!r}, but {problem} called that. The columns are {_listed(frame.columns)}")
    return found[0]


def obvious(frame: Frame, role: str) -> Hashable | None:
    """The column that plainly has this role. There need be no time or key."""
    usable = [(name, values) for name, column in frame.items() if len(values := _sample(column))]
    if role == "text":
        usable = [(name, values) for name, values in usable if any(isinstance(value, str) for value in values)]
    groups = by_usual_name([name for name, _ in usable], role)
    if role == "time":
        groups.insert(2, [name for name, values in usable if values.dtype.kind == "M"])
    if role == "text" and not any(groups):
        groups = [_prose(usable)]
    found = next(filter(None, groups), [])
    advice = f"Name one with {role}= (--{role})" + ("" if role == "text" else f", or give {role}=False for none")
    if len(found) > 1:
        raise ValueError(f"the {role} could be in any of {_listed(found)}. {advice}")
    if role == "text" and not found:
        raise ValueError(f"no column is plainly the text. The columns are {_listed(frame.columns)}. {advice}")
    return found[0] if found else None


def _prose(columns: list[tuple[Hashable, Any]]) -> list[Hashable]:
    """Of these columns of strings, the only one, or else those that hold sentences."""
    found = [name for name, values in columns if len(columns) == 1 or _is_prose(values)]
    if len(found) == 1 and _is_prose(found):
        raise ValueError(
            f"the first row has {found[0]!r:.80}, which may be a text or the name of a column. Add a header row, or "
            "name that column with text= (--text)"
        )
    return found


def _is_prose(values: Iterable[Any]) -> bool:
    """Two letters of a script without spaces count as a word."""
    words = [len(re.findall(r"(?<!\S)[^\W\d]|[\u0e00-\u0eff\u3040-\u9fff]{2}", str(value)[:200])) for value in values]
    return sum(words) >= tuning.PROSE_WORDS * len(words)


def _sample(column: Any) -> Any:
    values = column.dropna()
    return values.iloc[:: 1 + len(values) // 200]


def _plain(name: Hashable) -> str:
    """In lower case, with spaces between its words: `createdAt` and `Created_At` are "created at"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold())) or str(name)


def _listed(names: Iterable[Hashable]) -> str:
    return ", ".join(f"{name!r:.60}" for name in names)
