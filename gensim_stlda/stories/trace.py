"""What a tracker reports, for one document and for many."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from .._core.stories.tracker import REPORT
from ..data.numbering import Numbering
from ..data.vocabulary import Vocabulary
from ..extras import require
from ..limits import check_whole
from .alerts import Alert
from .events import Event, find_events
from .timeline import Documents

if TYPE_CHECKING:
    import pandas as pd


class StoryStep(NamedTuple):
    """One document's report, from `StoryTracker.observe`. Positions count from the tracker's first document.

    An empty document is a story of its own, with a novelty of 0.
    """

    story: int
    """The story's id, which is the position of its first document."""
    novelty: float
    """The probability that it is the first document of a new story."""
    earlier: list[int]
    """The positions of up to three recent documents of its story, closest first."""
    event: int | None
    """The id of the announced event that it is part of."""
    alerts: list[Alert]
    """The events that opened or closed at this document."""


class Batch(NamedTuple):
    """What the tracker's loop gives for one chunk. `words` and `weights` are all its documents' keywords."""

    reports: np.ndarray
    words: np.ndarray
    weights: np.ndarray
    numbering: Numbering
    alerts: list[Alert]

    def step(self) -> StoryStep:
        story, novelty, earlier, event = self.reports.item(0)[:4]
        return StoryStep(story, novelty, [d for d in earlier.tolist() if d >= 0], event or None, self.alerts)


@dataclass(eq=False, repr=False)
class StoryTrace:
    """The fields of :class:`StoryStep` as arrays, with one row for each document, and the events among them."""

    alerts: list[Alert]
    """Every alert that `observe` would have given, in order."""
    times: np.ndarray | None
    """The times as `datetime64[s]`, if any were given."""
    _reports: np.ndarray
    _keywords: sparse.csr_array
    _words: list[str]

    @classmethod
    def gather(cls, batches: Iterable[Batch], vocabulary: Vocabulary, times: np.ndarray | None) -> Self:
        """:meta private:"""
        alerts: list[Alert] = []
        columns: dict[str, int] = {}
        reports, words, weights = [np.empty(0, REPORT)], [np.empty(0, np.int32)], [np.empty(0, np.float32)]
        for _, group in groupby(batches, lambda batch: id(batch.numbering)):
            run = list(group)
            ids = np.concatenate([batch.words for batch in run])
            to_column = np.zeros(ids.max(initial=-1) + 1, np.int32)
            to_column[ids] = 1
            used = np.flatnonzero(to_column)
            names = vocabulary.words(used.tolist(), run[0].numbering)
            to_column[used] = [columns.setdefault(name, len(columns)) for name in names]
            words.append(to_column[ids])
            weights += [batch.weights for batch in run]
            reports += [batch.reports for batch in run]
            alerts += [alert for batch in run for alert in batch.alerts]
        rows = np.concatenate(reports)
        matrix = np.concatenate(weights), np.concatenate(words), np.r_[0, rows["keywords"].cumsum()]
        return cls(alerts, times, rows, sparse.csr_array(matrix, (len(rows), len(columns))), list(columns))

    def __len__(self) -> int:
        return len(self._reports)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<documents={len(self)}, alerts={len(self.alerts)}>"

    @property
    def story(self) -> np.ndarray:
        """Each document's story, by the id that it had when the document came."""
        return self._reports["story"]

    @cached_property
    def merged_story(self) -> np.ndarray:
        """Each document's story, by the id that it had at the end of the trace. Group documents by this."""
        merges = self._reports[self._reports["merged"] >= 0]
        ids, places = np.unique(np.concatenate([self.story, merges["merged"]]), return_inverse=True)
        into = np.arange(len(ids))
        into[places[len(self) :]] = ids.searchsorted(merges["story"])
        return ids[_roots(into)[places[: len(self)]]]

    @property
    def novelty(self) -> np.ndarray:
        """The probability that each document starts a new story."""
        return self._reports["novelty"]

    @property
    def earlier(self) -> np.ndarray:
        """Three positions for each document, padded with -1."""
        return self._reports["earlier"]

    @property
    def positions(self) -> np.ndarray:
        """Each row's position among all the tracker's documents. In a new tracker's trace, it is the row's number."""
        return self._reports["position"]

    def events(self, topics: Any = None, *, topn: int = 8) -> list[Event]:
        """What happened: the stories that rose suddenly above their own past, largest first.

        This looks at the whole trace, so it dates and ranks events better than the alerts could.

        :param topics: A model's trace of the same documents, or their mixtures, to fill in each event's `topics`.
        :param topn: How many words and typical documents each event has.
        """
        topn, reports = check_whole("topn", topn, 1), self._reports
        mixtures = None if topics is None else np.asarray(getattr(topics, "topics", topics))
        if mixtures is not None and (mixtures.ndim != 2 or len(mixtures) != len(self)):
            raise ValueError(f"topics must have a row for each of the {len(self):,} documents, not {mixtures.shape}")
        rows = np.flatnonzero(reports["is_original"])
        if not len(rows):
            return []
        fields = (reports[name][rows] for name in Documents._fields[3:])
        documents = Documents(rows, self._keywords[rows], self.merged_story[rows], *fields)
        source = self.earlier[:, 0] - self.positions[0]
        originals = _roots(np.where((reports["is_original"] == 0) & (source >= 0), source, np.arange(len(self))))
        return find_events(documents, originals, self._words, self.times, mixtures, topn)

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame of each document's time, story after merges, novelty and closest earlier document."""
        pandas = require("pandas", "to_frame")
        columns: dict[str, Any] = {} if self.times is None else {"time": self.times}
        columns |= {"story": self.merged_story, "novelty": self.novelty}
        columns["earlier"] = pandas.arrays.IntegerArray(self.earlier[:, 0].copy(), self.earlier[:, 0] < 0)
        return pandas.DataFrame(columns, pandas.Index(self.positions, name="document"))


def _roots(parents: np.ndarray) -> np.ndarray:
    """Where each node's chain of parents ends, by pointer jumping. A root is its own parent."""
    while (parents != (grandparents := parents[parents])).any():
        parents = grandparents
    return parents
