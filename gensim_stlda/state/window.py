"""The latest documents of a single pass, which are searched for new themes, and what that search remembers."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from .. import tuning
from .arrays import OCCURRENCE


@dataclass
class Window:
    """The engine appends to `occurrences` while they have room, and must be made anew when `floods` change."""

    floods: list[list[int]] = field(default_factory=list)
    """The sorted words of each text whose copies are no longer learned."""
    summary: list[float] = field(default_factory=lambda: [0, 0])
    """Of the last window that was searched."""
    wait: int = 0
    """How many more windows go unsearched, unless their summary differs."""
    bar: float = 0
    """The gain below which a theme is not worth looking for room, since there was none a short while ago."""
    waiting_words: list[int] = field(default_factory=list)
    """The top words of the last theme that was found."""
    sightings: int = 0
    """How many searches have found that theme."""
    host: int = 0
    """The topic in which its words land."""
    host_use: float = 0
    """The most that those searches found the host used for its own words, as a part of its usual use."""

    def __post_init__(self) -> None:
        self.occurrences = np.empty(tuning.WINDOW_ENTRIES, OCCURRENCE)
        self.size = np.zeros(1, np.int64)

    def contents(self) -> np.ndarray:
        return self.occurrences[: self.size[0]]

    def fill(self, occurrences: np.ndarray) -> Self:
        self.size[0] = size = min(len(occurrences), len(self.occurrences))
        self.occurrences[:size] = occurrences[:size]
        return self

    def clear(self) -> None:
        self.size[0] = 0

    def values(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def renumbered(self, new_ids: np.ndarray) -> Self:
        """`new_ids` has each old id's new one, or -1 for a dropped word."""
        occurrences = self.contents().copy()
        occurrences["id"] = new_ids[occurrences["id"]]
        *floods, waiting = (sorted(set(new_ids[ids].tolist()) - {-1}) for ids in (*self.floods, self.waiting_words))
        window = replace(self, floods=[words for words in floods if words], waiting_words=waiting)
        return window.fill(occurrences[occurrences["id"] >= 0])
