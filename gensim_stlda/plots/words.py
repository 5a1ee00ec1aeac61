"""Topics' words, as bars."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..limits import check_whole
from .canvas import BLUE, RED, ROW_INCHES, axes, check_topics, name_rows, percent, rows_that_fit, title

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def top_words(model: Any, topics: Any = None, topn: int = 8, ax: "Axes | None" = None) -> "Axes":
    """Topics' shares of the tokens, with their top words: the largest topics, or those in a list.

    For one topic's number, its words' probabilities. The model may be an `LdaModel` too.
    """
    topn = check_whole("topn", topn, 1)
    state = model.state
    tokens = state.topic_tokens if hasattr(state, "topic_tokens") else state.sstats.sum(axis=1)
    if topics is None:
        topics = np.argsort(-tokens, kind="stable")[: rows_that_fit(ax)]
    chosen = check_topics(topics, model.num_topics)
    given = getattr(model, "topic_names", {})
    heads = [f"{topic} ({given[topic]})" if topic in given else str(topic) for topic in chosen]
    if not np.iterable(topics):
        ax = _bars(ax, model.show_topic(chosen[0], topn), 5, "probability")
        title(ax, f"Topic {heads[0]}")
        return ax
    words = (" ".join(str(word) for word, _ in model.show_topic(topic, topn)) for topic in chosen)
    names = list(map(": ".join, zip(heads, words, strict=True)))
    return _bars(ax, list(zip(names, tokens[chosen] / (tokens.sum() or 1), strict=True)), 9, "share of the tokens")


def word_drift(model: Any, topic: int, topn: int = 10, ax: "Axes | None" = None) -> "Axes":
    """The words that a topic has lately used more, and less, than in the long run."""
    (topic,) = check_topics(topic, model.num_topics)
    drift = model.word_drift(topic, topn)
    ax = _bars(ax, drift.rising + drift.falling[::-1], 6, "recent probability, less the long run's")
    ax.axvline(0, color="black", linewidth=0.8)
    title(ax, model.topic_labels()[topic])
    return ax


def _bars(ax: "Axes | None", pairs: list[tuple[Any, float]], width: float, measure: str) -> "Axes":
    ax = axes(ax, width, 1.2 + ROW_INCHES * len(pairs))
    values = [value for _, value in pairs]
    ax.barh(range(len(pairs)), values, 0.75, color=[RED if value < 0 else BLUE for value in values])
    name_rows(ax, [name for name, _ in pairs], 85)
    ax.set_xlabel(measure)
    percent(ax.xaxis)
    return ax
