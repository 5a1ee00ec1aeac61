"""Which topic may make room for a new theme: a duplicate, or one that is out of use, but never one that is in use."""

from typing import NamedTuple

import numpy as np

from .. import tuning
from ..state import State, edits


class Merge(NamedTuple):
    emptied: int
    kept: int


def cheapest_merge(
    state: State, barred: list[int], gain: float = 0, share: float = 0, abandoned: np.ndarray | None = None
) -> Merge | None:
    """Of the topics that may go, the one that loses least by joining the nearest larger topic.

    A duplicate may always go. One that is similar to another, or unused, must be worth less than the theme, which has
    this `gain` and `share` of the window. A theme that persists names the `abandoned` topics, and may take those or a
    similar one at any cost. A flood, which has no gain, may take a dead one.
    A topic that the user has named or seeded never goes, and is joined only by its duplicates.
    """
    tokens = state.topic_tokens + tuning.EMPTY_TOPIC_TOKENS
    long_run, recent = _shares(tokens), _shares(state.recent_tokens)
    is_dead = np.maximum(long_run, recent) * state.num_topics < tuning.DEAD_SIZE
    # The theme itself crowds the others out of the recent documents. If it fills them, the stream has moved on.
    is_quiet = recent < tuning.UNUSED_BELOW * (1 - share) * long_run
    is_fading = _shares(state.usage) < tuning.FADING_BELOW * long_run
    is_unused = is_dead | (is_quiet & is_fading) | (share > tuning.MOVED_ON_SHARE)
    persists = abandoned is not None
    free = is_dead & (not gain) if abandoned is None else abandoned

    order = np.lexsort((tokens, ~is_unused, ~free))
    is_steered = state.is_steered
    topics = order[~(is_steered[order] | np.isin(order, barred))][: tuning.COMPARED_TOPICS]
    if not len(topics):
        return None
    distances = edits.distances(state, topics)
    distances[is_steered & (distances >= tuning.DUPLICATE_DISTANCE)] = np.inf
    distances[np.arange(len(topics)), topics] = distances[:, barred] = np.inf
    distances[(tokens[topics, None] > tokens) & ~free[topics, None] & ~is_steered] = np.inf
    heirs, distances = distances.argmin(axis=1), distances.min(axis=1)
    # The log-likelihood that is lost by merging topics of a and b tokens. It is exact at distances of 0 and 1.
    a, b = tokens[topics], tokens[heirs]
    costs = distances * (a * np.log1p(b / a) + b * np.log1p(a / b))
    is_similar = distances < tuning.SIMILAR_DISTANCE
    allowed = (is_unused[topics] | is_similar) & (costs < tuning.THEME_PAYOFF * gain)
    allowed |= (free[topics] & np.isfinite(costs)) | (is_similar & persists) | (distances < tuning.DUPLICATE_DISTANCE)
    if not allowed.any():
        return None
    best = np.where(allowed, costs, np.inf).argmin()
    return Merge(int(topics[best]), int(heirs[best]))


def abandoned_topics(state: State) -> np.ndarray:
    """For each topic, whether it has gone almost unused for the last few thousand documents."""
    use = np.maximum(_shares(state.recent_tokens), _shares(state.usage))
    return use < tuning.ABANDONED_BELOW * _shares(state.topic_tokens)


def own_use(state: State, topic: int) -> float:
    """The topic's recent share over its long-run share, counting only the recent tokens that its own words explain.

    Those are the least-squares coefficient of its recent counts on its long-run ones.
    """
    words, fades = state.recent_words()
    counts = state.long_run[: state.terms, topic] * state.word_counts
    coefficient = (state.recent[words, topic] * fades) @ counts[words] / (counts @ counts or 1)
    return float(coefficient * state.topic_tokens.sum() / (state.recent_tokens.sum() or 1))


def _shares(values: np.ndarray) -> np.ndarray:
    return values / (values.sum() or 1)
