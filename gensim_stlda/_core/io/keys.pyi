from collections import OrderedDict
from collections.abc import Hashable, Iterable

import numpy as np

from .chunk import Chunk

class Keys:
    width: int
    max_keys: int
    rows: np.ndarray
    slots: OrderedDict[Hashable, int]
    def __init__(
        self,
        width: int,
        max_keys: int | None,
        slots: Iterable[tuple[Hashable, int]] = (),
        rows: np.ndarray | None = None,
    ) -> None: ...
    def __len__(self) -> int: ...
    def contents(self) -> tuple[list[tuple[Hashable, int]], np.ndarray]: ...
    def assign(self, chunk: Chunk) -> None: ...
