"""The part of a corpus that the search looks at."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ... import tuning
from ..._core.io.chunk import Chunk


@dataclass(eq=False)
class Sample:
    """Documents in a random order, none of them empty."""

    counts: sparse.csr_array  # Documents by the words that they use.
    words: np.ndarray  # Each column's id in the corpus.
    is_whole: bool

    def __len__(self) -> int:
        return self.counts.shape[0]

    @classmethod
    def draw(cls, shuffled: Iterable[Chunk], documents: int, random: np.random.Generator) -> Self:
        """Take chunks from a shuffled corpus of this many documents, until there are enough."""
        parts, entries = [(np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))], 0
        for chunk in shuffled:
            ends, ids, counts = chunk.arrays()
            parts.append((entries + ends[1:], ids, counts))
            entries, documents = entries + len(ids), documents - len(chunk)
            if entries >= tuning.SAMPLE_ENTRIES:
                break
        ends, ids, counts = map(np.concatenate, zip(*parts, strict=True))
        used = np.bincount(ids) > 0
        columns = (used.cumsum(dtype=np.int32) - 1)[ids]
        matrix = sparse.csr_array((counts, columns, ends.astype(np.int32)), (len(ends) - 1, used.sum()))
        return cls(matrix[random.permutation(np.flatnonzero(np.diff(ends)))], np.flatnonzero(used), not documents)
