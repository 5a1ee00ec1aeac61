"""Every spelling of `alpha` and `eta` that gensim accepts, and our own defaults."""

from numbers import Real
from typing import Any

import numpy as np

from .. import tuning
from ..errors import PriorShapeError
from ..limits import MAX_PRIOR

SMALLEST = 1e-8


def is_auto(prior: Any) -> bool:
    return isinstance(prior, str) and prior == "auto"


def auto_alphas(usage: np.ndarray, mean_size: float) -> tuple[np.ndarray, np.ndarray]:
    """α for documents of this many word types, divided mostly by how many documents use each topic.

    The second result is the smaller, flatter α under which words are committed, which gives sharper topics.
    """
    size, num_topics = max(mean_size, tuning.ALPHA_MIN_SIZE), len(usage)
    total = tuning.ALPHA_SCALE * size**tuning.ALPHA_SIZE_POWER * num_topics**tuning.ALPHA_TOPICS_POWER
    alpha = _divided(total, usage + 1, tuning.ALPHA_BY_USAGE)
    alpha = np.exp2(np.round(tuning.ALPHA_STEPS_PER_DOUBLING * np.log2(alpha)) / tuning.ALPHA_STEPS_PER_DOUBLING)
    total = max(tuning.LEARNING_ALPHA_MIN, (num_topics * mean_size) ** 0.5 / tuning.LEARNING_ALPHA_DIVISOR)
    return alpha, _divided(total, alpha, tuning.LEARNING_ALPHA_BY_USAGE)


def _divided(total: float, weights: np.ndarray, share_by_weight: float) -> np.ndarray:
    return total * (share_by_weight * weights / weights.sum() + (1 - share_by_weight) / len(weights))


def resolve_alpha(alpha: Any, num_topics: int) -> np.ndarray:
    if isinstance(alpha, str) and alpha == "asymmetric":
        weights = 1 / (np.arange(num_topics) + np.sqrt(num_topics))
        return weights / weights.sum()
    values = _numbers("alpha", alpha, num_topics, "'auto', 'symmetric', 'asymmetric'")
    if values.shape not in [(), (num_topics,)]:
        raise PriorShapeError(f"alpha has shape {values.shape}, but needs one value per topic: ({num_topics},)")
    return np.broadcast_to(values, num_topics)


def resolve_eta(eta: Any, num_topics: int, num_terms: int | None) -> np.ndarray:
    """A scalar, a vector over words or a table of topics by words. `num_terms` is None with no `id2word`."""
    if is_auto(eta):
        return np.array(min(tuning.AUTO_ETA, num_topics * tuning.MAX_AUTO_ETA_PER_TOPIC))
    values = _numbers("eta", eta, num_topics, "'auto', 'symmetric'")
    if num_terms is None and values.ndim:
        num_terms = values.shape[-1]
    if values.shape not in [(), (num_terms,), (num_topics, num_terms)] or not values.size:
        raise PriorShapeError(f"eta has shape {values.shape}, but needs ({num_terms},) or ({num_topics}, {num_terms})")
    return values


def _numbers(name: str, prior: Any, num_topics: int, spellings: str) -> np.ndarray:
    if prior is None or (isinstance(prior, str) and prior == "symmetric"):
        return np.array(1 / num_topics)
    if not isinstance(prior, Real | list | tuple | np.ndarray):
        raise ValueError(f"{name} must be {spellings}, a number or an array of numbers, not {prior!r}")
    values = np.asarray(prior, float)
    if not np.all((values >= 0) & (values <= MAX_PRIOR)):
        raise ValueError(f"every value of {name} must be a number from 0 to {MAX_PRIOR:g}")
    return np.maximum(values, SMALLEST)
