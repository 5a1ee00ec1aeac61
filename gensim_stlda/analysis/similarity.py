"""The tree of topics, in which the most alike join first."""

from numbers import Real

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from .. import tuning


def topic_distances(word_counts: np.ndarray, responsibilities: np.ndarray) -> np.ndarray:
    """One less the cosine of each two topics' damped counts. `responsibilities` is words by topics."""
    common = np.argsort(-word_counts, kind="stable")[: tuning.SIMILARITY_WORDS]
    weights = responsibilities[common] * word_counts[common, None].astype(np.float32)
    weights **= np.float32(tuning.SIMILARITY_POWER)
    weights /= np.maximum(np.linalg.norm(weights, axis=0), 1e-30)
    distances = np.clip(1 - weights.T @ weights, 0, 1)
    np.fill_diagonal(distances, 0)
    return distances


def tree(distances: np.ndarray) -> np.ndarray:
    """SciPy's linkage matrix. Two branches join at the mean distance between their topics."""
    return hierarchy.linkage(squareform(distances, checks=False), "average")


def close_groups(distances: np.ndarray, max_distance: float) -> list[list[int]]:
    """The largest branches that join within `max_distance`, the tightest first."""
    if not (isinstance(max_distance, Real) and 0 <= max_distance <= 1):
        raise ValueError(f"max_distance must be a number from 0 to 1, not {max_distance!r}")
    size = len(distances)
    branches = {topic: [topic] for topic in range(size)}
    for number, (first, second, distance, _) in enumerate(tree(distances) if size > 1 else (), size):
        if distance <= max_distance:
            branches[number] = branches.pop(int(first)) + branches.pop(int(second))
    return [sorted(topics) for topics in branches.values() if len(topics) > 1]
