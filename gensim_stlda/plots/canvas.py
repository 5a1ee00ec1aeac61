"""What every plot shares: its axes, and text that is drawn as it is written."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Keeps matplotlib from reading a word such as $x$ as mathematics, or handing it to TeX.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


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
