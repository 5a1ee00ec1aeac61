"""The tree of topics."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.cluster import hierarchy

from ..analysis.similarity import tree
from ..tuning import MERGE_DISTANCE
from .canvas import GREY, RED, ROW_INCHES, axes, check_topics, name_rows, rows_that_fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def topic_tree(
    model: Any, topics: Any = None, max_distance: float = MERGE_DISTANCE, ax: "Axes | None" = None
) -> "Axes":
    """Topics joined in order of likeness. Red branches, which join within `max_distance`, are the suggested merges.

    Of more topics than fit, it shows those that are closest to another.
    """
    distances = model.topic_distances()
    if topics is None:
        nearest = (distances + np.eye(len(distances))).min(axis=1)
        topics = np.argsort(nearest, kind="stable")[: rows_that_fit(ax)]
    chosen = sorted(set(check_topics(topics, model.num_topics)))
    if len(chosen) < 2:
        raise ValueError("a tree needs at least two topics")
    links = tree(distances[np.ix_(chosen, chosen)])
    order, labels = hierarchy.leaves_list(links), model.topic_labels(4)
    ax = axes(ax, 8, 1 + ROW_INCHES * len(chosen))
    nodes = [(0.0, float(row)) for row in order.argsort()]
    for first, second, distance, _ in links:
        (x1, y1), (x2, y2) = nodes[int(first)], nodes[int(second)]
        color, width = (RED, 1.6) if distance <= max_distance else (GREY, 0.8)
        ax.plot([x1, distance, distance, x2], [y1, y1, y2, y2], color=color, linewidth=width)
        nodes.append((distance, (y1 + y2) / 2))
    ax.axvline(max_distance, color=RED, linewidth=0.8, linestyle=":")
    name_rows(ax, [labels[chosen[leaf]] for leaf in order], 52)
    ax.set(xlim=(0, 1.01), xlabel="distance (0 is the same words)")
    return ax
