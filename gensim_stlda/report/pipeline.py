"""`analyze`: the steps from a table of texts to its topics and events."""

import sys
from collections.abc import Hashable
from dataclasses import replace
from os import PathLike
from pathlib import PurePath
from typing import Any, Literal

import numpy as np
from scipy import sparse

from .. import tuning
from ..saving.locations import describe
from ..stories import StoryTracker
from ..stories.events import Event
from ..streaming import StreamingLdaModel
from ..text.tables import Choice, read_table
from ..text.timestamps import parse_times
from ..text.vectorizer import Vectorizer
from ..trace import SCORES, Trace
from .covariates import estimate_effects, read_covariates
from .findings import Findings
from .main_topics import main_topics
from .result import Analysis


def analyze(
    data: Any,
    text: Choice = None,
    time: Choice = None,
    key: Hashable = None,
    num_topics: int | Literal["auto"] = "auto",
    *,
    covariates: Any = None,
    time_format: str | None = None,
    encoding: str = "utf-8",
    vectorizer: Vectorizer | None = None,
    progress: bool = False,
    **model_options: Any,
) -> Analysis:
    """Find what some texts are about, and what happened in them. The rows may be in any order.

    :param data: Strings, a pandas or Polars frame, or a path. :doc:`/text` lists the formats.
    :param text: The column of texts, or a list of columns to join. Without it, the obvious one.
    :param time: The column of times. Without it, the obvious one if there is one. False is none.
    :param key: The column that says whose a text is, such as its author. As for `time`.
    :param covariates: Columns by which to compare the topics' shares: a name, a list of names, or a table with a row
        for each text.
    :param time_format: For times that can be read in two ways, such as `"%d/%m/%Y"`.
    :param encoding: That of a file of text.
    :param vectorizer: A `Vectorizer` with your own settings. It is fitted here.
    :param progress: Name each step on standard error.
    :param model_options: For :class:`~gensim_stlda.StreamingLdaModel`. `random_state` is 0 unless you give it.
    """

    def say(step: str) -> None:
        if progress:
            print(step, file=sys.stderr, flush=True)

    name = PurePath(describe(data)).name if isinstance(data, str | PathLike) else None
    say(f"Reading {name or 'the texts'}")
    table = read_table(data, text, time, key, encoding)
    times = None if table.time is None else parse_times(table.times, len(table), time_format)
    if times is not None and np.isnat(times).all():
        times = None
    columns = None if covariates is None else read_covariates(covariates, table, times)
    order, texts, keys = _stream_order(times, len(table)), table.texts, table.keys
    ordered_keys = keys and _taken(keys, order)

    say(f"Counting the words of {len(table):,} documents")
    vectorizer, counts = _counted(_taken(texts, order), vectorizer)

    say("Finding the topics")
    bars = progress and sys.stderr.isatty() and len(table) >= tuning.DOCUMENTS_FOR_BARS
    options: dict[str, Any] = {"random_state": 0} | model_options
    model: Any = StreamingLdaModel(
        counts, num_topics, vectorizer.dictionary, keys=ordered_keys, progress=bars, **options
    )
    model.vectorizer = vectorizer
    trace = model.trace(counts, ordered_keys, learn=False, progress=bars)
    main = main_topics(counts, model.get_topics(), trace.topics)
    effects = None if columns is None else estimate_effects(trace, columns.iloc[order])

    say("Finding the events")
    ordered_times = None if times is None else times[order]
    sources = None if _take_turns(trace.key_codes()[0], ordered_times) else ordered_keys
    stories = StoryTracker(vectorizer.dictionary).trace(counts, ordered_times, sources, progress=bars)
    events = [_event_by_rows(event, order) for event in stories.events(trace)]
    if times is None and all(event.score < tuning.ORDERED_ROWS_EVIDENCE for event in events):
        events = []

    positions = np.argsort(order)
    trace, story = _trace_by_rows(trace, positions, keys), order[stories.merged_story[positions]]
    findings = Findings(name, table, texts, times, model, vectorizer, trace, main[positions], events, effects)
    return Analysis(findings, story, stories.novelty[positions])


def _stream_order(times: np.ndarray | None, size: int) -> np.ndarray:
    """The rows, oldest first. One without a time stays behind the row above it."""
    if times is None:
        return np.arange(size)
    dated = ~np.isnat(times)
    above = np.maximum.accumulate(np.where(dated, np.arange(size), dated.argmax()))
    return np.argsort(times[above], kind="stable")


def _counted(texts: list, given: Vectorizer | None) -> tuple[Vectorizer, sparse.csr_array]:
    vectorizer = Vectorizer() if given is None else given
    counts = vectorizer.fit_transform(texts)
    if given is None and counts.data.sum() < tuning.WORDS_FOR_PHRASES * np.count_nonzero(np.diff(counts.indptr)):
        return _counted(texts, Vectorizer(phrases=False))
    return vectorizer, counts


def _take_turns(keys: np.ndarray, times: np.ndarray | None) -> bool:
    """Whether the keys follow one another, as presidents do. The tracker wants several sources for each event."""
    moments = len(keys) if times is None else np.count_nonzero(times[1:] > times[:-1])
    return bool(np.count_nonzero(np.diff(keys)) <= min(tuning.TURNS_PER_KEY * keys.max(), moments / 2))


def _taken(values: list, order: np.ndarray) -> list:
    return list(map(values.__getitem__, order.tolist()))


def _trace_by_rows(trace: Trace, positions: np.ndarray, keys: list | None) -> Trace:
    """The trace in the order of the user's rows, so that it lines up with any of their columns."""
    if (np.diff(positions) > 0).all():
        return trace
    arrays = {name: getattr(trace, name)[positions] for name in ("topics", *SCORES)}
    return replace(trace, **arrays, keys=keys, keywords=replace(trace.keywords, table=trace.keywords.table[positions]))


def _event_by_rows(event: Event, order: np.ndarray) -> Event:
    documents, typical = order[event.documents].tolist(), order[event.typical].tolist()
    return event._replace(story=int(order[event.story]), documents=documents, typical=typical)
