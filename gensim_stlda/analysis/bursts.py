"""The topics and stories that stand out from their own history.

Topics' shares are scanned, and so are keywords, since a story such as one earthquake may be too small to move its
topic. A keyword's surge is dropped where a burst already tells of the same documents.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse

from ..limits import check_whole
from .periods import By, group, members
from .surges import MIN_COUNT, MIN_RATIO, Surge, find_surges

if TYPE_CHECKING:
    from ..trace import Trace

EVIDENCE = 3.0  # Nats beyond what the best of so many windows would score by chance.
MAIN_SHARE = 0.25  # A document is part of a topic's burst from this share, or if the topic is its largest.
LEAST_WORD_RATIO = 1.5
MOST_LOG_RATIO = 4.0  # Beyond it, a word's count matters more than its novelty.
COMPARED_WORDS = 8


class Burst(NamedTuple):
    """A period in which a topic, or a story within it, stood out."""

    topic: int
    label: str
    start: Any
    """A `datetime`, or without times a position in the trace."""
    stop: Any
    """The end of its last period, which is not part of it."""
    score: float
    """The evidence, in nats, allowing for how much this topic or word usually varies."""
    share: float
    """The topic's or story's share of the period's documents."""
    usual: float
    """Its share in the periods before."""
    words: list[str]
    """The words that set its documents apart from other times."""
    documents: list[int]
    """The positions of its most typical documents."""
    keys: list[tuple[Hashable, int]]
    """The keys that had most of its documents, with how many."""

    def __str__(self) -> str:
        start, stop = (str(end).removesuffix(" 00:00:00") for end in (self.start, self.stop))
        return f"{start} to {stop}, {self.share:.1%} from {self.usual:.1%}: {' '.join(self.words)} [{self.label}]"


def find_bursts(trace: "Trace", times: Any, by: By, topn: int) -> list[Burst]:
    topn, scan = check_whole("topn", topn, 1), _Scan(trace, times, by)
    bursts, told = [], np.zeros(len(trace))  # For each document, the score of the strongest burst that has it.
    for surge, documents, topic in scan.surges() if len(scan.periods) > 1 else ():
        if not len(documents) or (topic is None and np.median(told[documents]) > surge.score / 2):
            continue
        if burst := scan.describe(surge, documents, topic, max(topn, COMPARED_WORDS)):
            told[documents] = np.maximum(told[documents], surge.score)
            bursts.append(burst)
    return [
        burst._replace(words=burst.words[:topn], documents=burst.documents[:topn], keys=burst.keys[:topn])
        for burst in _distinct(bursts)
    ]


def _distinct(bursts: list[Burst]) -> Iterator[Burst]:
    """The strongest first, without those that have the time and half the words of a stronger one."""
    by_word: dict[str, list[Burst]] = defaultdict(list)
    for burst in sorted(bursts, key=lambda burst: -burst.score):
        words = burst.words[:COMPARED_WORDS]
        shared = Counter(
            id(other)
            for word in words
            for other in by_word[word]
            if other.start < burst.stop and burst.start < other.stop
        )
        if 2 * max(shared.values(), default=0) < max(len(words), 1):
            for word in words:
                by_word[word].append(burst)
            yield burst


