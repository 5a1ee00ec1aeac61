"""All that a model has learned, as NumPy arrays that the engine borrows."""

import mmap
from dataclasses import asdict
from typing import Any, Self

import numpy as np

from .._core.io.keys import Keys
from ..compat.state_view import LdaStateView
from .history import History, Reseed, period_dtype
from .learned import SMALL_ARRAYS, aligned_zeros
from .settings import Settings


class State(LdaStateView):
    """A whole state, which can be saved and copied."""

    def to_record(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Plain values, and arrays that may be views of the live ones."""
        slots, links = self.keys.contents()
        values = {name: getattr(self, name) for name in ("learns_alpha", "eta_per_count", "new_eta")}
        arrays = {name: getattr(self, name) for name in (*SMALL_ARRAYS, "seeds")}
        recent_words, _ = self.recent_words()
        arrays |= {"long_run": self.long_run[: self.terms + 1], "words": self.words[: self.terms + 1]}
        arrays |= {"recent_words": recent_words, "recent": self.recent[recent_words], "links": links}
        arrays["periods"] = np.array([*self.history.periods], period_dtype(self.num_topics))
        values |= {
            "history": (self.history.start, self.history.span),
            "reseeds": [tuple(event) for event in self.reseeds],
        }
        return values | {"settings": asdict(self.settings), "slots": slots}, arrays

    @classmethod
    def from_record(cls, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        """The state that gave this record. It takes over the arrays, after checking all that the engine trusts."""
        state = cls(Settings(**values["settings"]), arrays["alpha"], None, 0)
        state.learns_alpha = bool(values["learns_alpha"])
        state.eta_per_count, state.new_eta = float(values["eta_per_count"]), float(values["new_eta"])
        for name in SMALL_ARRAYS:
            setattr(state, name, _checked(arrays, name, getattr(state, name)).copy())
        state.words = _checked(arrays, "words", state.words, state.terms + 1)
        state.long_run = _checked(arrays, "long_run", state.long_run, state.terms + 1)
        state.seeds = _checked(arrays, "seeds", state.seeds, min(len(arrays["seeds"]), state.terms))
        recent = _checked(arrays, "recent", state.recent, len(arrays["recent_words"]))
        state.recent = _spread(recent, arrays["recent_words"], len(state.long_run))
        links = _checked(arrays, "links", state.keys.rows, len(values["slots"]))
        state.keys = Keys(state.keys.width, state.keys.max_keys, values["slots"], links)
        state.active = (state.words["period"] > 0).view(np.uint8)
        state.active[arrays["recent_words"]] = True
        periods = np.array(arrays["periods"], period_dtype(state.num_topics))
        state.history = History(tuple(periods[i, ...] for i in range(len(periods))), *values["history"])
        state.reseeds = [Reseed(*event) for event in values["reseeds"]]
        if not (state.clock["count_unit"][0] > 0 and state.clock["weight_unit"][0] > 0):
            raise ValueError("the clock's units are not positive")
        return state

    def __reduce__(self) -> tuple:
        return State.from_record, self.to_record()


def _spread(rows: np.ndarray, places: np.ndarray, size: int) -> np.ndarray:
    """A table that is blank but for these rows. NumPy's huge pages would make a few rows take all of its memory."""
    if size > 8 * len(rows) > 0:
        memory = mmap.mmap(-1, size * rows[0].nbytes, mmap.MAP_PRIVATE)
        table = np.frombuffer(memory, np.float32).reshape(size, -1)
    else:
        table = aligned_zeros(size, rows.shape[1])
    table[places] = rows
    return table


def _checked(arrays: dict[str, np.ndarray], name: str, like: np.ndarray, rows: int | None = None) -> np.ndarray:
    """The named array, if it is shaped and typed `like` this one, finite and not negative."""
    array, shape = arrays[name], (len(like) if rows is None else rows, *like.shape[1:])
    if array.shape != shape or array.dtype != like.dtype:
        raise ValueError(f"{name} is {array.dtype} {array.shape}, not {like.dtype} {shape}")
    for field in [array[field] for field in array.dtype.names] if array.dtype.names else [array]:
        if not 0 <= field.min(initial=0) <= field.max(initial=0) < np.inf:
            raise ValueError(f"{name} holds a value that is negative or not finite")
    return np.require(array, requirements=["C", "A", "W"])
