"""What a model reports about each document."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from . import tuning
from .analysis.bursts import Burst, find_bursts
from .analysis.covariates import as_column, cluster_codes, design_matrix, named_columns
from .analysis.effects import Mixtures, effects
from .analysis.group_words import group_words
from .analysis.keywords import Keywords
from .analysis.periods import By, group
from .analysis.prevalence import key_rows, mean_shares, period_rows, share_intervals
from .analysis.regression import check_level
from .analysis.responsibilities import topic_counts
from .analysis.segments import Links, Segment, find_segments
from .analysis.typical import typical_documents
from .compat.snapshot import topics_of
from .data.corpus import Corpus, as_corpus, read_chunks
from .data.vocabulary import Vocabulary
from .extras import require
from .limits import check_whole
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
WHEN = attrgetter("document")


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
    _model_reseeds: tuple[list[Reseed], list[Reseed]]  # The end of the model's own record, before and after.
    prior_tokens: np.ndarray | None = None
    """How many tokens of each topic the model's prior adds to a mixture, in effect. :meth:`effects` takes them out."""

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
        codes, names = pandas.factorize(pandas.Index(self.labels + [self.label(topic, -1) for topic in range(size)]))
        codes = np.where(empty, -1, codes[main + size * (np.arange(len(self)) < self.births[main])])
        columns["topic"] = pandas.arrays.IntegerArray(main, empty)
        columns["label"] = pandas.Categorical.from_codes(codes, names).remove_unused_categories()
        columns |= {name: getattr(self, name) for name in SCORES}
        mixtures = pandas.DataFrame(self.topics, columns=[f"topic_{topic}" for topic in range(size)], copy=True)
        return pandas.concat([pandas.DataFrame(columns), mixtures], axis=1).rename_axis("document")

    def typical_documents(self, topic: int, topn: int = 5) -> list[int]:
        """The positions of the documents that best show a topic, the most typical first, without near-copies."""
        topic, topn = self._checked(topic), check_whole("topn", topn, 1)
        since = slice(born := int(self.births[topic]), None)
        found = typical_documents(self.topics[since, topic], self.tokens[since], self.keywords.table[since], topn)
        return [born + position for position in found]

    def prevalence(self, times: Any = None, by: By = None, *, per_key: bool = False) -> "pd.DataFrame":
        """Each topic's mean share of the documents in each period, as a pandas frame of periods by labels.

        A period with no documents is NaN, and so is a topic before it was reseeded.

        :param times: One for each document, in any order: datetimes, dates, strings, years or Unix time. A document
            whose time is None is left out.
        :param by: `"minute"`, `"hour"`, `"day"`, `"week"`, `"month"`, `"quarter"`, `"year"` or `"decade"`; without
            `times`, a number of documents. None chooses.
        :param per_key: Give a row to each key that has documents in a period.
        """
        periods, size = group(times, by, self.tokens > 0), len(self.labels)
        if per_key and self.keys is None:
            raise ValueError("per_key needs a trace with keys: model.trace(corpus, keys=...)")
        rows, index = key_rows(periods, size, *self.key_codes()) if per_key else period_rows(periods, size)
        shares = mean_shares(self.topics, self.births, rows, len(index))
        return require("pandas", "prevalence").DataFrame(shares, index, self.labels)

    def prevalence_intervals(
        self, times: Any = None, by: By = None, *, clusters: Any = None, level: float = 0.95
    ) -> tuple["pd.DataFrame", "pd.DataFrame"]:
        """The low and the high ends of confidence intervals, as two frames like that of :meth:`prevalence`.

        They are NaN for a period that has only one cluster. `clusters` is as in :meth:`effects`.
        """
        check_level(level)
        rows, index = period_rows(group(times, by, self.tokens > 0), len(self.labels))
        ends = share_intervals(self.topics, self.births, rows, len(index), self._clusters(clusters, rows), level)
        low, high = (require("pandas", "prevalence").DataFrame(end, index, self.labels) for end in ends)
        return low, high

    def effects(
        self,
        covariates: Any,
        clusters: Any = None,
        *,
        formula: str | None = None,
        other_seeds: Iterable[Self] = (),
        level: float = 0.95,
    ) -> "pd.DataFrame":
        """How each topic's share differs by group, or moves with a number or with time, the others held fixed.

        The frame has a row for each `topic` and `term`, with the `estimate` and its interval from `low` to `high`. Its
        `q_value` controls the false discovery rate over the topics.

        :param covariates: A data frame, a dict of columns or one column, with a value for each document. Text is a
            category, and times count in years. A document with a missing value is left out.
        :param clusters: A value for each document, or a covariate's name. Documents that share one need not be
            independent. The default is the keys, or without keys blocks of consecutive documents.
        :param formula: Which covariates enter, and how, such as `"party + bs(year, df=4)"`. The default adds them all.
        :param other_seeds: Traces of the same documents by models with other seeds. They widen the intervals, and
            add the column `recurs`.
        """
        check_level(level)
        covariates = named_columns(covariates)
        if isinstance(clusters, str) and clusters in covariates:
            clusters = covariates[clusters] if formula else covariates.pop(clusters)
        traces = [self, *([other_seeds] if isinstance(other_seeds, Trace) else other_seeds)]
        for other in traces:
            if not isinstance(other, Trace) or other.topics.shape != self.topics.shape:
                raise ValueError(f"other_seeds takes traces with the documents and topics of {self}, not {other!r:.60}")
        design = design_matrix(covariates, formula, self.tokens > 0)
        runs = [Mixtures(trace.topics, trace.tokens, trace.prior_tokens) for trace in traces]
        return effects(runs, self.births, self.labels, design, self._clusters(clusters), level)

    def group_words(
        self, model: Any, corpus: Corpus, groups: Any, topic: int, topn: int = 10, *, clusters: Any = None
    ) -> "pd.DataFrame":
        """The words with which each group talks about a topic, and the other groups do not.

        The frame has up to `topn` rows for each `group`: the `word`, its z-`score`, and its `probability` within the
        topic in this group and `elsewhere`.

        :param model: The model that made this trace.
        :param corpus: The documents that it traced, which are read once.
        :param groups: A value for each document. None leaves it out.
        :param clusters: As in :meth:`effects`. A word that only one cluster uses scores low.
        """
        topic, topn, topics = self._checked(topic), check_whole("topn", topn, 1), topics_of(model)
        if len(topics) != len(self.labels):
            raise ValueError(f"give the model that made {self}: this one has {len(topics)} topics")
        groups = as_column(groups, len(self), "groups").where(np.arange(len(self)) >= self.births[topic])
        chunks = read_chunks(as_corpus(corpus), None, Vocabulary.of_ids(topics.shape[1]), len(topics))
        batches = (sparse.csr_array(chunk.arrays()[::-1], (len(chunk), topics.shape[1])) for chunk in chunks)
        counts = topic_counts(batches, self.topics, topics, topic)
        return group_words(counts, groups, self._clusters(clusters), Vocabulary(model.id2word).words, topn)

    def _checked(self, topic: int) -> int:
        return check_whole("topic", topic, 0, len(self.labels) - 1)

    def _clusters(self, clusters: Any, groups: np.ndarray | None = None) -> np.ndarray:
        codes, keys = self.key_codes()
        if None in keys or len(keys) == 1:  # Such a key does not say which documents are alike.
            codes[codes == (keys.index(None) if None in keys else 0)] = -1
        return cluster_codes(clusters, codes, np.zeros(len(self), int) if groups is None else groups)

    def segments(self, threshold: float | None = None, *, penalty: float = tuning.SEGMENT_PENALTY) -> list[Segment]:
        """The runs of documents that belong together, such as speeches or stories, in order of their starts.

        Every document is in one segment, and each key has its own. A segment ends where the link breaks and the
        words change too.

        :param threshold: Cut wherever `link` is below this instead. 0 gives every change of subject.
        :param penalty: The evidence that a cut needs, in nats. More gives fewer, longer segments.
        """
        links = Links(self.link, self.topic_dependency, self.tokens)
        return find_segments(links, self.topics, self.keywords.matrix(), *self.key_codes(), threshold, penalty)

    def bursts(self, times: Any = None, by: By = None, *, topn: int = 8) -> list[Burst]:
        """The periods in which a topic stands out from its own history, strongest first.

        `times` and `by` are as in :meth:`prevalence`. Each burst has up to `topn` words, documents and keys. For news
        that is too small to move a topic, see :meth:`.StoryTrace.events`.
        """
        periods, topn = group(times, by, self.tokens > 0), check_whole("topn", topn, 1)
        return find_bursts(
            self.topics, self.keywords, periods, keys=self.keys, reseeds=self.reseeds, label=self.label, topn=topn
        )

    @classmethod
    def concatenate(cls, traces: Iterable[Self]) -> Self:
        """One trace from several of the same model, oldest first, such as a live feed's batches."""
        traces = list(traces)
        if len({len(trace.labels) for trace in traces}) != 1:
            raise ValueError("concatenate takes one or more traces, all from the same model")
        reseeds, position, known = [], 0, traces[0]._model_reseeds[0]
        for trace in traces:
            between = [event._replace(document=0) for event in reseeds_since(trace._model_reseeds[0], known)]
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
            prior_tokens=traces[-1].prior_tokens,
        )


def reseeds_since(reseeds: list[Reseed], known: list[Reseed]) -> list[Reseed]:
    """Those that came after the last known one. Both lists are oldest first."""
    return reseeds[bisect_right(reseeds, known[-1].document, key=WHEN) :] if known else reseeds
