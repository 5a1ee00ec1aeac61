"""A trace, along the stream."""

from collections.abc import Hashable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .. import tuning
from .._core.io.reader import gaps_as_none
from ..analysis.bursts import Burst
from ..analysis.periods import By, group
from ..analysis.prevalence import mean_shares, period_rows
from ..analysis.segments import Segment
from ..extras import require
from ..limits import check_whole
from ..stories import Event
from ..trace import Trace
from .canvas import BLUE, FONT_SIZE, GREY, RED, ROW_INCHES, axes, check_topics, count, legend, name_rows, rows_that_fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BARS = 600  # Beyond this, documents are drawn in bins.
MOST_CUTS = 150
EVERY_KEY: Any = ...
Span = TypeVar("Span", Burst, Event)


def prevalence(
    trace: Trace,
    times: Any = None,
    by: By = None,
    topics: Any = None,
    ax: "Axes | None" = None,
    *,
    intervals: Any = None,
) -> "Axes":
    """Topics' shares through time, a row for each, scaled to its own peak.

    `times` and `by` are as in :meth:`.Trace.prevalence`. Without `topics`, it shows the twelve that change most.

    :param intervals: The result of :meth:`.Trace.prevalence_intervals` for the same periods, to draw as bands.
    """
    periods = group(times, by, trace.tokens > 0)
    if not len(periods):
        raise ValueError("there is nothing to draw: no document has both words and a time")
    shares = mean_shares(trace.topics, trace.births, periods.of_document, len(periods))
    documents = np.bincount(periods.of_document + 1)[1:, None] * ~np.isnan(shares)
    sums = documents * np.nan_to_num(shares)
    solid = np.where(documents >= tuning.SOLID_PERIOD * np.median(documents.max(axis=1)), np.nan_to_num(shares), 0)
    if topics is None:
        usual = sums.sum(axis=0) / np.maximum(documents.sum(axis=0), 1)
        change = np.nansum(sums * np.log((shares + 1e-9) / (usual + 1e-9)), axis=0)
        topics = np.argsort(-change, kind="stable")[: rows_that_fit(ax, 12)]
        topics = topics[np.argsort(solid.argmax(axis=0)[topics], kind="stable")]
    chosen = check_topics(topics, len(trace.labels))
    ax = axes(ax, 9.5, 0.9 + len(chosen) * max(ROW_INCHES, min(4.5 / len(chosen), 1.5)))

    # Each period is a step from its start to its end, and a gap in the stream is left blank.
    edges = np.union1d(periods.numbers, periods.numbers + 1)
    x = periods.start(edges).repeat(2)[1:]
    steps = np.full((3, len(edges), len(chosen)), np.nan)  # The shares, and their intervals' ends.
    steps[0, edges.searchsorted(periods.numbers)] = shares[:, chosen]
    if intervals is not None:
        starts = periods.start(periods.numbers)
        if not np.array_equal(intervals[0].index, period_rows(periods, len(trace.labels))[1]):
            raise ValueError("the intervals are for other periods. Give prevalence_intervals the same times and by")
        steps[1:, edges.searchsorted(periods.numbers)] = [end.loc[starts].to_numpy()[:, chosen] for end in intervals]
    peaks = np.nan_to_num(shares[:, chosen]).max(axis=0)
    scales = [solid[:, topic].max() or peak for topic, peak in zip(chosen, peaks, strict=True)]
    room = 1 if intervals is None else tuning.ROOM_FOR_INTERVALS
    for row, (scale, peak) in enumerate(zip(scales, peaks, strict=True)):
        top, low, high = (
            row + 0.45 - 0.9 * np.minimum(steps[..., row].repeat(2, axis=1)[:, :-1] / (room * scale or 1), 1)
        )
        if intervals is None:
            ax.fill_between(x, row + 0.45, top, color=BLUE, linewidth=0.4)
        else:
            ax.axhline(row + 0.45, color="0.8", linewidth=0.5)
            ax.fill_between(x, low, high, color=BLUE, alpha=0.25, linewidth=0)
            ax.plot(x, top, color=BLUE, linewidth=1)
        # A period with few documents may rise past the scale. It is cut off there, and marked.
        if len(cut := np.flatnonzero(steps[0, :, row] > room * scale)):
            middles = x[2 * cut] + (x[2 * cut + 1] - x[2 * cut]) / 2
            ax.plot(middles, np.full(len(cut), row - 0.4), "^", color=RED, markersize=3)
        _note(ax, row, f"{peak:.1%}" + (f", cut at {room * scale:.1%}" if len(cut) else ""))
    _note(ax, -0.5, "peak", "bottom")
    name_rows(ax, [trace.labels[topic] for topic in chosen])
    ax.set_xlim(x[0], x[-1])
    _time_axis(ax, times is not None)
    return ax


def bursts(found: Sequence[Burst], topn: int = 20, ax: "Axes | None" = None) -> "Axes":
    """The first `topn` of :meth:`.Trace.bursts` in order of time, each with its words and its share."""
    ax, shown = _spans(found, topn, ax)
    for row, burst in enumerate(shown):
        _note(ax, row, f"{burst.share:.1%} from {burst.usual:.1%}")
    name_rows(ax, [", ".join(burst.words[:4]) or burst.label for burst in shown])
    return ax


