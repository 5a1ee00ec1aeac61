"""The models behind `follow`, which answer one document at a time."""

import json
import os
from typing import Any, Self

from ... import tuning
from ...stories import StoryTracker
from ...streaming import StreamingLdaModel
from ...text.vectorizer import Vectorizer
from .records import Record


class Follower:
    """A topic model that carries a vectoriser and a story tracker, so that one file holds all three."""

    def __init__(self, model: Any) -> None:
        if not hasattr(model, "tracker"):
            model.tracker, model.feed_labels, model.feed_runs = StoryTracker(model.id2word), model.topic_labels(), []
        self._model = model
        self.documents: int = model.tracker.num_documents

    @classmethod
    def new(cls, num_topics: int, seed: int) -> Self:
        vectorizer = Vectorizer()
        model: Any = StreamingLdaModel(None, num_topics, vectorizer.dictionary, passes=1, random_state=seed)
        model.vectorizer = vectorizer
        return cls(model)

    @classmethod
    def load(cls, path: str | os.PathLike) -> Self:
        """From a checkpoint, or from the model of a report."""
        model = StreamingLdaModel.load(path)
        if not isinstance(getattr(model, "vectorizer", None), Vectorizer):
            raise ValueError(f"{path} has no vectorizer to read texts with. Use a model that report or follow saved")
        return cls(model)

    @property
    def num_topics(self) -> int:
        return self._model.num_topics

    @property
    def runs(self) -> list[tuple]:
        """What `save` was last told of the input."""
        return self._model.feed_runs

    def save(self, path: str | os.PathLike, runs: list[tuple]) -> None:
        self._model.feed_runs = runs
        self._model.save(path)

    def answer(self, record: Record) -> str:
        """Learn a document, and report on it as a line of JSON."""
        model, position = self._model, self.documents
        bow = model.vectorizer.doc2bow(record.text, allow_update=True)
        shares = model.observe(bow, record.key).topics.tolist()
        step = model.tracker.observe(bow, record.time, record.key)
        self.documents += 1
        if self.documents.bit_count() == 1 or self.documents % tuning.FOLLOW_LABEL_DOCUMENTS == 0:
            model.feed_labels = model.topic_labels()
        large = [topic for topic, share in enumerate(shares) if share >= tuning.FOLLOW_LEAST_SHARE]
        large = sorted(large, key=shares.__getitem__, reverse=True) or [shares.index(max(shares))]
        topics = [[topic, round(shares[topic], 3)] for topic in large] if bow else []
        answer = {} if record.id is None else {"id": record.id}
        answer |= {
            "document": position,
            "topics": topics,
            "label": model.feed_labels[topics[0][0]] if topics else None,
            "story": step.story,
            "novelty": round(step.novelty, 3),
            "earlier": step.earlier,
            "event": step.event,
            "alerts": [alert._asdict() for alert in step.alerts],
        }
        return json.dumps(answer) + "\n"
