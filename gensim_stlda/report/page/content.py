"""What the page says of the topics, the events, the covariates and the data, as plain values."""

import re
from collections import Counter
from typing import Any

import numpy as np

from ... import tuning
from ...analysis.periods import members
from ..findings import Findings
from ..wording import opening_document, title, title_words
from .dates import Dates
from .excerpts import excerpt, source_name
from .timeline import Timeline

Entry = dict[str, Any]

SIGNIFICANCE = 0.05


def topic_entries(found: Findings, timeline: Timeline) -> dict[int, Entry]:
    """By their numbers, largest first."""
    words, labels, stability = found.words, found.title_candidates, found.stability
    names = found.model.topic_names
    listed = found.largest_first[: tuning.PAGE_TOPICS]
    closest = listed[np.argsort(found.distances[:, listed], axis=1, kind="stable")]
    grouped, entries = members(found.main_topics, len(words)), {}
    for topic in listed.tolist():
        shown, label = _cut(words[topic]), [] if topic in names else _cut(title_words(labels[topic], 3))
        typical = found.typical(topic)
        rows = grouped.indices[grouped.indptr[topic] : grouped.indptr[topic + 1]].tolist()
        entries[topic] = {
            "number": topic,
            "title": excerpt(names.get(topic) or ", ".join(label) or f"Topic {topic}", tuning.HEADLINE_LENGTH),
            "words": shown,
            "more_words": [word for word in title_words(shown, len(shown)) if word not in label][:5],
            "share": float(found.shares[topic]),
            "size": len(rows),
            "stability": None if stability is None else round(float(stability[topic]), 2),
            "grade": None if stability is None else _grade(stability[topic]),
            "example": excerpt(found.texts[typical[0]], tuning.HEADLINE_LENGTH) if typical else "",
            "course": timeline.course(topic),
            "typical": typical,
            "closest": closest[topic][closest[topic] != topic][: tuning.RELATED_TOPICS_SHOWN].tolist(),
            "sources": _sources(found, rows),
        }
    return entries


def event_entries(found: Findings, timeline: Timeline, dates: Dates) -> list[Entry]:
    """Biggest first."""
    entries = []
    for number, event in enumerate(found.events[: tuning.PAGE_EVENTS]):
        words = _cut(event.words)
        periods = timeline.of_document[event.documents]
        periods = periods[periods >= 0]
        on_axis = event.start if timeline.is_dated else event.documents[0]
        entries.append(
            {
                "number": number,
                "title": title(words, 4),
                "flag": title(words, 2),
                "words": words,
                "headline": excerpt(found.texts[opening_document(found, event)], tuning.HEADLINE_LENGTH),
                "start": dates.name(event.start),
                "span": dates.span(event.start, event.stop),
                "peak": dates.name(event.peak),
                "place": timeline.place(on_axis),
                "periods": [int(periods.min(initial=len(timeline.totals))), int(periods.max(initial=-1))],
                "size": len(event.documents),
                "rows": event.documents,
                "first": event.documents[:3],
                "typical": event.typical[:3],
                "topics": [topic for topic, _ in event.topics],
                "sources": _sources(found, event.documents),
            }
        )
    return entries


def comparison_entries(found: Findings, topics: dict[int, Entry]) -> list[Entry]:
    """For each term, its largest effects that are unlikely to be chance, on one scale."""
    entries = []
    for term, frame in () if found.effects is None else found.effects.groupby("term", sort=False):
        clear = frame[(frame["q_value"] < SIGNIFICANCE) & frame["topic"].isin(list(topics))]
        shown = clear.loc[clear["estimate"].abs().nlargest(tuning.PAGE_EFFECTS_PER_TERM).index]
        shown = shown.sort_values("estimate", ascending=False)
        level = re.fullmatch(r"(.*?)\[T\.(.*)\]", term, re.DOTALL)
        name, group, versus = _cut([*(level.groups() if level else (term, "")), frame["versus"].iloc[0]])
        entries.append(
            {
                "name": name,
                "group": group,
                "versus": versus,
                "is_known": bool(frame["low"].notna().any()),
                "differing": len(clear),
                "reach": float(np.abs(shown[["low", "high"]].to_numpy()).max(initial=0)),
                "effects": shown[["topic", "estimate", "low", "high"]].to_dict("records"),
            }
        )
    return entries


def data_facts(found: Findings, timeline: Timeline, dates: Dates) -> Entry:
    """What was read, and what was left out."""
    table, has_words = found.table, found.main_topics >= 0
    known = None if found.times is None else found.times[~np.isnat(found.times)]
    roles = {"Text": table.text, "Time": None if known is None else table.time, "Source": table.key}
    return {
        "file": found.name,
        "documents": len(table),
        "topics": len(found.trace.labels),
        "events": len(found.events),
        "sources": len(set(found.trace.keys or ()) - {None}),
        "span": None if known is None else dates.span(known.min().item(), known.max().item()),
        "columns": {
            role: _cut(name if isinstance(name, list) else [name]) for role, name in roles.items() if name is not None
        },
        "languages": found.vectorizer.languages,
        "words": len(found.vectorizer.dictionary),
        "tokens": int(found.trace.tokens.sum()),
        "empty": int((~has_words).sum()),
        "off_axis": int((has_words & (timeline.of_document < 0)).sum()),
        "dropped": {
            kind: {"tokens": dropped.tokens, "words": _cut([word for word, _ in dropped.words[:12]])}
            for kind, dropped in found.vectorizer.dropped.items()
            if dropped.tokens
        },
    }


def _sources(found: Findings, rows: list[int]) -> list[tuple[str, int]]:
    counts = Counter(map(found.trace.keys.__getitem__, rows) if found.trace.keys else ())
    del counts[None]
    return [(source_name(key), count) for key, count in counts.most_common(tuning.SOURCES_SHOWN)]


def _grade(stability: float) -> str:
    return next(grade for grade, least in tuning.STABILITY_GRADES.items() if stability >= least)


def _cut(words: list[Any]) -> list[str]:
    return [excerpt(word, tuning.PAGE_WORD_LENGTH) for word in words]
