"""A corpus as tokens, so that fitting reads the user's texts once."""

from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

import numpy as np

from . import tuning


class TokenSpool:
    """Blocks of tokens: the first few in memory, and the rest in a temporary file."""

    def __init__(self) -> None:
        self._blocks: list[np.ndarray | tuple[int, int]] = []
        self._file = SpooledTemporaryFile(1)  # noqa: SIM115 - closed by `close`

    def close(self) -> None:
        self._file.close()

    def __len__(self) -> int:
        return len(self._blocks)

    def add(self, tokens: np.ndarray) -> None:
        in_memory = len(self) < tuning.SAMPLE_BLOCKS
        self._blocks.append(tokens if in_memory else (self._file.tell(), self._file.write(tokens.data)))

    def __getitem__(self, position: int) -> np.ndarray:
        block = self._blocks[position]
        if not isinstance(block, tuple):
            return block
        self._file.seek(block[0])
        return np.frombuffer(self._file.read(block[1]), np.int32)

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self.__getitem__, range(len(self)))

    def sample(self) -> np.ndarray:
        """Everything, or of a long corpus, an equal start of each block."""
        if len(self) <= tuning.SAMPLE_BLOCKS:
            return np.concatenate(list(self))
        return np.concatenate([block[: len(block) * tuning.SAMPLE_BLOCKS // len(self)].copy() for block in self])
