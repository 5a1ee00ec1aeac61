"""Events: rises that tell of the same thing at the same time, joined and described."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import tuning
from ..analysis.labels import without_repeats
from ..analysis.periods import span_text
from ..extras import require
from .news import echo, variety
from .rises import Rise, find_rises
from .timeline import Documents, Timeline

if TYPE_CHECKING:
    import pandas as pd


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
    """The evidence for the rise, in nats, scaled down as far as it looks like a template or a change of source."""
    documents: list[int]
    """All its documents' rows in the trace, in order, copies included."""
    typical: list[int]
    """The rows of its most typical documents, best first."""
    topics: list[tuple[int, float]]
    """The topics that it falls under and their shares of it, largest first, if `events` was given topics."""

    def __str__(self) -> str:
        span = span_text(self.start, self.stop)
        return f"{span}, {len(self.documents):,} documents: {', '.join(map(str, self.words))}"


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


def find_events(
    documents: Documents,
    originals: np.ndarray,
    words: list[str],
    times: np.ndarray | None,
    mixtures: np.ndarray | None,
    topn: int,
) -> list[Event]:
    """`originals` has, for each row of the trace, the row that it is a copy of, or its own."""
    timeline, events, dates = Timeline(documents), [], _dates(times, len(originals))
    period_rows = np.r_[documents.rows, len(originals)][timeline.edges]
    for rise in _join(timeline, find_rises(timeline)):
        own = documents.rows[rise.documents]
        span = np.arange(own[0], period_rows[timeline.span(rise.documents)[1]])
        rows = span[np.isin(originals[span], own)]
        ids, sums, risen = timeline.profile(rise.documents)
        weights = sums * risen
        order = np.argsort(-weights, kind="stable")
        top = order[: tuning.RISE_WORDS]
        fit = documents.keywords[rise.documents][:, ids[top]] @ weights[top]
        periods = timeline.period[rise.documents]
        busiest = own[periods == _commonest(periods)]
        start, peak, stop = np.sort(dates[[rows[0], busiest[len(busiest) // 2], rows[-1]]]).tolist()
        events.append(
            Event(
                story=_commonest(documents.story[rise.documents]),
                start=start,
                peak=peak,
                stop=stop,
                words=without_repeats((words[word] for word in ids[order]), topn),
                score=_score(timeline, rise),
                documents=rows.tolist(),
                typical=own[np.argsort(-fit, kind="stable")[:topn]].tolist(),
                topics=[] if mixtures is None else _main_topics(mixtures[own]),
            )
        )
    return sorted(events, key=lambda event: -event.score)


def _join(timeline: Timeline, found: Iterable[Rise]) -> list[Rise]:
    """Each rise, strongest first, joins the most similar leader that it touches in time, or becomes a leader."""
    rises = sorted(found, key=lambda rise: -_score(timeline, rise))
    leaders: list[Rise] = []
    vectors: list[tuple[np.ndarray, np.ndarray]] = []  # Each leader's risen words.
    dense = np.zeros(timeline.by_word.shape[0])
    spans = np.empty((len(rises), 2), np.int64)  # Each leader's first and last period.
    for rise in rises:
        periods = timeline.numbers[timeline.period[rise.documents]]
        best, most = None, tuning.SAME_EVENT_SIMILARITY
        words, weights = _risen_words(timeline, rise)
        dense[words] = weights
        firsts, lasts = spans[: len(leaders)].T
        for i in np.flatnonzero((firsts <= periods[-1] + 1) & (periods[0] - 1 <= lasts)):
            inside = np.mean((firsts[i] <= periods) & (periods <= lasts[i]))
            similarity = dense[vectors[i][0]] @ vectors[i][1] * max(inside, tuning.SAME_EVENT_LEAST_OVERLAP)
            if similarity > most:
                best, most = i, similarity
        dense[words] = 0
        if best is not None:
            leaders[best] = _absorb(timeline, leaders[best], rise)
            vectors[best] = _risen_words(timeline, leaders[best])
        elif rise.unity >= tuning.LEAST_UNITY:
            spans[len(leaders)] = periods[[0, -1]]
            leaders.append(rise)
            vectors.append((words, weights))
    return leaders


def _absorb(timeline: Timeline, leader: Rise, rise: Rise) -> Rise:
    """The leader keeps its dates, which build-up and aftermath would blur. Evidence adds up only at its peak."""
    documents = timeline.within(rise.documents, *timeline.span(leader.documents))
    peak = timeline.within(rise.peak, *timeline.span(leader.peak))
    evidence = leader.evidence + rise.evidence * len(peak) / len(rise.peak)
    return leader._replace(
        documents=np.union1d(leader.documents, documents),
        peak=np.union1d(leader.peak, peak),
        evidence=evidence,
        near=np.union1d(leader.near, rise.near),
        usual_rate=leader.usual_rate + rise.usual_rate,
    )


def _score(timeline: Timeline, rise: Rise) -> float:
    """Echo and variety are judged on the whole event. Judged one by one, a day's many small tables would pass."""
    lasting = echo(timeline, rise.documents, rise.near, rise.usual_rate)
    return rise.evidence * rise.unity * lasting * variety(timeline, rise.peak)


def _risen_words(timeline: Timeline, rise: Rise) -> tuple[np.ndarray, np.ndarray]:
    """A vector of length 1. The root brings out the lesser words, which are what two sides of one event share."""
    words, sums, risen = timeline.profile(rise.documents)
    weights = np.sqrt(sums) * risen
    return words, weights / max(float(np.linalg.norm(weights)), 1e-9)


def _commonest(values: np.ndarray) -> int:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()])


def _main_topics(mixtures: np.ndarray) -> list[tuple[int, float]]:
    shares = mixtures.mean(axis=0, dtype=float)
    order = np.argsort(-shares, kind="stable")[: max(np.count_nonzero(shares >= tuning.EVENT_TOPIC_SHARE), 1)]
    return list(zip(order.tolist(), shares[order].tolist(), strict=True))


def _dates(times: np.ndarray | None, documents: int) -> np.ndarray:
    """Each row's time, where a missing one is that of the row before. Without times, the row's number."""
    if times is None or not len(known := np.flatnonzero(~np.isnat(times))):
        return np.arange(documents)
    return times[known[(known.searchsorted(np.arange(documents), "right") - 1).clip(0)]]
