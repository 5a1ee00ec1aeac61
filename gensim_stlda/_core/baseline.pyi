from collections.abc import Sequence

import numpy as np

from ..state.learned import Learned
from .chunk import Chunk
from .keys import Keys

EMPTY_TOPIC_TOKENS: float
RECENT_PRIOR_TOKENS: float
NUM_CELLS: int
SETTLED_DOCUMENTS_PER_TOPIC: int

def fades(now: int, stamps: np.ndarray) -> np.ndarray: ...

class Tables: ...

def top_words(tables: Tables, rows: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...

class Link:
    state_rows: int
    strengths: tuple[float, ...]
    def __init__(self, strengths: Sequence[float], alpha: np.ndarray, num_topics: int) -> None: ...

class DirichletLink(Link): ...

class FrankLink(Link):
    def __init__(
        self,
        strengths: Sequence[float],
        alpha: np.ndarray,
        num_topics: int,
        transitions: np.ndarray,
        means: np.ndarray,
        moments: np.ndarray,
    ) -> None: ...

class Engine:
    tables: Tables
    def __init__(
        self, state: Learned, link: Link, word_weights: Sequence[float], learning_alpha: np.ndarray
    ) -> None: ...
    def has_room(self, chunk: Chunk) -> bool: ...
    def is_due(self) -> bool: ...
    def learn(
        self,
        chunk: Chunk,
        start: int,
        keys: Keys | None,
        counting: bool,
        workers: int,
        outputs: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> int: ...
    def follow(self, chunk: Chunk, keys: Keys, outputs: tuple[np.ndarray, np.ndarray]) -> None: ...
    def infer(
        self, chunk: Chunk, sweeps: int, workers: int, per_word: bool = False
    ) -> tuple[np.ndarray, np.ndarray]: ...
    def predict_topics(self, chunk: Chunk, keys: Keys) -> np.ndarray: ...
    def predict_words(self, chunk: Chunk, keys: Keys, words: np.ndarray, num_terms: int) -> np.ndarray: ...
    def word_chances(
        self, words: np.ndarray, topics: Sequence[int] | None, current: bool, sums: np.ndarray | None = None
    ) -> np.ndarray: ...
    def likely_topics(self, word: int, minimum: float) -> list[tuple[int, float, float]]: ...
