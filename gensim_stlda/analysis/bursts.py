"""The periods in which a topic's share stands out from its own history."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .. import tuning
from .keywords import Keywords
from .labels import without_repeats
from .periods import Periods, members, span_text
from .surges import Surge, find_surges


class Burst(NamedTuple):
    """A period in which a topic stood out."""

    topic: int
    label: str
    start: Any
    """A `datetime`, or without times a position in the trace."""
    stop: Any
    """The end of its last period, which is not part of it."""
    score: float
    """The evidence, in nats, allowing for how much this topic usually varies."""
    share: float
    """The topic's mean share of the period's documents."""
    usual: float
    """Its share in the periods before."""
    words: list[str]
    """The words that set its documents apart from other times."""
    documents: list[int]
    """The positions of its most typical documents."""
    keys: list[tuple[Hashable, int]]
    """The keys that had most of its documents, with how many."""

    def __str__(self) -> str:
        span = span_text(self.start, self.stop)
        return f"{span}, {self.share:.1%} from {self.usual:.1%}: {' '.join(self.words)} [{self.label}]"


def find_bursts(
    mixtures: np.ndarray,
    keywords: Keywords,
    periods: Periods,
    *,
    keys: list | None,
    reseeds: Sequence[tuple[int, int, int]],
    label: Callable[[int, int], str],
    topn: int,
) -> list[Burst]:
    """Strongest first. `reseeds` are (topic, document, parent), and `label` names a topic as of a document."""
    if len(periods) < 2:
        return []
    grouped, matrix, bursts = members(periods.of_document, len(periods)), keywords.matrix(), []
    period_words, sizes = grouped @ matrix, np.diff(grouped.indptr)
    totals = period_words.sum(axis=0)
    for surge, documents in _topic_surges(mixtures, periods, grouped, reseeds):
        held, size = matrix[documents], sizes[surge.first : surge.stop].sum()
        words, counts = np.unique(held.indices, return_counts=True)
        inside = period_words[surge.first : surge.stop].sum(axis=0)[words]
        log_ratios = np.log(inside * (sizes.sum() - size) / ((totals[words] - inside + 1) * size))
        if not _words_rose(counts, log_ratios):
            continue  # Only the model has changed.
        # A word that rose just as much in the period's other documents belongs to another topic.
        own = counts * (size - len(documents)) >= tuning.SURGE_RATIO * (inside - counts) * len(documents)
        weights = own * (counts > 1) * counts * log_ratios.clip(0, tuning.BURST_MOST_LOG_RATIO)
        top = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        fit = (held[:, words] @ np.sqrt(weights)) * np.sqrt(mixtures[documents, surge.row])
        start, stop = periods.start(periods.numbers[[surge.first, surge.stop - 1]] + [0, 1]).tolist()
        bursts.append(
            Burst(
                topic=surge.row,
                label=label(surge.row, int(np.median(documents))),
                start=start,
                stop=min(stop, len(mixtures)) if isinstance(periods.by, int) else stop,
                score=surge.score,
                share=surge.rate,
                usual=surge.usual,
                words=without_repeats((str(keywords.words[word]) for word in words[top]), topn),
                documents=documents[np.argsort(-fit, kind="stable")[:topn]].tolist(),
                keys=Counter(keys[document] for document in documents.tolist()).most_common(topn) if keys else [],
            )
        )
    return sorted(bursts, key=lambda burst: -burst.score)


def _topic_surges(
    mixtures: np.ndarray, periods: Periods, grouped: sparse.csr_array, reseeds: Sequence[tuple[int, int, int]]
) -> Iterator[tuple[Surge, np.ndarray]]:
    """Each surge, whose row is its topic, with the documents that are part of it."""
    main, bar = mixtures.argmax(axis=1), tuning.BURST_EVIDENCE + np.log(len(periods) * mixtures.shape[1])
    for topics, born, died in _lives(mixtures, reseeds):
        living, shares = grouped[:, born:died], mixtures[born:died, topics]
        exposure = np.diff(living.indptr)
        alive = np.flatnonzero(exposure)
        counts = sparse.csr_array((living @ shares)[alive].T)
        noise = np.einsum("dk,dk->k", shares, shares, dtype=float) / (shares.sum(axis=0, dtype=float) + 1e-9)
        widest = int(np.ptp(periods.numbers[alive]) + 1) // tuning.BURSTS_END_TO_END if len(alive) else 0
        for surge in find_surges(
            counts, exposure[alive], periods.numbers[alive], noise + 1e-9, bar, tuning.BURST_HISTORY, max(widest, 1)
        ):
            topic, first, stop = int(topics[surge.row]), int(alive[surge.first]), int(alive[surge.stop - 1]) + 1
            documents = born + living.indices[living.indptr[first] : living.indptr[stop]]
            documents = documents[
                (main[documents] == topic) | (mixtures[documents, topic] >= tuning.BURST_MEMBER_SHARE)
            ]
            if len(documents):
                yield surge._replace(row=topic, first=first, stop=stop), documents


def _lives(mixtures: np.ndarray, reseeds: Sequence[tuple[int, int, int]]) -> Iterator[tuple[np.ndarray, int, int]]:
    """Topics, and the positions between which they kept one theme."""
    reseeded = sorted({topic for topic, document, _ in reseeds if document})
    yield np.setdiff1d(np.arange(mixtures.shape[1]), reseeded), 0, len(mixtures)
    for topic in reseeded:
        births = [document for reseeded_topic, document, _ in reseeds if reseeded_topic == topic]
        for born, died in pairwise([0, *births, len(mixtures)]):
            yield np.array([topic]), born, died


def _words_rose(counts: np.ndarray, log_ratios: np.ndarray) -> bool:
    """Whether a burst's commonest words rose. A rare word would seem to, just by being there."""
    common = np.argsort(-counts, kind="stable")[: tuning.BURST_JUDGED_WORDS]
    common = common[counts[common] >= tuning.SURGE_COUNT]
    return bool(counts[common] @ (log_ratios[common] - np.log(tuning.BURST_WORD_RATIO)) > 0)
