"""The curves that :mod:`gensim_stlda.evaluation` measures."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .canvas import axes, count, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def roc(curves: Any, ax: "Axes | None" = None) -> "Axes":
    """ROC curves, from one result of `evaluation.roc` or a dict of names to results."""
    ax, named = axes(ax, 5, 4.6), _named(curves)
    ax.plot([0, 1], [0, 1], color="0.8", linestyle=":")
    lines = [ax.plot(curve.false_positive_rate, curve.true_positive_rate)[0] for curve in named.values()]
    legend(ax, lines, [f"{name}AUC {curve.auc:.3f}" for name, curve in named.items()], loc="lower right")
    ax.set(xlabel="false positive rate", ylabel="true positive rate", xlim=(-0.01, 1), ylim=(0, 1.01), aspect=1)
    return ax


def perplexity(curves: Any, ax: "Axes | None" = None) -> "Axes":
    """Perplexity along a stream, from one result of `evaluation.stream_perplexity` or a dict of names to results."""
    ax, named = axes(ax, 7, 4), _named(curves)
    lines = [ax.plot(result.curve)[0] for result in named.values()]
    legend(ax, lines, [f"{name}{result.perplexity:,.0f} overall" for name, result in named.items()], loc="upper right")
    # The first documents, scored by a blank model, would flatten the rest.
    settled = np.concatenate([result.curve[len(result.curve) // 20 :] for result in named.values()])
    if len(settled := settled[np.isfinite(settled)]):
        ax.set_ylim(0.9 * settled.min(), 1.15 * settled.max())
    ax.set(xlabel="document", ylabel="perplexity so far")
    count(ax.xaxis)
    return ax


def _named(curves: Any) -> dict[str, Any]:
    """Each result under the start of its line in the legend."""
    if isinstance(curves, Mapping) and not curves:
        raise ValueError("there are no curves to draw. Give one result, or a dict of names to results")
    return {f"{name}: ": curve for name, curve in curves.items()} if isinstance(curves, Mapping) else {"": curves}
