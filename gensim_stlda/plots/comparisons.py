"""Differences between groups, with their intervals."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .canvas import BLUE, FONT_SIZE, LITERAL, ROW_INCHES, axes, check_topics, legend, name_rows, one_line, rows_that_fit

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_EFFECTS = 30


def effects(
    frame: "pd.DataFrame",
    term: str | None = None,
    topics: Any = None,
    false_discovery_rate: float = 0.05,
    ax: "Axes | None" = None,
) -> "Axes":
    """One term of :meth:`.Trace.effects`, by default the first: each topic's estimate and interval, in order of size.

    A dot is filled if its `q_value` is within `false_discovery_rate`. Without `topics`, it shows the 30 with the most
    evidence.
    """
    terms = list(dict.fromkeys(frame.term))
    if not terms:
        raise ValueError("there are no effects to draw: the frame is empty")
    if (term := terms[0] if term is None else term) not in terms:
        raise ValueError(f"term must be one of {one_line(', '.join(map(repr, terms)), 300)}, not {term!r}")
    rows = frame[frame.term == term]
    versus = rows.versus.iloc[0]
    if topics is None:
        rows = rows.sort_values("p_value", kind="stable").head(rows_that_fit(ax, MOST_EFFECTS))
    else:
        rows = rows[rows.topic.isin(check_topics(topics, frame.topic.max() + 1))]
    rows = rows.sort_values("estimate", ascending=False, kind="stable")
    ax = axes(ax, 6.5, 1.3 + ROW_INCHES * len(rows))

    places, found = np.arange(len(rows)), (rows.q_value <= false_discovery_rate).to_numpy()
    recurs = np.asarray(rows.get("recurs", np.ones(len(rows), bool)))
    estimates, lows, highs = 100 * rows[["estimate", "low", "high"]].to_numpy().T
    ax.axvline(0, color="0.3", linewidth=0.7)
    ax.hlines(places, lows, highs, color=BLUE, linewidth=1.2)
    drawn = {}
    for name, chosen, fill in (f"q ≤ {false_discovery_rate:g}", found, BLUE), ("not significant", ~found, "white"):
        drawn[name] = ax.plot(estimates[chosen], places[chosen], "o", color=BLUE, markerfacecolor=fill, markersize=4.5)[
            0
        ]
    if not recurs.all():
        drawn["† does not recur with other seeds"] = ax.plot([], [], " ")[0]
    name_rows(ax, [one_line(label, 42) + " †" * (not again) for label, again in zip(rows.label, recurs, strict=True)])
    ax.grid(axis="y", color="0.93")
    ax.set_axisbelow(True)
    ax.locator_params(axis="x", nbins=6)
    ax.tick_params(axis="x", labelsize=FONT_SIZE)
    ax.set_xlabel(_measure(term, versus), fontsize=FONT_SIZE, **LITERAL)
    spacing = {"handletextpad": 0.1, "columnspacing": 0.8, "handlelength": 1.2, "borderaxespad": 0.1}
    legend(
        ax, drawn.values(), drawn, loc="lower right", bbox_to_anchor=(1, 1), ncols=3, fontsize=FONT_SIZE - 1, **spacing
    )
    return ax


def _measure(term: str, versus: Any) -> str:
    if isinstance(versus, str):
        level = term.partition("[T.")[2].removesuffix("]")
        return f"{one_line(level, 24)} minus {one_line(versus, 24)}\n(percentage points of a document)"
    return f"Change for each unit of {one_line(term, 30)}\n(percentage points of a document)"
