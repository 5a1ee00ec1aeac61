"""Passes over a corpus."""

import signal
from collections.abc import Generator, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import current_thread, main_thread
from typing import Any

import numpy as np

from .._core.io.chunk import Chunk
from ..data.corpus import chunk_entries
from ..data.spool import Spool
from ..state import State
from ..state.passes import Pass

SPOOLED_DOCUMENTS = 4096  # At a time, whatever `chunksize`, since the pieces that are shuffled follow from it.
_STOP_SIGNALS: tuple[int, ...] = signal.SIGTERM, signal.SIGINT  # A service's handler for either may save the model.
_NOTHING = nullcontext()


def spools(chunks: Iterable[Chunk]) -> Generator[Spool, None, None]:
    """The corpus as one spool, or as several if the dictionary is renumbered on the way.

    If reading fails, the documents so far come out before the error.
    """
    spool, chunks = Spool(None), iter(chunks)
    try:
        while True:
            try:
                chunk = next(chunks, None)
            except Exception:
                yield spool
                raise
            if chunk is None:
                break
            if chunk.numbering is not spool.numbering:
                if spool.documents:
                    yield spool
                spool.close()
                spool = Spool(chunk.numbering)
            spool.add(chunk)
        yield spool
    finally:
        spool.close()


def plan_passes(spool: Spool, passes: int, state: State, workers: int) -> Iterator[tuple[Pass, Iterable[Chunk]]]:
    """Only the last pass needs the stream's order. Shuffling the others keeps a drifting stream's start in mind."""
    random = np.random.default_rng([state.settings.seed, state.numdocs])
    entries = chunk_entries(state.num_topics, workers)
    for number in range(passes):
        first, last = number == 0, number == passes - 1
        # Counts fade in the order in which they are added.
        ordered = last or (first and state.settings.half_life is not None)
        yield Pass(first, last, last), spool.in_order() if ordered else spool.shuffled(random, entries)


def uninterrupted(chunk: Chunk) -> AbstractContextManager:
    """Hold Ctrl-C back while a chunk is learned, so that the topics, the keys and the count of documents agree.

    One document is a single step already, and too quick to pay for this.
    """
    return _holding_signals() if len(chunk) > 1 and current_thread() is main_thread() else _NOTHING


@contextmanager
def _holding_signals() -> Iterator[None]:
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
