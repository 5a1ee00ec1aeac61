from collections.abc import Sequence

import numpy as np

from ...state import State
from ...state.passes import Pass
from ..io.chunk import Chunk
from ..io.keys import Keys

EMPTY_TOPIC_TOKENS: float
RECENT_PRIOR_TOKENS: float
NUM_CELLS: int
SETTLED_DOCUMENTS_PER_TOPIC: int

def fades(now: int, stamps: np.ndarray) -> np.ndarray: ...

class Tables: ...

Period = tuple[np.ndarray, np.ndarray, np.ndarray]

def open_period(tables: Tables, active: np.ndarray, size: int) -> Period: ...
def start_period(tables: Tables, active: np.ndarray) -> None: ...
def merge_periods(first: np.ndarray, second: np.ndarray) -> Period: ...

class Surge:
    topic: int
    parent: int
    size: float
    def is_new_theme(self, words: np.ndarray) -> bool: ...
    def split(self, words: np.ndarray) -> None: ...

def largest_surge(tables: Tables, bars: np.ndarray) -> Surge | None: ...

class TopicReader:
    def chances(self, words: np.ndarray, current: bool = False) -> np.ndarray: ...
    def distributions(self, num_terms: int, topics: Sequence[int] | None, current: bool) -> np.ndarray: ...
    def top_words(
        self, num_terms: int, topics: Sequence[int] | None, current: bool, size: int
    ) -> tuple[np.ndarray, np.ndarray]: ...
    def likely_topics(self, word: int, minimum: float, number: type) -> list[tuple[int, float]]: ...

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
    topics: TopicReader
    def __init__(self, state: State, link: Link, word_weights: Sequence[float], learning_alpha: np.ndarray) -> None: ...
    def use_link(self, link: Link, learning_alpha: np.ndarray) -> None: ...
    def has_room(self, chunk: Chunk) -> bool: ...
    def is_due(self) -> bool: ...
    def learn(
        self,
        chunk: Chunk,
        start: int,
        keys: Keys,
        kind: Pass,
        workers: int,
        outputs: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> int: ...
    def follow(self, chunk: Chunk, keys: Keys, outputs: tuple[np.ndarray, np.ndarray]) -> None: ...
    def infer(
        self, chunk: Chunk, sweeps: int, workers: int, per_word: bool = False, out: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]: ...
    def predict_topics(self, chunk: Chunk, keys: Keys) -> np.ndarray: ...
    def predict_words(self, chunk: Chunk, keys: Keys, words: np.ndarray, num_terms: int) -> np.ndarray: ...
