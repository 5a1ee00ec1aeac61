"""What `analyze` returns."""

from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import tuning
from ..extras import require
from ..saving.locations import Location, writing
from ..stories import events_frame
from ..stories.events import Event
from ..streaming import StreamingLdaModel
from ..text.vectorizer import Vectorizer
from ..trace import Trace
from .findings import Findings
from .page import render
from .page.dates import Dates
from .spreadsheets import write_csv
from .wording import title_words

if TYPE_CHECKING:
    import pandas as pd

TABLES = "topics", "documents", "events", "effects"


class Analysis:
    """The topics and events of a table of texts. A notebook shows it as its page, and `print` as a summary.

    Whatever is said of documents follows the rows that you gave: a position is one for `documents.iloc`.
    """

    def __init__(self, findings: Findings, story: np.ndarray, novelty: np.ndarray) -> None:
        self._findings, self._story, self._novelty = findings, story, novelty
        self.model: StreamingLdaModel = findings.model  #: It can go on learning, and is saved with its vectoriser.
        self.vectorizer: Vectorizer = findings.vectorizer  #: The fitted vectoriser.
        self.times: np.ndarray | None = findings.times  #: Each row's time as `datetime64[s]`, if there are any.
        self.events: list[Event] = findings.events  #: What happened, largest first.
        self._names = self.model.topic_names

    @property
    def trace(self) -> Trace:
        """Each row's mixture and scores, under the finished topics."""
        self._follow_names()
        return self._findings.trace

    @property
    def effects(self) -> "pd.DataFrame | None":
        """With covariates, a frame as from :meth:`.Trace.effects`."""
        self._follow_names()
        return self._findings.effects

    @property
    def topics(self) -> "pd.DataFrame":
        """A row for each topic, largest first.

        It has the `label`, the `words`, the number of `documents` whose main topic it is and their `share`, its
        `stability`, and the text of its most `typical` document.
        """
        self._follow_names()
        return self._topics

    @cached_property
    def _topics(self) -> "pd.DataFrame":
        found, numbers = self._findings, range(len(self.trace.labels))
        columns = {
            "label": self.trace.labels,
            "words": [", ".join(words) for words in found.words],
            "documents": found.sizes,
            "share": found.shares,
            "stability": np.nan if found.stability is None else found.stability,
            "typical": [found.texts[rows[0]] if rows else None for rows in map(found.typical, numbers)],
        }
        return require("pandas", "analyze").DataFrame(columns).rename_axis("topic").iloc[found.largest_first]

    @property
    def documents(self) -> "pd.DataFrame":
        """Your rows and index, with `topic`, `topic_label`, `topic_share`, `story`, `novelty` and `event` added.

        A row with no words has no topic. A column of yours with one of those names gets the suffix `_input`.
        """
        self._follow_names()
        return self._documents

    @cached_property
    def _documents(self) -> "pd.DataFrame":
        pandas, found = require("pandas", "analyze"), self._findings
        event = np.full(len(self.trace), -1)
        for number in reversed(range(len(self.events))):
            event[self.events[number].documents] = number
        added = {
            "topic": pandas.arrays.IntegerArray(found.main_topics.copy(), found.main_topics < 0),
            "topic_label": pandas.Categorical.from_codes(found.main_topics, self.trace.labels),
            "topic_share": found.main_shares,
            "story": self._story,
            "novelty": self._novelty,
            "event": pandas.arrays.IntegerArray(event, event < 0),
        }
        return found.table.frame.rename(columns={name: f"{name}_input" for name in added}).assign(**added)

    def _follow_names(self) -> None:
        """After `model.rename_topics`, change the labels in place, since the user may have added to the frames."""
        if self._names == self.model.topic_names:
            return
        self._names, found, labels = self.model.topic_names, self._findings, self.model.topic_labels()
        renamed = dict(zip(found.trace.labels, labels, strict=True))
        found.trace.labels = labels
        for frame, name in (self._topics, "label"), (self._documents, "topic_label"), (found.effects, "label"):
            if frame is not None and name in frame:
                frame[name] = frame[name].map(lambda label: renamed.get(label, label), na_action="ignore")

    def typical_documents(self, topic: int, topn: int = 5) -> "pd.DataFrame":
        """The rows of `documents` that best show a topic, the most typical first, without near-copies."""
        return self.documents.iloc[self.trace.typical_documents(topic, topn)]

    def to_html(self, title: str | None = None) -> str:
        """The page that :meth:`save_html` writes."""
        return render(self._findings, title)

    def save_html(self, path: Location, title: str | None = None) -> None:
        """Write the report as one page that needs no network. The title defaults to the name of the file analysed."""
        page = self.to_html(title).encode("utf-8", "replace")
        with writing(path) as file:
            file.write(page)

    def save_tables(self, folder: str | PathLike) -> None:
        """Write topics.csv, documents.csv, events.csv and, with covariates, effects.csv.

        A text that a spreadsheet would run as a formula gets an apostrophe before it.
        """
        events = events_frame(self.events)
        events["typical_text"] = [self._findings.texts[row] for row in events["typical"]]
        Path(folder).mkdir(parents=True, exist_ok=True)
        frames = [frame.reset_index(allow_duplicates=True) for frame in (self.topics, self.documents, events)]
        for name, frame in zip(TABLES, [*frames, self.effects], strict=True):
            if frame is not None:
                write_csv(frame, Path(folder, f"{name}.csv"))

    def __repr__(self) -> str:
        return f"Analysis<documents={len(self.trace)}, topics={len(self.trace.labels)}, events={len(self.events)}>"

    def __str__(self) -> str:
        found, dates, words = self._findings, Dates(self.times), self._findings.title_candidates
        names = self.model.topic_names
        lines = [f"The largest of {len(words):,} topics in {len(self.trace):,} documents:"]
        for topic in found.largest_first[: tuning.SUMMARY_TOPICS].tolist():
            lines.append(f"{found.shares[topic]:7.1%}  {names.get(topic) or ', '.join(title_words(words[topic], 5))}")
        if events := self.events[: tuning.SUMMARY_EVENTS]:
            lines.append(f"The biggest of {len(self.events):,} events:")
            starts = [dates.name(event.start) for event in events]
            for start, event in zip(starts, events, strict=True):
                lines.append(f"  {start:>{max(map(len, starts))}}  {', '.join(title_words(event.words, 5))}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        """In a frame, so that the page's style and script stay apart from the notebook's."""
        return (
            f'<iframe title="Report" sandbox="allow-scripts" style="width:100%;height:48rem;border:0" '
            f'srcdoc="{escape(self.to_html())}"></iframe>'
        )