def events(found: Sequence[Event], topn: int = 20, ax: "Axes | None" = None) -> "Axes":
    """The first `topn` of :meth:`.StoryTrace.events` in order of time. A dot at each peak has the score as its area."""
    ax, shown = _spans(found, topn, ax)
    largest = max((event.score for event in shown), default=0) or 1
    areas = [10 + 110 * event.score / largest for event in shown]
    ax.scatter([event.peak for event in shown], range(len(shown)), areas, RED, edgecolors="white", zorder=3)
    for row, event in enumerate(shown):
        _note(ax, row, f"{len(event.documents):,}")
    _note(ax, -0.5, "documents", "bottom")
    name_rows(ax, [", ".join(map(str, event.words[:4])) for event in shown])
    return ax


def _spans(found: Sequence[Span], topn: int, ax: "Axes | None") -> tuple["Axes", list[Span]]:
    """A bar for each of the first `topn`, and those in order of time, which is that of the rows."""
    shown = sorted(found[: rows_that_fit(ax, check_whole("topn", topn, 1))], key=lambda span: span.start)
    ax = axes(ax, 9.5, 1 + 1.2 * ROW_INCHES * len(shown))
    for row, span in enumerate(shown):
        ax.fill_between([span.start, span.stop], row - 0.35, row + 0.35, color=BLUE, linewidth=1.5)
    ax.grid(axis="y", color="0.92")
    ax.set_axisbelow(True)
    _time_axis(ax, bool(shown) and isinstance(shown[0].start, datetime))
    return ax, shown


def dependency(
    trace: Trace,
    segments: Sequence[Segment] | None = None,
    start: int = 0,
    stop: int | None = None,
    key: Hashable = EVERY_KEY,
    ax: "Axes | None" = None,
) -> "Axes":
    """The link scores of documents `start` to `stop`, or of one key's among them, and where segments begin.

    `segments` defaults to `trace.segments()`. A long stretch is drawn as the median and spread of bins of documents.
    """
    positions = np.arange(len(trace))[start:stop]
    if key is not EVERY_KEY:
        (codes, keys), key = trace.key_codes(), gaps_as_none(key)
        positions = positions[codes[positions] == (keys.index(key) if key in keys else -1)]
    if not len(positions):
        raise ValueError(f"none of the trace's {len(trace):,} documents has that key and lies between start and stop")
    segments = trace.segments() if segments is None else segments
    cuts = np.flatnonzero(np.isin(positions, [segment.start for segment in segments]))
    ax, link = axes(ax, 9.5, 3.4), trace.link[positions]
    x = positions if key is EVERY_KEY else np.arange(len(positions))
    drawn: dict[str, Any] = {}
    if len(x) <= MOST_BARS:
        for name, part, color in ("continues", np.maximum(link, 0), BLUE), ("breaks", np.minimum(link, 0), RED):
            drawn[name] = ax.stairs(part, np.r_[x, x[-1] + 1] - 0.5, fill=True, color=color)
    else:
        bins = np.array_split(np.arange(len(x)), min(len(x) // 30, MOST_BARS // 2))
        low, median, high = np.transpose([np.percentile(link[part], [10, 50, 90]) for part in bins])
        middles = [x[part].mean() for part in bins]
        drawn[f"median of {len(bins[0]):,} documents"] = ax.plot(middles, median, color=BLUE, linewidth=1)[0]
        drawn["10th to 90th percentile"] = ax.fill_between(middles, low, high, color=BLUE, alpha=0.2, linewidth=0)
    # Many cuts become a strip, darker where they are dense.
    height, alpha = (1.0, 1.0) if len(cuts) <= MOST_CUTS else (0.05, max(min(2 * MOST_CUTS / len(cuts), 1), 0.01))
    ax.vlines(x[cuts] - 0.5, 0, height, "black", linewidth=0.6, alpha=alpha, transform=ax.get_xaxis_transform())
    drawn[f"segment starts ({len(cuts):,})"] = ax.plot([], [], "|", color="black", markersize=10)[0]
    ax.axhline(0, color=GREY, linewidth=0.6)
    ax.margins(x=0.005, y=0.1)
    legend(ax, drawn.values(), drawn, loc="lower left", bbox_to_anchor=(0, 1), ncols=3, fontsize=FONT_SIZE)
    ax.set(xlabel="document" if key is EVERY_KEY else "the key's documents", ylabel="link (log Bayes factor)")
    count(ax.xaxis)
    return ax


def _note(ax: "Axes", row: float, text: str, align: str = "center") -> None:
    """A figure in the right margin."""
    ax.text(1.01, row, text, transform=ax.get_yaxis_transform(), va=align, color=GREY, size=FONT_SIZE, usetex=False)


def _time_axis(ax: "Axes", dated: bool) -> None:
    if dated:
        dates = require("matplotlib.dates", "Plotting")
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ax.xaxis.get_major_locator()))
    else:
        ax.set_xlabel("document")
        count(ax.xaxis)
