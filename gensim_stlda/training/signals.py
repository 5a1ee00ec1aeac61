"""Ctrl-C and SIGTERM, held back until the state is consistent."""

import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import current_thread, main_thread
from typing import Any

from .._core.io.chunk import Chunk

_STOP_SIGNALS: tuple[int, ...] = signal.SIGTERM, signal.SIGINT  # A service's handler for either may save the model.
_NOTHING = nullcontext()


def uninterrupted(chunk: Chunk) -> AbstractContextManager:
    """Hold Ctrl-C back while a chunk is learned, so that the topics, the keys and the count of documents agree.

    One document is a single step already, and too quick to pay for this.
    """
    return holding_signals() if len(chunk) > 1 and current_thread() is main_thread() else _NOTHING


@contextmanager
def holding_signals() -> Iterator[None]:
    handlers = {number: handler for number in _STOP_SIGNALS if callable(handler := signal.getsignal(number))}
    held: dict[int, Any] = {}
    try:
        for number in handlers:
            signal.signal(number, held.__setitem__)
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for arrived, frame in held.items():
            handlers[arrived](arrived, frame)
