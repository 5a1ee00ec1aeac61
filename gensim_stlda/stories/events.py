"""Events: rises that tell of the same thing at the same time, joined and described."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..extras import require
from . import tuning
from .rises import Documents, RiseFinder

if TYPE_CHECKING:
    import pandas as pd

LEAST_TOPIC_SHARE = 0.1


class Event(NamedTuple):
    """A sudden rise of a story. Times are `datetime` values, or for a trace without times its row numbers."""

    story: int
    """The story that most of its documents are in, as in `StoryTrace.merged_story`."""
    start: Any
    """The time of its first document."""
    peak: Any
    """When its documents came fastest."""
    stop: Any
    """The time of its last document."""
    words: list[str]
    """The words that set it apart from the time before."""
    score: float
    """The evidence for the rise, in nats, scaled down as far as its documents repeat one another."""
    documents: list[int]
    """All its documents' rows in the trace, in order, copies included."""
    typical: list[int]
    """The rows of its most typical documents, best first."""
    topics: list[tuple[int, float]]
    """The topics that it falls under and their shares of it, largest first, if `events` was given topics."""

    def __str__(self) -> str:
        start, stop = (str(end).removesuffix(" 00:00:00") for end in (self.start, self.stop))
        return f"{start} to {stop}, {len(self.documents):,} documents: {', '.join(map(str, self.words))}"


def events_frame(events: list[Event]) -> "pd.DataFrame":
    """A pandas frame with a row for each event. It has their `size`, `first` document and most `typical` one."""
    pandas = require("pandas", "events_frame")
    columns: dict[str, Any] = {name: [getattr(event, name) for event in events] for name in Event._fields}
    columns["words"] = [", ".join(map(str, event.words)) for event in events]
    columns["size"] = [len(event.documents) for event in events]
    columns["first"] = [documents[0] for documents in columns.pop("documents")]
    columns["typical"] = [event.typical[0] for event in events]
    columns["topic"] = pandas.array([topics[0][0] if topics else None for topics in columns.pop("topics")], "Int64")
    return pandas.DataFrame(columns).rename_axis("event")


@dataclass(eq=False)
class _Group:
    """A leading rise and those that have joined it."""

    score: float
    documents: np.ndarray
    words: np.ndarray
    weights: np.ndarray  # The words' summed weights, at length 1.


def find_events(
    documents: Documents,
    originals: np.ndarray,
    words: list[str],
    times: np.ndarray | None,
    mixtures: np.ndarray | None,
    topn: int,
) -> list[Event]:
    """`originals` has, for each row of the trace, the row that it is a copy of, or its own."""
    finder, events, dates = RiseFinder(documents), [], _dates(times, len(originals))
    for group in sorted(_join(finder), key=lambda group: -group.score):
        own = documents.rows[group.documents]
        span = np.arange(own[0], own[-1] + 1)
        rows = span[np.isin(originals[span], own)]
        ids, weights, risen = finder.profile(group.documents)
        weights *= risen
        top = np.argsort(-weights, kind="stable")[: tuning.RISE_WORDS]
        fit = documents.keywords[group.documents][:, ids[top]] @ weights[top]
        periods = finder.period[group.documents]
        busiest = own[periods == _commonest(periods)]
        start, peak, stop = np.sort(dates[[rows[0], busiest[len(busiest) // 2], rows[-1]]]).tolist()
        events.append(
            Event(
                story=_commonest(documents.story[group.documents]),
                start=start,
                peak=peak,
                stop=stop,
                words=[words[word] for word in ids[top[:topn]]],
                score=float(group.score),
                documents=rows.tolist(),
                typical=own[np.argsort(-fit, kind="stable")[:topn]].tolist(),
                topics=[] if mixtures is None else _main_topics(mixtures[own]),
            )
        )
    return events


def _join(finder: RiseFinder) -> list[_Group]:
    """Each rise, strongest first, joins the most similar group whose leader it touches in time, or leads its own."""
    rises = sorted(finder.rises(), key=lambda rise: -rise.score)
    groups: list[_Group] = []
    spans = np.empty((len(rises), 2), np.int64)
    for rise in rises:
        first, last = finder.numbers[finder.period[rise.documents[[0, -1]]]]
        touching = np.flatnonzero((spans[: len(groups), 0] <= last + 1) & (first - 1 <= spans[: len(groups), 1]))
        alone = _group(finder, rise.score, rise.documents)
        similarity, best = max(((_cosine(alone, groups[i]), i) for i in touching), default=(0, 0))
        if similarity > tuning.SAME_EVENT_SIMILARITY:
            # What came before the leader is build-up, which would blur the date.
            later = rise.documents[finder.numbers[finder.period[rise.documents]] >= spans[best, 0]]
            score = groups[best].score + rise.score * len(later) / len(rise.documents)
            groups[best] = _group(finder, score, np.union1d(groups[best].documents, later))
        elif rise.is_one_story:
            spans[len(groups)] = first, last
            groups.append(alone)
    return groups


def _group(finder: RiseFinder, score: float, documents: np.ndarray) -> _Group:
    words, weights, _ = finder.profile(documents)
    return _Group(score, documents, words, weights / np.linalg.norm(weights))


def _cosine(group: _Group, other: _Group) -> float:
    _, ours, theirs = np.intersect1d(group.words, other.words, assume_unique=True, return_indices=True)
    return float(group.weights[ours] @ other.weights[theirs])


def _commonest(values: np.ndarray) -> int:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()])


def _main_topics(mixtures: np.ndarray) -> list[tuple[int, float]]:
    shares = mixtures.mean(axis=0, dtype=float)
    order = np.argsort(-shares, kind="stable")[: max(np.count_nonzero(shares >= LEAST_TOPIC_SHARE), 1)]
    return list(zip(order.tolist(), shares[order].tolist(), strict=True))


def _dates(times: np.ndarray | None, documents: int) -> np.ndarray:
    """Each row's time, where a missing one is that of the row before. Without times, the row's number."""
    if times is None or not len(known := np.flatnonzero(~np.isnat(times))):
        return np.arange(documents)
    return times[known[(known.searchsorted(np.arange(documents), "right") - 1).clip(0)]]
