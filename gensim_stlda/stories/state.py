"""What a tracker remembers, as tables of fixed size and a row for each word."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from .. import tuning
from .._core.io.chunk import Chunk
from .._core.io.keys import Keys
from .._core.stories.tables import NUM_KEYWORDS, layout
from .._core.stories.tracker import Tracker
from ..analysis.labels import without_repeats
from ..limits import MAX_TERMS
from ..saving.storage import Record

LAYOUT = layout()
MAX_MERGES = 100_000  # Old story ids that still lead to their stories.


class StoryState:
    """The tables that `_core/stories/tables.pxd` describes, the keys' slots, and the latest merges."""

    max_terms = MAX_TERMS

    def __init__(self) -> None:
        # Memory that stays zero is never touched, so the tables cost only what they use.
        self.tables = {name: np.zeros(rows, dtype) for name, (dtype, rows) in LAYOUT.items()}
        self.tables["feed"]["birth_rate"] = 0.5
        self.keys = Keys(1, len(self.tables["sources"]))
        self.merges: OrderedDict[int, int] = OrderedDict()
        self.terms = self.named_terms = 0
        self._tracker: Tracker | None = None

    @property
    def position(self) -> int:
        return int(self.tables["feed"]["position"][0])

    @property
    def has_learned(self) -> bool:
        return self.terms > 0

    def follow(self, chunk: Chunk, seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, list]:
        """Learn a chunk, as `Tracker.follow` does."""
        if chunk.num_terms > len(words := self.tables["words"]):
            grown = np.zeros(min(2 * chunk.num_terms, self.max_terms), words.dtype)
            grown[: self.terms] = words[: self.terms]
            self.tables["words"], self._tracker = grown, None
        if self._tracker is None:
            self._tracker = Tracker(self.tables, {name.lower(): value for name, value in vars(tuning).items()})
        self.terms = max(self.terms, chunk.num_terms)
        result = self._tracker.follow(chunk, seconds, self.keys, self.merges)
        while len(self.merges) > MAX_MERGES:
            self.merges.popitem(last=False)
        return result

    def resolve(self, story: int) -> int:
        while story in self.merges:
            story = self.merges[story]
        return story

    def used(self, name: str) -> np.ndarray:
        """The rows of a table that may have been written."""
        feed = self.tables["feed"][0]
        rows = {"words": self.terms, "stories": feed["stories"], "sources": len(self.keys)}
        rows |= {"documents": feed["position"], "mentions": feed["mentions"] + 1}
        return self.tables[name][: rows.get(name)]

    def renumbered(self, old_ids: np.ndarray) -> Self:
        state = self.from_record(*self.to_record())
        kept = np.flatnonzero((old_ids >= 0) & (old_ids < self.terms))
        state.terms = int(kept.max(initial=-1)) + 1
        state.tables["words"] = np.zeros(max(state.terms, 1), LAYOUT["words"][0])
        state.tables["words"][kept] = self.tables["words"][old_ids[kept]]
        new_ids = np.full(max(self.terms, 1), -1, np.int32)
        new_ids[old_ids[kept]] = kept
        mentions = state.used("mentions")
        words = new_ids[mentions["word"]]
        mentions["word"], mentions["weight"] = words.clip(0), mentions["weight"] * (words >= 0)
        for name in "stories", "events":
            _renumber_profiles(state.used(name)["profile"], new_ids)
        return state

    def to_record(self) -> Record:
        arrays = {path: column for name in LAYOUT for path, column in _columns(name, self.used(name))}
        arrays["merges"] = np.array(list(self.merges.items()), np.int64).reshape(-1, 2)
        return {"slots": self.keys.contents()[0]}, {name: np.ascontiguousarray(a) for name, a in arrays.items()}

    @classmethod
    def from_record(cls, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        state = cls()
        state.terms = len(arrays["words.documents"])
        state.tables["words"] = np.zeros(max(state.terms, 1), LAYOUT["words"][0])
        state.keys = Keys(1, state.keys.max_keys, values["slots"], np.zeros((len(values["slots"]), 1)))
        state.merges = OrderedDict(arrays["merges"].tolist())
        for name in LAYOUT:  # The feed comes first, and says how many rows the others have.
            for path, column in _columns(name, state.used(name)):
                if arrays[path].shape != column.shape or not np.isfinite(arrays[path]).all():
                    raise ValueError(f"{path} has the wrong shape or is not finite")
                column[...] = arrays[path]
        state._check_indices()
        return state

    def _check_indices(self) -> None:
        """Compiled code trusts these, so a damaged file must stop here."""
        feed, words, stories, documents, mentions, events, _ = map(self.used, LAYOUT)
        terms, slots = len(self.tables["words"]), len(self.tables["stories"])
        limits = [
            *((feed[name], 2**62) for name in ("position", "mentions", "hand", "events", "timed", "late")),
            (feed["stories"], slots + 1),
            (words["mention"], feed["mentions"][0] + 1),
            (words["stories"], slots),
            (stories["home"], slots),
            (stories["documents"], 2**62),
            (documents["story"], slots),
            (documents["size"], NUM_KEYWORDS + 1),
            (documents["mention"], 2**62),
            (mentions["word"], terms),
            (mentions["document"], len(self.tables["documents"])),
            (events["documents"], 2**62),
        ]
        for profiles in stories["profile"], events["profile"]:
            limits += [(profiles["size"], profiles["words"].shape[1] + 1), (profiles["words"], terms)]
        in_range = all(((values >= 0) & (values < limit)).all() for values, limit in limits)
        if not in_range or any(new >= old for old, new in self.merges.items()):
            raise ValueError("an index is out of range")


def _columns(name: str, table: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """A table's fields as plain arrays, which are views, so that a file does not depend on the structs' layout."""
    if table.dtype.names is None:
        yield name, table
    for field in table.dtype.names or ():
        yield from _columns(f"{name}.{field}", table[field])


def _renumber_profiles(profiles: np.ndarray, new_ids: np.ndarray) -> None:
    """In place. The words that are left close ranks."""
    words = new_ids[profiles["words"]]
    kept = (words >= 0) & (np.arange(words.shape[1]) < profiles["size"][:, None])
    order = np.argsort(~kept, axis=1, kind="stable")
    profiles["words"] = np.take_along_axis(words * kept, order, axis=1)
    profiles["weights"] = np.take_along_axis(profiles["weights"] * kept, order, axis=1)
    profiles["size"] = kept.sum(axis=1)


def top_words(profile: np.void, name: Callable[[list[int]], list[str]], topn: int) -> list[str]:
    """A profile's heaviest words, given a function that names ids."""
    order = np.argsort(-profile["weights"][: profile["size"]], kind="stable")
    return without_repeats(name(profile["words"][order].tolist()), topn)
