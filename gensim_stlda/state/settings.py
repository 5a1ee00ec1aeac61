"""The choices that shape what a model learns, checked once."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np

from .. import tuning
from .._core import kernel
from ..limits import MAX_TOPIC_DEPENDENCY, MAX_TOPICS, check_whole
from ..links import LINKS

Dependency = float | Literal["auto"]


def check_half_life(value: Any) -> float | None:
    if value is not None and not (isinstance(value, Real) and float(value) >= 1):
        raise ValueError(f"half_life must be None or a number of documents, at least 1, not {value!r}")
    return None if value is None else float(value)


def check_max_keys(value: Any) -> int | None:
    return None if value is None else check_whole("max_keys", value, 1, 2**31 - 1)


def _check_dependency(name: str, value: Any, limit: float) -> Dependency:
    if isinstance(value, str) and value == "auto":
        return "auto"
    if not (isinstance(value, Real) and 0 <= float(value) < limit):
        raise ValueError(f"{name} must be 'auto' or a number from 0 to below {limit:,.0f}, not {value!r}")
    return float(value)


def _grid(dependency: Dependency, inferred: tuple[float, ...]) -> tuple[float, ...]:
    """A fixed dependency keeps 0 on its grid, for the link score to compare with."""
    return inferred if dependency == "auto" else (0, dependency) if dependency else (0,)


@dataclass
class Settings:
    num_topics: int
    link: str
    topic_dependency: Dependency = "auto"
    word_dependency: Dependency = "auto"
    half_life: float | None = None
    max_keys: int | None = None
    seed: int = 0
    reseeding: bool = True

    def __post_init__(self) -> None:
        self.num_topics = check_whole("num_topics", self.num_topics, 1, MAX_TOPICS)
        self.topic_dependency = _check_dependency("topic_dependency", self.topic_dependency, MAX_TOPIC_DEPENDENCY)
        self.word_dependency = _check_dependency("word_dependency", self.word_dependency, 1)
        self.half_life = check_half_life(self.half_life)
        self.max_keys = check_max_keys(self.max_keys)
        self.seed = check_whole("the seed", self.seed, 0, 2**64 - 1)

    @property
    def reseeds(self) -> bool:
        """Topics that do not follow recent word use are never reseeded for it."""
        return bool(self.reseeding and self.word_dependency)

    @property
    def row_width(self) -> int:
        """Rows of topics fill whole cache lines."""
        return -(-self.num_topics // 16) * 16

    @property
    def strengths(self) -> tuple[float, ...]:
        return _grid(self.topic_dependency, LINKS[self.link].STRENGTHS)

    @property
    def word_weights(self) -> tuple[float, ...]:
        return _grid(self.word_dependency, tuning.WORD_WEIGHTS)

    def padded(self, values: np.ndarray) -> np.ndarray:
        row = np.zeros(self.row_width, np.float32)
        row[: self.num_topics] = values
        return row

    def make_link(self, alpha: np.ndarray) -> "kernel.Link":
        return LINKS[self.link].make_link(self.strengths, self.padded(alpha), self.num_topics)