class _Scan:
    def __init__(self, trace: "Trace", times: Any, by: By) -> None:
        self.trace = trace
        self.periods = group(times, by, trace.tokens > 0)
        self.members = members(self.periods.of_document, len(self.periods))
        self.exposure = np.diff(self.members.indptr)
        self.keywords = trace.keywords.matrix()
        self.period_words = self.members @ self.keywords
        self.word_totals = self.period_words.sum(axis=0)

    def surges(self) -> Iterator[tuple[Surge, np.ndarray, int | None]]:
        """Each surge with its documents and topic. Keywords' come last, strongest first, and have no topic."""
        yield from self._topic_surges()
        counts, holders = self.period_words.T.tocsr(), self.keywords.T.tocsr()
        bar = EVIDENCE + np.log1p(counts.nnz)
        for surge in find_surges(counts, self.exposure, self.periods.numbers, np.ones(counts.shape[0]), bar):
            documents = holders.indices[holders.indptr[surge.row] : holders.indptr[surge.row + 1]]
            period = self.periods.of_document[documents]
            yield surge, documents[(surge.first <= period) & (period < surge.stop)], None

    def _lives(self) -> Iterator[tuple[np.ndarray, int, int]]:
        """Topics, and the positions between which they kept one theme."""
        yield np.flatnonzero(self.trace.births == 0), 0, len(self.trace)
        for topic in np.flatnonzero(self.trace.births):
            events = [event.document for event in self.trace.reseeds if event.topic == topic]
            for born, died in pairwise([0, *events, len(self.trace)]):
                yield np.array([topic]), born, died

    def _topic_surges(self) -> Iterator[tuple[Surge, np.ndarray, int]]:
        mixtures, main = self.trace.topics, self.trace.topics.argmax(axis=1)
        bar = EVIDENCE + np.log(len(self.periods) * mixtures.shape[1])
        for topics, born, died in self._lives():
            grouped, shares = self.members[:, born:died], mixtures[born:died, topics]
            exposure = np.diff(grouped.indptr)
            alive = np.flatnonzero(exposure)
            counts = sparse.csr_array((grouped @ shares)[alive].T)
            noise = np.einsum("dk,dk->k", shares, shares, dtype=float) / (shares.sum(axis=0, dtype=float) + 1e-9)
            for surge in find_surges(counts, exposure[alive], self.periods.numbers[alive], noise + 1e-9, bar):
                topic, first, stop = int(topics[surge.row]), int(alive[surge.first]), int(alive[surge.stop - 1]) + 1
                documents = born + grouped.indices[grouped.indptr[first] : grouped.indptr[stop]]
                documents = documents[(main[documents] == topic) | (mixtures[documents, topic] >= MAIN_SHARE)]
                yield surge._replace(first=first, stop=stop), documents, topic

    def describe(self, surge: Surge, documents: np.ndarray, topic: int | None, topn: int) -> Burst | None:
        """The burst, unless its words are no commoner than at other times: then only the model has changed."""
        trace, keywords = self.trace, self.keywords[documents]
        words, counts = np.unique(keywords.indices, return_counts=True)
        size = self.exposure[surge.first : surge.stop].sum()
        inside = self.period_words[surge.first : surge.stop].sum(axis=0)[words]
        expected = (self.word_totals[words] - inside + 1) * size / (self.exposure.sum() - size)
        log_ratios = np.log(inside / expected)
        if topic is None:
            topic = int(trace.topics[documents].sum(axis=0).argmax())
        elif not _words_rose(counts, log_ratios):
            return None
        # A word that rose just as much in the period's other documents belongs to another story.
        own = (counts > 1) & (counts * (size - len(documents)) >= MIN_RATIO * (inside - counts) * len(documents))
        weights = own * counts * log_ratios.clip(0, MOST_LOG_RATIO)
        top = np.argsort(-weights, kind="stable")[:topn]
        fit = (keywords[:, words] @ np.sqrt(weights)) * np.sqrt(trace.topics[documents, topic])
        start, stop = self.periods.start(self.periods.numbers[[surge.first, surge.stop - 1]] + [0, 1]).tolist()
        if isinstance(self.periods.by, int):
            stop = min(stop, len(trace))
        keys = Counter(trace.keys[document] for document in documents.tolist()) if trace.keys else Counter()
        return Burst(
            topic=topic,
            label=trace.label(topic, int(np.median(documents))),
            start=start,
            stop=stop,
            score=surge.score,
            share=surge.rate,
            usual=surge.usual,
            words=[str(trace.keywords.words[word]) for word in words[top[weights[top] > 0]]],
            documents=documents[np.argsort(-fit, kind="stable")[:topn]].tolist(),
            keys=keys.most_common(topn),
        )


def _words_rose(counts: np.ndarray, log_ratios: np.ndarray) -> bool:
    """Whether a burst's commonest words rose. A rare word would seem to, just by being there."""
    common = np.argsort(-counts, kind="stable")[:20]
    common = common[counts[common] >= MIN_COUNT]
    return bool(counts[common] @ (log_ratios[common] - np.log(LEAST_WORD_RATIO)) > 0)
