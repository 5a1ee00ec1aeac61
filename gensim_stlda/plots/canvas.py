"""What every plot shares: its axes, and text that is drawn as it is written."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..extras import require
from ..limits import check_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Keeps matplotlib from reading a word such as $x$ as mathematics, or handing it to TeX.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
BLUE, RED, GREY = "#2b6cb0", "#c4452d", "0.45"
FONT_SIZE = 9
ROW_INCHES = 0.19
MOST_ROWS = 100


def axes(ax: "Axes | None", width: float, height: float) -> "Axes":
    """The user's axes, or those of a new figure of this many inches."""
    if ax is None:
        ax = require("matplotlib.pyplot", "Plotting").subplots(figsize=(width, height), layout="constrained")[1]
    assert ax is not None
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def legend(ax: "Axes", handles: Iterable[Any], names: Iterable[Any], **options: Any) -> None:
    """A legend of users' names, which matplotlib would parse, or drop if they began with an underscore."""
    handles = list(handles)
    box = ax.legend(handles, ["name"] * len(handles), frameon=False, **options)
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=str(name), **LITERAL)


def rows_that_fit(ax: "Axes | None", most: int = MOST_ROWS) -> int:
    """How many rows of text the user's axes can hold."""
    return most if ax is None else int(np.clip(ax.bbox.height / ax.figure.dpi / (0.8 * ROW_INCHES), 1, most))


def check_topics(topics: Any, num_topics: int) -> list[int]:
    chosen = [
        check_whole("a topic", topic, 0, num_topics - 1) for topic in (topics if np.iterable(topics) else [topics])
    ]
    if not 0 < len(chosen) <= 3 * MOST_ROWS:
        raise ValueError(f"one picture holds 1 to {3 * MOST_ROWS} topics, not {len(chosen):,}")
    return chosen


def one_line(text: Any, width: int = 44) -> str:
    line = " ".join(str(text).split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def name_rows(ax: "Axes", names: Sequence[Any], width: int = 44) -> None:
    """Label rows 0, 1 and so on, from the top down."""
    ax.set_yticks(range(len(names)), [one_line(name, width) for name in names], fontsize=FONT_SIZE, **LITERAL)
    ax.set_ylim(max(len(names), 1) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def title(ax: "Axes", text: str) -> None:
    ax.set_title(one_line(text, 70), loc="left", fontsize=FONT_SIZE + 2, **LITERAL)


def percent(axis: Any) -> None:
    axis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")


def count(axis: Any) -> None:
    axis.get_major_locator().set_params(integer=True, nbins=6)
    axis.set_major_formatter("{x:,.0f}")
