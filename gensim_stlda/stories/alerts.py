"""Events, as a live feed learns of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .state import LAYOUT, top_words

ALERT_WORDS = 8


class Alert(NamedTuple):
    """An event as it stood at one document. Positions count from the tracker's first document."""

    event: int
    """The event's id. It is the same from the alert that opens the event to the one that closes it."""
    is_open: bool
    """False in the alert that closes it."""
    position: int
    """The document that raised the alert."""
    story: int
    """The story that most of its first documents were in."""
    first: int
    """The position of its first document."""
    size: int
    """Its documents so far."""
    score: float
    """The strongest evidence so far, in nats."""
    words: list[str]

    def __str__(self) -> str:
        state = "opens" if self.is_open else "closes"
        return f"event {self.event} {state} with {self.size:,} documents: {', '.join(map(str, self.words))}"


def make_alert(is_open: bool, position: int, row: bytes, name: Callable[[list[int]], list[str]]) -> Alert:
    """From a row of the events' table and a function that names ids."""
    event = np.frombuffer(row, LAYOUT["events"][0])[0]
    number, story, first, size, score = event[["id", "story", "first", "documents", "score"]].item()
    return Alert(number, is_open, position, story, first, size, score, top_words(event["profile"], name, ALERT_WORDS))
