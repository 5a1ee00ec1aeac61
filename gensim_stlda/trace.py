"""What a model reports about each document."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from ._core.io.chunk import Chunk
from .analysis.bursts import Burst, find_bursts
from .analysis.keywords import KeywordCollector, Keywords
from .analysis.periods import By
from .analysis.prevalence import prevalence
from .analysis.segments import PENALTY, Segment, find_segments
from .data.alignment import Alignment
from .extras import require
from .state import State
from .state.history import Reseed
from .text.timestamps import parse_times

if TYPE_CHECKING:
    import pandas as pd


class Step(NamedTuple):
    """One document's report, from `observe`. An empty document gets the forecast, and zeros for its scores."""

    topics: np.ndarray
    """The mixture, an array of length K."""
    topic_dependency: float
    """The inferred λ: the pull of the previous document's mixture."""
    word_dependency: float
    """The inferred weight of recent word use, from 0 to 1."""
    link: float
    """The log Bayes factor for "continues the previous document". Above 0 is evidence for."""
    surprise: float
    """The negative log-likelihood per token, before the document was learned."""
    new_words: float
    """The share of its tokens that the model had never seen."""


SCORES = (*Step._fields[1:], "tokens")


@dataclass(eq=False, repr=False)
class Trace:
    """The fields of :class:`Step` as arrays, with one row for each document, and the answers that follow from them.

    It stands alone: the model may go on learning, and the corpus is not read again.

    >>> from gensim.test.utils import common_corpus, common_dictionary
    >>> from gensim_stlda import StreamingLdaModel
    >>> trace = StreamingLdaModel(num_topics=2, id2word=common_dictionary, random_state=0).trace(common_corpus)
    >>> trace.prevalence(["2024-01-31"] * 5 + ["2024-02-01"] * 4, by="month").shape
    (2, 2)
    """

    topics: np.ndarray
    topic_dependency: np.ndarray
    word_dependency: np.ndarray
    link: np.ndarray
    surprise: np.ndarray
    new_words: np.ndarray
    tokens: np.ndarray
    """Each document's length."""
    keys: list | None
    labels: list[str]
    """The model's `topic_labels()` when the trace ended."""
    reseeds: list[Reseed]
    """The topics that were given a new theme on the way. Here `document` is a position in the trace."""
    keywords: Keywords
    _model_reseeds: tuple[list[Reseed], list[Reseed]]  # The model's own record, before and after.

    def __len__(self) -> int:
        return len(self.topics)

    def __repr__(self) -> str:
        return f"Trace<documents={len(self)}, num_topics={len(self.labels)}>"

    @cached_property
    def births(self) -> np.ndarray:
        """For each topic, the position from which its label applies: 0 unless it was reseeded."""
        births = np.zeros(len(self.labels), int)
        for event in self.reseeds:
            births[event.topic] = event.document
        return births

    def label(self, topic: int, position: int) -> str:
        """The name of a topic at a position. A theme that a reseeding displaced has only its number."""
        return self.labels[topic] if position >= self.births[topic] else f"{topic} (before reseeding)"

    def key_codes(self) -> tuple[np.ndarray, list[Hashable]]:
        """Each document's index into the distinct keys, and those keys in order of appearance."""
        if self.keys is None:
            return np.zeros(len(self), int), [None]
        index = {key: code for code, key in enumerate(dict.fromkeys(self.keys))}
        return np.fromiter(map(index.__getitem__, self.keys), int, len(self)), list(index)

    def to_frame(self, times: Any = None) -> "pd.DataFrame":
        """A pandas frame with a row for each document.

        Its columns are `time` and `key` if there are any, the main `topic` and its `label`, the scores, and the
        mixture as `topic_0`, `topic_1` and so on. An empty document has no main topic.
        """
        pandas = require("pandas", "to_frame")
        columns: dict[str, Any] = {} if times is None else {"time": parse_times(times, len(self))}
        if self.keys is not None:
            columns["key"] = pandas.Series(self.keys, dtype=object).infer_objects()
        main, size, empty = self.topics.argmax(axis=1), len(self.labels), self.tokens == 0
        codes = np.where(empty, -1, main + size * (np.arange(len(self)) < self.births[main]))
        names = self.labels + [self.label(topic, -1) for topic in range(size)]
        columns["topic"] = pandas.arrays.IntegerArray(main, empty)
        columns["label"] = pandas.Categorical.from_codes(codes, names).remove_unused_categories()
        columns |= {name: getattr(self, name) for name in SCORES}
        mixtures = pandas.DataFrame(self.topics, columns=[f"topic_{topic}" for topic in range(size)], copy=True)
        return pandas.concat([pandas.DataFrame(columns), mixtures], axis=1).rename_axis("document")

    def prevalence(self, times: Any = None, by: By = None, *, per_key: bool = False) -> "pd.DataFrame":
        """Each topic's mean share of the documents in each period, as a pandas frame of periods by labels.

        A period with no documents is NaN, and so is a topic before it was reseeded.

        :param times: One for each document, in any order: datetimes, dates, strings, years or Unix time. A document
            whose time is None is left out.
        :param by: `"minute"`, `"hour"`, `"day"`, `"week"`, `"month"`, `"quarter"`, `"year"` or `"decade"`; without
            `times`, a number of documents. None chooses.
        :param per_key: Give a row to each key that has documents in a period.
        """
        return prevalence(self, times, by, per_key)

    def segments(self, threshold: float | None = None, *, penalty: float = PENALTY) -> list[Segment]:
        """The runs of documents that belong together, such as speeches or stories, in order of their starts.

        Every document is in one segment, and each key has its own. A segment ends where the link breaks and the
        words change too.

        :param threshold: Cut wherever `link` is below this instead. 0 gives every change of subject.
        :param penalty: The evidence that a cut needs, in nats. More gives fewer, longer segments.
        """
        return find_segments(self, threshold, penalty)

    def bursts(self, times: Any = None, by: By = None, *, topn: int = 8) -> list[Burst]:
        """The periods in which a topic, or a story within one, stands out from its own history, strongest first.

        `times` and `by` are as in :meth:`prevalence`. Each burst has up to `topn` words, documents and keys.
        """
        return find_bursts(self, times, by, topn)

    @classmethod
    def concatenate(cls, traces: Iterable[Self]) -> Self:
        """One trace from several of the same model, oldest first, such as a live feed's batches."""
        traces = list(traces)
        if len({len(trace.labels) for trace in traces}) != 1:
            raise ValueError("concatenate takes one or more traces, all from the same model")
        reseeds, position, known = [], 0, traces[0]._model_reseeds[0]
        for trace in traces:
            between = [event._replace(document=0) for event in trace._model_reseeds[0] if event not in known]
            reseeds += [event._replace(document=position + event.document) for event in between + trace.reseeds]
            position, known = position + len(trace), trace._model_reseeds[1]
        keyed = any(trace.keys is not None for trace in traces)
        return cls(
            **{name: np.concatenate([getattr(trace, name) for trace in traces]) for name in ("topics", *SCORES)},
            keys=[key for trace in traces for key in trace.keys or [None] * len(trace)] if keyed else None,
            labels=traces[-1].labels,
            reseeds=reseeds,
            keywords=Keywords.join(trace.keywords for trace in traces),
            _model_reseeds=(traces[0]._model_reseeds[0], known),
        )


