"""A compact copy of a corpus, so that several passes read the user's corpus once."""

import pickle
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from tempfile import SpooledTemporaryFile

import numpy as np

from .._core.io.chunk import Chunk
from ..saving.locks import new_lock
from .numbering import Numbering

IN_MEMORY_BYTES = 2**25
PIECE_ENTRIES = 1024


class Spool:
    """Holds chunks of one numbering: the first in memory, and the rest in a temporary file.

    A chunk that it gives back lasts until it gives the next.
    """

    def __init__(self, numbering: Numbering) -> None:
        self.numbering = numbering
        self.documents = 0
        self._chunk = Chunk(numbering)
        # NumPy asks for huge pages, and takes them only as they are written.
        self._memory, self._in_memory = np.empty(IN_MEMORY_BYTES, np.uint8).data, 0
        self._file = SpooledTemporaryFile()  # noqa: SIM115 - closed by `close`
        self._file_lock = new_lock()
        self._keys = SpooledTemporaryFile(IN_MEMORY_BYTES // 8)  # noqa: SIM115
        self._piece_ends = array("q", [0])
        self._chunk_ends = array("q", [0])

    def close(self) -> None:
        for file in self._file, self._keys:
            with suppress(OSError):  # On a full disk, closing tries once more to write.
                file.close()

    def add(self, chunk: Chunk) -> None:
        self._chunk.known_words = self._chunk.known_words or chunk.known_words
        (packed, ends), start = chunk.packed(PIECE_ENTRIES), self._chunk_ends[-1]
        try:
            if start == self._in_memory and start + len(packed) <= len(self._memory):
                self._in_memory += len(packed)
                self._memory[start : self._in_memory] = packed
            else:
                self._file.rollover()
                self._file.seek(start - self._in_memory)
                self._file.write(packed)
                self._file.flush()
            pickle.dump(chunk.keys, self._keys)
        except OSError as error:
            error.add_note("Several passes need a temporary copy of the corpus. Set TMPDIR to a disk with room.")
            raise
        self._piece_ends.extend([start + end for end in ends])
        self._chunk_ends.append(start + len(packed))
        self.documents += len(chunk)

    def in_order(self) -> Iterator[Chunk]:
        self._keys.seek(0)
        for start, stop in pairwise(self._chunk_ends):
            self._chunk.refill([self._read(start, stop)])
            self._chunk.keys = pickle.load(self._keys)
            yield self._chunk

    def shuffled(self, random: np.random.Generator, chunk_entries: int) -> Iterator[Chunk]:
        """Every document once: pieces from all over the stream, mixed within each chunk."""
        ends, order = np.array(self._piece_ends), random.permutation(len(self._piece_ends) - 1)
        for group in in_chunks(order, np.diff(ends)[order], chunk_entries):
            self._chunk.refill(map(self._read, ends[group].tolist(), ends[group + 1].tolist()))
            self._chunk.shuffle(int(random.integers(2**63)))
            yield self._chunk

    def _read(self, start: int, stop: int) -> bytes | memoryview:
        if stop <= self._in_memory:
            return self._memory[start:stop]
        with self._file_lock:
            self._file.seek(start - self._in_memory)
            return self._file.read(stop - start)


def in_chunks(pieces: np.ndarray, sizes: np.ndarray, chunk_entries: int) -> list[np.ndarray]:
    """Pieces of these sizes in bytes, in runs of about a chunk each."""
    chunks = (np.cumsum(sizes) - sizes) // (8 * chunk_entries)
    return np.split(pieces, 1 + np.flatnonzero(np.diff(chunks))) if len(pieces) else []
