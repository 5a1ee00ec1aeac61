"""The evidence for a number of topics."""

from typing import TYPE_CHECKING, Any

from .canvas import axes, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def num_topics(table: Any, ax: "Axes | None" = None) -> "Axes":
    """The scores of `evaluation.compare_num_topics` against the number of topics, with the best number marked."""
    ax, best = axes(ax, 7, 4.2), table["score"].idxmax()
    scores = {name: table[name] for name in ("agreement", "stability", "coherence", "diversity")}
    lowest = table["perplexity"].min()
    scores[f"{lowest:,.0f} ÷ perplexity"] = lowest / table["perplexity"]
    lines = [
        ax.plot(values, marker="o", markersize=4, linewidth=2.5 if name == "agreement" else 1)[0]
        for name, values in scores.items()
    ]
    ax.axvline(best, color="0.6", linestyle=":", zorder=0)
    ax.set(xscale="log", xlabel="number of topics", ylabel="score (higher is better)")
    ax.set_title(f"The best score is at {best} topics", loc="left")
    ticks = [size for size in (2, 5, 10, 20, 50, 100, 200, 500, 1000) if table.index[0] <= size <= table.index[-1]]
    ax.set_xticks(ticks or table.index, map(str, ticks or table.index))
    ax.minorticks_off()
    legend(ax, lines, list(scores), loc="center left", bbox_to_anchor=(1, 0.5))
    return ax
