"""Passes over a corpus."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing

import numpy as np

from .._core.io.chunk import Chunk
from ..data.alignment import Alignment
from ..data.corpus import Corpus, KeyList, chunk_entries, count_documents, read_chunks, say_what_was_learned
from ..data.progress import with_progress
from ..data.spool import Spool
from ..state import State
from ..state.passes import ONLY_PASS, Pass
from .learning import learn
from .signals import uninterrupted

SPOOLED_DOCUMENTS = 4096  # At a time, whatever `chunksize`, since the pieces that are shuffled follow from it.


Plan = Iterable[tuple[int, Pass, Iterable[Chunk]]]  # Each pass's number, kind and documents.


def train(
    rows: Alignment[State],
    corpus: Corpus,
    keys: KeyList,
    passes: int,
    chunksize: int,
    workers: int,
    progress: bool,
    after_pass: Callable[[int, int], None],
) -> None:
    """Teach a state a corpus, which is read once. `after_pass` gets the pass's number and the documents so far."""
    chunksize = chunksize if passes == 1 else SPOOLED_DOCUMENTS
    chunks: Iterable[Chunk] = read_chunks(corpus, keys, rows.vocabulary, rows.state.num_topics, chunksize, workers)
    if progress:
        chunks = with_progress(chunks, True, count_documents(corpus), "reading")
    if workers > 1 and (documents := count_documents(corpus)):
        _expect(rows, documents)  # One thread learns a corpus exactly as it would the documents one by one.
    plan: Plan = [(0, ONLY_PASS, chunks)] if passes == 1 else _several_passes(rows, chunks, passes, workers, progress)
    learned = 0
    try:
        for number, kind, part in plan:
            for chunk in part:
                with rows.lock, uninterrupted(chunk):
                    learn(*rows.align(chunk), kind, workers)
                    learned += len(chunk) * kind.first
            after_pass(number, learned)
    except BaseException as error:
        say_what_was_learned(error, learned)
        raise


def _several_passes(rows: Alignment[State], chunks: Iterable[Chunk], passes: int, workers: int, progress: bool) -> Plan:
    with closing(_spools(chunks)) as parts:
        for spool in parts:
            _expect(rows, spool.documents)
            for number, (kind, part) in enumerate(_plan_passes(spool, passes, rows.state, workers)):
                yield number, kind, with_progress(part, progress, spool.documents, f"pass {number + 1} of {passes}")


def _expect(rows: Alignment[State], documents: int) -> None:
    with rows.lock:
        rows.state.history = rows.state.history.expecting(documents)


def _spools(chunks: Iterable[Chunk]) -> Generator[Spool, None, None]:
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


def _plan_passes(spool: Spool, passes: int, state: State, workers: int) -> Iterator[tuple[Pass, Iterable[Chunk]]]:
    """Only the last pass needs the stream's order. Shuffling the others keeps a drifting stream's start in mind."""
    random = np.random.default_rng([state.settings.seed, state.numdocs])
    entries = chunk_entries(state.num_topics, workers)
    for number in range(passes):
        first, last = number == 0, number == passes - 1
        # Counts fade in the order in which they are added.
        ordered = last or (first and state.settings.half_life is not None)
        yield Pass(first, last, last), spool.in_order() if ordered else spool.shuffled(random, entries)
