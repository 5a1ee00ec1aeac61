"""The documents that a page carries: all of them if they fit, and otherwise those that it quotes and a sample."""

from typing import Any

import numpy as np

from ... import tuning
from ..findings import Findings
from .dates import Dates
from .timeline import Timeline


def excerpt(text: Any, length: int) -> str:
    """The start of a text, cut after a word if it has spaces."""
    text = str(text).strip()
    if len(text) <= length:
        return text
    space = text.rfind(" ", length * 3 // 4, length)
    return f"{text[: length - 1 if space < 0 else space].rstrip()}…"


class Excerpts:
    """Candidates for the page, the most needed first, so that any number of the first ones make a good choice."""

    def __init__(self, found: Findings, quoted: list[int], members: list[int]) -> None:
        """`quoted` are the rows that the page shows as typical, and `members` some more from its events."""
        self._found = found
        sample = np.random.default_rng(0).permutation(np.flatnonzero(found.main_topics >= 0))
        self.total = len(sample)
        rows = list(dict.fromkeys([*quoted, *members, *sample[: tuning.PAGE_DOCUMENTS].tolist()]))
        texts, needed = [found.texts[row] for row in rows], len(set(quoted))
        self.length = _length_that_fits(texts, tuning.PAGE_TEXT_BYTES * len(texts) / max(self.total, len(texts)))
        self._texts: list[str] = []
        self._rows, size = np.array(rows), 0
        for text in texts:
            self._texts.append(excerpt(text, tuning.EXCERPT_LONGEST if len(self._texts) < needed else self.length))
            if (size := size + len(self._texts[-1])) > tuning.PAGE_TEXT_BYTES:
                break

    def __len__(self) -> int:
        return len(self._texts)

    def columns(self, count: int, timeline: Timeline, dates: Dates) -> dict[str, list]:
        """The first `count`, oldest first."""
        found, rows = self._found, self._rows[:count]
        moments = rows if found.times is None else found.times[rows]
        order = np.lexsort((rows, moments))
        rows, keys = rows[order], found.trace.keys
        distinct, codes = np.unique(moments[order], return_inverse=True)
        return {
            "row": rows.tolist(),
            "text": [self._texts[index] for index in order.tolist()],
            "date": np.array(list(map(dates.name, distinct.tolist())), object)[codes].tolist(),
            "period": timeline.of_document[rows].tolist(),
            "topic": found.main_topics[rows].tolist(),
            "share": np.rint(100 * np.nan_to_num(found.main_shares[rows])).astype(int).tolist(),
            "source": [] if keys is None else [source_name(keys[row]) for row in rows.tolist()],
        }


def source_name(key: Any) -> str:
    return "" if key is None else excerpt(key, tuning.PAGE_WORD_LENGTH)


def _length_that_fits(texts: list[Any], room: float) -> int:
    lengths, length = np.array([len(str(text)) for text in texts]), tuning.EXCERPT_LONGEST
    while length > tuning.EXCERPT_SHORTEST and np.minimum(lengths, length).sum() > room:
        length = max(length - 100, tuning.EXCERPT_SHORTEST)
    return length
