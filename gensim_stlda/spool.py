"""A compact copy of a corpus, so that several passes read the user's corpus once."""

import pickle
from array import array
from collections.abc import Iterator
from contextlib import suppress
from tempfile import SpooledTemporaryFile

import numpy as np

from ._core.chunk import Chunk
from .vocabulary import Numbering

IN_MEMORY_BYTES = 2**25
PIECE_ENTRIES = 1024


class Spool:
    """Holds chunks of one numbering, in memory while they are few and in a temporary file after that.

    A chunk that it gives back lasts until it gives the next.
    """

    def __init__(self, numbering: Numbering) -> None:
        self.numbering = numbering
        self.documents = 0
        self._known_words = 0
        self._chunk = Chunk(numbering)
        self._pieces = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 - closed by `close`
        self._keys = SpooledTemporaryFile(IN_MEMORY_BYTES // 8)  # noqa: SIM115
        self._offsets = array("q", [0])
        self._chunk_ends = array("q", [0])

    def close(self) -> None:
        for file in self._pieces, self._keys:
            with suppress(OSError):  # On a full disk, closing tries once more to write.
                file.close()

    def add(self, chunk: Chunk) -> None:
        self._known_words = self._known_words or chunk.known_words
        try:
            for piece in chunk.to_pieces(PIECE_ENTRIES):
                self._offsets.append(self._offsets[-1] + self._pieces.write(piece))
            pickle.dump(chunk.keys, self._keys)
        except OSError as error:
            error.add_note("Several passes need a temporary copy of the corpus. Set TMPDIR to a disk with room.")
            raise
        self._chunk_ends.append(len(self._offsets) - 1)
        self.documents += len(chunk)

    def in_order(self) -> Iterator[Chunk]:
        self._keys.seek(0)
        for start, stop in zip(self._chunk_ends, self._chunk_ends[1:], strict=False):
            chunk = self._refilled([self._read(start, stop)])
            chunk.keys = pickle.load(self._keys)
            yield chunk

    def shuffled(self, random: np.random.Generator, chunk_entries: int) -> Iterator[Chunk]:
        """Every document once: pieces from all over the stream, mixed within each chunk."""
        pieces: list[bytes] = []
        size = 0
        for left, i in enumerate(random.permutation(len(self._offsets) - 1), 2 - len(self._offsets)):
            pieces.append(self._read(i, i + 1))
            size += len(pieces[-1]) // 8
            if size >= chunk_entries or not left:
                chunk = self._refilled(pieces)
                chunk.shuffle(int(random.integers(2**63)))
                yield chunk
                pieces, size = [], 0

    def _refilled(self, pieces: list[bytes]) -> Chunk:
        self._chunk.refill(pieces)
        self._chunk.known_words = self._known_words
        return self._chunk

    def _read(self, start: int, stop: int) -> bytes:
        self._pieces.seek(self._offsets[start])
        return self._pieces.read(self._offsets[stop] - self._offsets[start])