def blank_outputs(documents: int, num_topics: int) -> tuple[np.ndarray, np.ndarray]:
    """For the engine to fill: mixtures, and rows of `Step`'s other fields followed by the tokens."""
    return np.zeros((documents, num_topics), np.float32), np.empty((documents, len(Step._fields)))


class Recorder:
    """Builds a `Trace` a chunk at a time. Its caller holds the model's lock, and adds chunks as they are reported."""

    def __init__(self, rows: Alignment[State], keyed: bool, learning: bool) -> None:
        self.rows, self.learning, self.documents = rows, learning, 0
        self._parts = [blank_outputs(0, rows.state.num_topics)]
        self._keys: list | None = [] if keyed else None
        self._keywords = KeywordCollector(rows.vocabulary)
        self._reseeds: list[Reseed] = []
        self._known_at_first = self._known = list(rows.state.reseeds)

    def add(self, chunk: Chunk, mixtures: np.ndarray, scores: np.ndarray) -> None:
        self._parts.append((mixtures, scores))
        self._keywords.add(chunk, self.rows.for_reading(chunk.numbering))
        self._note_reseeds((scores[:, -1] > 0) & self.learning)
        self.documents += len(chunk)
        if self._keys is not None:
            self._keys += chunk.keys or ()

    def _note_reseeds(self, learned: np.ndarray) -> None:
        """Place the model's new reseeds among the latest documents. Its own count skips the empty ones."""
        reseeds = list(self.rows.state.reseeds)
        if reseeds != self._known:
            counts = self.rows.state.numdocs - learned.sum() + learned.cumsum() - learned
            self._reseeds += [
                event._replace(document=self.documents + int(counts.searchsorted(event.document)))
                for event in reseeds
                if event not in self._known
            ]
            self._known = reseeds

    def finish(self, labels: list[str], dtype: np.dtype) -> Trace:
        self._note_reseeds(np.zeros(0, bool))
        mixtures, scores = (np.concatenate(arrays) for arrays in zip(*self._parts, strict=True))
        return Trace(
            topics=mixtures.astype(dtype, copy=False),
            **dict(zip(SCORES, scores.T.copy(), strict=True)),
            keys=self._keys,
            labels=labels,
            reseeds=self._reseeds,
            keywords=self._keywords.finish(),
            _model_reseeds=(self._known_at_first, self._known),
        )
