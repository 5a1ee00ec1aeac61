"""A corpus as tokens, so that fitting reads the user's texts once."""

from collections.abc import Callable, Iterator
from io import SEEK_END
from tempfile import SpooledTemporaryFile

import numpy as np

from .. import tuning
from .._core.text.scanner import TEXT_END


class TokenSpool:
    """Blocks of tokens: the first few in memory, and the rest in a temporary file."""

    def __init__(self) -> None:
        self.size = 0  # In tokens, as they were added.
        self._blocks: list[np.ndarray | tuple[int, int]] = []
        self._file = SpooledTemporaryFile(1)  # noqa: SIM115 - closed by `close`

    def close(self) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self._read, self._blocks)

    def add(self, tokens: np.ndarray) -> None:
        self._blocks.append(self._store(tokens, len(self._blocks)))
        self.size += len(tokens)

    def rewrite(self, change: Callable[[np.ndarray], np.ndarray]) -> None:
        for position, tokens in enumerate(self):
            self._blocks[position] = self._store(change(tokens), position)

    def sample(self, size: int) -> np.ndarray:
        """About `size` tokens: the whole corpus, or runs from all over it, each of which ends as a text does."""
        if self.size <= size:
            return np.concatenate(list(self))
        length, runs, position = tuning.SAMPLE_RUN_TOKENS, [], 0
        step = self.size * length // size
        for tokens in self:
            starts = range(-position % step, len(tokens), step)
            runs += [np.concatenate([tokens[start : start + length], [TEXT_END]], dtype=np.int32) for start in starts]
            position += len(tokens)
        return np.concatenate(runs)

    def _store(self, tokens: np.ndarray, position: int) -> np.ndarray | tuple[int, int]:
        if position < tuning.BLOCKS_IN_MEMORY:
            return tokens
        return self._file.seek(0, SEEK_END), self._file.write(tokens.data)

    def _read(self, block: np.ndarray | tuple[int, int]) -> np.ndarray:
        if not isinstance(block, tuple):
            return block
        self._file.seek(block[0])
        return np.frombuffer(self._file.read(block[1]), np.int32)
