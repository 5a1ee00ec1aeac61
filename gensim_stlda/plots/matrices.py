"""Tables of probabilities, as heat maps."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..extras import require
from ..state.history import TOP_WORDS
from .canvas import FONT_SIZE, ROW_INCHES, axes, check_topics, count, name_rows, percent, rows_that_fit, title

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def topic_history(model: Any, topic: int, topn: int = 10, ax: "Axes | None" = None) -> "Axes":
    """A topic's words through the stream: the `topn` of each period, in the order in which they mattered."""
    (topic,) = check_topics(topic, model.num_topics)
    periods = model.topic_history(topic, TOP_WORDS)
    probabilities = [dict(period.words) for period in periods]
    words = list(dict.fromkeys(word for period in periods for word, _ in period.words[:topn]))
    if not words:
        raise ValueError(f"topic {topic} has no history yet. The model must learn some documents first")
    table = np.array([[known.get(word, 0) for known in probabilities] for word in words])
    rows = np.argsort(-table.sum(axis=1), kind="stable")[: rows_that_fit(ax, 40)]
    rows = rows[np.argsort(table[rows] @ np.arange(len(periods)) / table[rows].sum(axis=1), kind="stable")]
    ax = axes(ax, 8, 1.4 + ROW_INCHES * len(rows))
    edges = [periods[0].start] + [period.stop for period in periods]
    _heat_map(ax, np.array(edges), table[rows], table.max(), [words[row] for row in rows], "probability")
    ax.set_xlabel("documents learned")
    count(ax.xaxis)
    title(ax, model.topic_labels()[topic])
    return ax


def transitions(model: Any, topics: Any = None, ax: "Axes | None" = None) -> "Axes":
    """A `TmLdaModel`'s transition matrix. Of more topics than fit, those with the strongest transitions to others."""
    matrix = model.transition_matrix
    others = matrix - np.diag(matrix.diagonal())
    if topics is None:
        strengths = np.maximum(others.max(axis=0), others.max(axis=1))
        topics = np.sort(np.argsort(-strengths, kind="stable")[: rows_that_fit(ax, 80)])
    chosen = check_topics(topics, len(matrix))
    cells, side = np.ix_(chosen, chosen), max(0.85 * ROW_INCHES * len(chosen), 3)
    ax = axes(ax, side + 3.8, side + 1)
    names = [f"{topic}: {', '.join(map(str, model.topic_words(topic, 3)))}" for topic in chosen]
    # The diagonal would take the whole scale.
    _heat_map(ax, np.arange(len(chosen) + 1) - 0.5, matrix[cells], others[cells].max() or 1, names, "probability")
    ax.set_xticks(range(len(chosen)), map(str, chosen), fontsize=FONT_SIZE - 1, rotation=90 * (len(chosen) > 12))
    ax.set(xlabel="the next document's topic", ylabel="this document's topic")
    return ax


def _heat_map(ax: "Axes", edges: np.ndarray, table: np.ndarray, top: float, names: list, measure: str) -> None:
    scale = require("matplotlib.colors", "Plotting").PowerNorm(0.7, 0, top)
    mesh = ax.pcolormesh(edges, np.arange(len(table) + 1) - 0.5, table, cmap="Blues", norm=scale)
    name_rows(ax, names)
    bar = ax.figure.colorbar(mesh, ax=ax, label=measure, aspect=40, extend="max" if table.max() > top else "neither")
    percent(bar.ax.yaxis)
