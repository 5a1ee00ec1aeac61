"""Passes over a corpus."""

from collections.abc import Iterable, Iterator

import numpy as np

from ._core.chunk import Chunk
from .corpus import CHUNK_CELLS
from .spool import Spool
from .state import State

# A pass: its chunks, whether it adds to the words' counts, and whether it follows the stream's order.
Pass = tuple[Iterable[Chunk], bool, bool]


def spools(chunks: Iterable[Chunk]) -> Iterator[Spool]:
    """The corpus as one spool, or as several if the dictionary is renumbered on the way.

    If reading fails, the documents so far come out before the error.
    """
    spool = Spool(None)
    try:
        try:
            for chunk in chunks:
                if chunk.numbering is not spool.numbering:
                    if spool.documents:
                        yield spool
                    spool.close()
                    spool = Spool(chunk.numbering)
                spool.add(chunk)
        except Exception:
            yield spool
            raise
        yield spool
    finally:
        spool.close()


def plan_passes(spool: Spool, passes: int, state: State, workers: int) -> Iterator[Pass]:
    """Only the last pass needs the stream's order. Shuffling the others keeps a drifting stream's start in mind."""
    random = np.random.default_rng([state.settings.seed, state.numdocs])
    chunk_entries = workers * CHUNK_CELLS // max(state.num_topics, 64)
    for number in range(passes):
        first, last = number == 0, number == passes - 1
        # Counts fade in the order in which they are added.
        ordered = last or (first and state.settings.half_life is not None)
        yield spool.in_order() if ordered else spool.shuffled(random, chunk_entries), first, last
