"""A few words of each traced document, which is all that segments, bursts and typical documents need of its text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from .. import tuning
from .._core.io.chunk import Chunk
from ..data.vocabulary import Numbering, Vocabulary

PER_DOCUMENT = 16


@dataclass(eq=False)
class Keywords:
    """Rows of indices into `words`, one row for each document, padded with -1."""

    table: np.ndarray
    words: list[Any]

    def matrix(self) -> sparse.csr_array:
        """Documents by words, with a 1 for each keyword."""
        used = self.table >= 0
        ends = np.r_[0, used.sum(axis=1).cumsum()]
        return sparse.csr_array((np.ones(ends[-1], np.float32), self.table[used], ends), (len(used), len(self.words)))

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        index: dict[Any, int] = {}
        tables = [np.empty((0, PER_DOCUMENT), np.int32)]
        for part in parts:
            new_ids = [index.setdefault(word, len(index)) for word in part.words]
            tables.append(np.array([*new_ids, -1], np.int32)[part.table])
        return cls(np.concatenate(tables), list(index))


class KeywordCollector:
    """Gathers `Keywords` a chunk at a time, through any renumbering of the dictionary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._numbering: Numbering = None
        self._unnamed: list[np.ndarray] = []
        self._named: list[Keywords] = []

    def add(self, chunk: Chunk, seen: np.ndarray, documents: int) -> None:
        """`seen` is how often the word of each of the chunk's entries has occurred, in this many documents."""
        if chunk.numbering is not self._numbering:
            self._name()
            self._numbering = chunk.numbering
        self._unnamed.append(_best_words(chunk, seen, documents))

    def finish(self) -> Keywords:
        self._name()
        return self._named[0] if len(self._named) == 1 else Keywords.join(self._named)

    def _name(self) -> None:
        if not self._unnamed:
            return
        table, self._unnamed = np.concatenate(self._unnamed), []
        used = np.zeros(table.max(initial=-1) + 2, bool)
        used[table] = True
        ids = np.flatnonzero(used[:-1]).tolist()
        words = self._vocabulary.words(ids, self._numbering)
        ranks = used.cumsum(dtype=np.int32) - 1
        ranks[-1] = -1
        self._named.append(Keywords(ranks[table], words))


def _best_words(chunk: Chunk, seen: np.ndarray, documents: int) -> np.ndarray:
    """Each document's word ids of highest tf-idf."""
    ends, ids, counts = chunk.arrays()
    sizes = np.diff(ends)
    scores = counts * np.log1p((documents + 1) / (seen + tuning.KEYWORD_RARE_COUNT), dtype=np.float32)
    # Near ties are broken at random. Otherwise a word would come and go as its count crept past another's.
    jitter = np.random.default_rng(len(ids)).integers(8, size=len(ids), dtype=np.uint8)
    # One sort of plain integers ranks every document's words: 22 bits of document, 12 of falling score, 29 of id.
    packed = np.repeat(np.arange(len(sizes)) << 12, sizes) | (4080 - (scores.view(np.int32) >> 19) + jitter)
    packed <<= 29
    packed |= ids
    packed.sort()
    places = np.arange(PER_DOCUMENT)
    used = places < sizes[:, None]
    table = np.full(used.shape, -1, np.int32)
    table[used] = packed[(ends[:-1, None] + places)[used]] & (2**29 - 1)
    return table
