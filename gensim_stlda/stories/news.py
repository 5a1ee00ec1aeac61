"""What tells news from a rise that is only a source, a template or a season. The factors run from 0 to 1."""

import numpy as np

from .. import tuning
from .timeline import WIDEST, Timeline


def witnesses(timeline: Timeline, documents: np.ndarray) -> float:
    """Their weight. The leading source counts only as much as the next, unless it is most of the feed."""
    sources = np.unique(timeline.documents.source[documents], return_inverse=True)[1]
    weights = np.bincount(sources, timeline.documents.weight[documents])
    second, most = np.sort(np.r_[1, weights])[-2:]
    # Being alone for a while does not make it the feed, if the feed mostly has many sources.
    share = min(np.median(timeline.documents.share[documents[sources == weights.argmax()]]), timeline.mean_source_share)
    return float(weights.sum() - (most - second) * (1 - share**2))


def calm(timeline: Timeline, documents: np.ndarray) -> float:
    """Low when the whole feed swells. A source without a key may have joined, and all its subjects rise at once."""
    swelling = timeline.against_usual(timeline.top_traffic, documents)
    return float(np.clip((tuning.VOLUME_TOLERANCE / swelling) ** 2, tuning.LEAST_NEWS_FACTOR, 1))


def echo(timeline: Timeline, documents: np.ndarray, near: np.ndarray, usual_rate: float) -> float:
    """Low for many documents that come within a window and then stop dead. Large news dies down slowly."""
    if len(documents) <= tuning.DOCUMENTS_PER_ECHO:
        return 1
    first, end = timeline.span(documents)
    stop = timeline.numbers.searchsorted(timeline.numbers[end - 1] + WIDEST)
    lasted = np.ptp(np.quantile(timeline.numbers[timeline.period[documents]], [0.1, 0.9]))  # Without stragglers.
    following = timeline.volume(end, stop)
    if lasted >= tuning.PERIODS_PER_WINDOW or 2 * following < timeline.volume(first, end):
        return 1
    echoes = max(len(timeline.within(near, end, stop)) - tuning.SUBJECT_DRIFT * usual_rate * following, 0)
    factor = np.sqrt(tuning.DOCUMENTS_PER_ECHO * (1 + echoes) / len(documents))
    return float(np.clip(factor, tuning.LEAST_NEWS_FACTOR, 1))


def unity(timeline: Timeline, documents: np.ndarray) -> float:
    """Low unless the tracker put them together or they share more than one word, such as a month's name."""
    size, (words, weights, _) = len(documents), timeline.keywords(documents)
    largest_story = np.unique(timeline.documents.story[documents], return_counts=True)[1].max()
    places = np.unique(words, return_inverse=True)[1]
    # Each word's part in the cosines of all pairs.
    parts = np.bincount(places, weights) ** 2 - np.bincount(places, weights**2)
    mean_cosine = (parts.sum() - parts.max()) / (size * (size - 1))
    return float(min(max(largest_story / size / tuning.EVENT_STORY_SHARE, mean_cosine / tuning.RISE_COHESION), 1) ** 2)


def variety(timeline: Timeline, documents: np.ndarray) -> float:
    """Low when they repeat one another. News keeps saying new things, and price tables do not."""
    words = timeline.keywords(documents)[0]
    usual_mentions = len(documents) * timeline.documents.keywords.nnz / len(timeline.period)
    return len(np.unique(words)) / max(len(words), usual_mentions)
