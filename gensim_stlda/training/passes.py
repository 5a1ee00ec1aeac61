"""Passes over a corpus."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from .. import tuning
from .._core.io.chunk import Chunk
from ..data.alignment import Alignment
from ..data.corpus import Corpus, KeyList, chunk_entries, count_documents, read_chunks, say_what_was_learned
from ..data.progress import with_progress
from ..data.spool import Spool
from ..state import State
from ..state.passes import END_DOCUMENTS, ONLY_PASS, Pass
from .learning import learn
from .opening import Opened, Opening
from .signals import uninterrupted

SPOOLED_DOCUMENTS = 4096  # At a time, whatever `chunksize`, since the pieces that are shuffled follow from it.


@dataclass(slots=True)
class Training:
    """One call that teaches a state a corpus, which is read once."""

    rows: Alignment[State]
    opening: Opening
    after_opening: Callable[[Opened], None]
    after_pass: Callable[[int, int], None]  # Gets the pass's number and the documents so far.
    learned: int = 0
    _searched: bool = False  # Then the model must not depend on the number of threads.

    def run(self, corpus: Corpus, keys: KeyList, chunksize: int) -> None:
        opening, state = self.opening, self.rows.state
        opens = opening.is_needed(state)
        spooled = opens or opening.passes not in (1, "auto")
        self._searched = opens and opening.passes == "auto"
        workers = 1 if self._searched else opening.workers
        size = SPOOLED_DOCUMENTS if spooled else chunksize
        chunks: Iterable[Chunk] = read_chunks(corpus, keys, self.rows.vocabulary, state.num_topics, size, workers)
        if opening.progress:
            chunks = with_progress(chunks, True, count_documents(corpus), "reading")
        if workers > 1 and (documents := count_documents(corpus)):
            self._expect(documents)  # One thread learns a corpus exactly as it would the documents one by one.
        try:
            if not spooled:
                self._pass(ONLY_PASS, chunks, workers)
                self.after_pass(0, self.learned)
                return
            with closing(_spools(chunks)) as parts:
                for spool in parts:
                    self._passes_over(spool, workers)
        except BaseException as error:
            say_what_was_learned(error, self.learned)
            raise

    def _pass(self, kind: Pass, chunks: Iterable[Chunk], workers: int, counts: bool = False, plain: int = 0) -> None:
        """The first `plain` documents are learned as plain LDA, unless they have keys."""
        for chunk in chunks:
            plain -= len(chunk)
            own = kind._replace(in_order=False) if plain >= 0 and chunk.keys is None else kind
            parts = tuning.SEARCH_WORKERS if self._searched and not own.in_order else workers
            with self.rows.lock, uninterrupted(chunk):
                learn(*self.rows.align(chunk), own, parts, alone=self.opening.workers == 1)
                self.learned += len(chunk) * (kind.first or counts)

    def _passes_over(self, spool: Spool, workers: int) -> None:
        opened = self._open(spool)
        try:
            if opened.passes > 1 or opened.counted:
                self._expect(spool.documents)
            for number, (kind, chunks) in enumerate(_plan(spool, opened, workers)):
                title = f"pass {number + 1} of {opened.passes}"
                chunks = with_progress(chunks, self.opening.progress, spool.documents, title)
                # Without keys, the dependencies leave a trace only of the stream's end.
                plain = 0 if kind == ONLY_PASS else spool.documents - END_DOCUMENTS
                self._pass(kind, chunks, workers, opened.counted, plain)
                if not kind.last:
                    self.after_pass(number, self.learned)
        finally:
            with self.rows.lock:
                if opened.hold is not None and self.rows.state is opened.state:  # Or its words have new ids.
                    opened.hold.end(opened.state)
        self.after_pass(opened.passes - 1, self.learned)

    def _open(self, spool: Spool) -> Opened:
        """The search works on a copy, and holds no lock, so other threads can use the model meanwhile."""
        rows, opening = self.rows, self.opening
        with rows.lock:
            if not (spool.documents and opening.is_needed(rows.state)):
                return opening.skipped(rows.state)
            blank = rows.for_learning(spool.numbering).blank_copy()
            edition = blank.edition
        blank.find_seed_words(spool.numbering)
        random = np.random.default_rng(blank.settings.seed)
        opened = opening(blank, spool.shuffled(random, chunk_entries(blank.num_topics)), spool.documents)
        with rows.lock:
            if not opening.is_needed(rows.state):  # Another thread has taught it.
                return opening.skipped(rows.state)
            if rows.state.edition is edition:
                rows.hold(opened.state, spool.numbering)
                self.after_opening(opened)
                return opened
        return self._open(spool)  # Another thread has set a prior or a name, which the copy lacks.

    def _expect(self, documents: int) -> None:
        with self.rows.lock:
            self.rows.state.history = self.rows.state.history.expecting(documents)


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


def _plan(spool: Spool, opened: Opened, workers: int) -> Iterator[tuple[Pass, Iterable[Chunk]]]:
    """Only the last pass needs the stream's order. Shuffling the others keeps a drifting stream's start in mind."""
    state, passes = opened.state, opened.passes
    random = np.random.default_rng([state.settings.seed, state.numdocs])
    entries = chunk_entries(state.num_topics, workers)
    for number in range(passes):
        first, last = number == 0 and not opened.counted, number == passes - 1
        # Counts fade in the order in which they are added.
        ordered = last or (first and state.settings.half_life is not None)
        yield Pass(first, last, last), spool.in_order() if ordered else spool.shuffled(random, entries)
