from typing import Any

import numpy as np

from ..io.chunk import Chunk
from ..io.keys import Keys

REPORT: np.dtype

class Tracker:
    def __init__(self, tables: dict[str, np.ndarray], tuning: dict[str, Any]) -> None: ...
    def follow(
        self, chunk: Chunk, times: np.ndarray, keys: Keys, merges: dict[int, int]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[tuple[bool, int, bytes]]]: ...
