"""The arrays that the engine borrows, and the ways in which they change."""

import copy
from typing import Any, Self

import numpy as np

from .._core import kernel
from .._core.io.chunk import Chunk
from .._core.io.keys import Keys
from ..limits import max_terms
from ..training import maintenance as upkeep
from . import priors
from .history import TOP_WORDS, History, Reseed, period_dtype
from .passes import ONLY_PASS, Pass
from .settings import Settings

# These mirror the structs in _core/tables.pxi, which describe the fields.
WORD = np.dtype([("count", "f8"), ("weight", "f8"), ("stamp", "i8"), ("period", "f4"), ("eta", "f4")])
CLOCK = np.dtype(
    [(name, "i8") for name in ("documents", "counted", "visits", "due_visit", "due_document", "terms")]
    + [(name, "f8") for name in ("mean_size", "eta_total", "count_unit", "weight_unit")]
)
LONG_RUN, RECENT, SEEDED, USAGE, SURGE_BARS = range(5)  # The rows of `totals`.
SMALL_ARRAYS = ("alpha", "learning_alpha", "clock", "totals", "grid_priors")


def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """A float32 table whose rows start on cache lines. It takes no memory until it is written."""
    block = np.zeros(rows * width + 16, np.float32)
    start = -block.ctypes.data % 64 // 4
    return block[start : start + rows * width].reshape(rows, width)


class Learned:
    """A model's tables, priors, keys and clock."""

    def __init__(self, settings: Settings, alpha: Any, eta: Any, num_terms: int | None) -> None:
        self.settings = settings
        self.num_topics, width = settings.num_topics, settings.row_width
        self.clock = np.zeros(1, CLOCK)
        self.clock["count_unit"] = self.clock["weight_unit"] = 1
        self.totals = np.zeros((5, width))
        self.grid_priors = np.zeros((2, 8))
        for row, grid in zip(self.grid_priors, (settings.strengths, settings.word_weights), strict=True):
            row[: len(grid)] = 0.5 / len(grid)
            row[0] += 0.5
        self.set_alpha(alpha)
        self.keys = Keys(settings.make_link(self.alpha).state_rows * width, settings.max_keys)
        self.history = History()
        self.reseeds: list[Reseed] = []
        self.new_eta = 0.0
        self._allocate(1)
        self.set_eta(eta, num_terms)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _engine=None)
        return twin

    @property
    def numdocs(self) -> int:
        return self.clock["documents"].item()

    # The engine

    _engine: "kernel.Engine | None" = None
    named_terms = 0  # The dictionary's size, which the model sets. Reads cover words that are not yet learned.

    @property
    def engine(self) -> "kernel.Engine":
        if self._engine is None:
            link, learning_alpha = self.settings.make_link(self.alpha), self.settings.padded(self.learning_alpha)
            self._engine = kernel.Engine(self, link, self.settings.word_weights, learning_alpha)
        return self._engine

    def learn(self, chunk: Chunk, kind: Pass = ONLY_PASS, workers: int = 1, outputs: Any = None) -> None:
        if not self.engine.has_room(chunk):
            self._grow(chunk.num_terms)
        if kind.in_order:
            self.keys.assign(chunk)
        position, size = 0, len(chunk)
        while position < size:
            if self.engine.is_due():
                upkeep.attend(self, kind, workers)
            position = self.engine.learn(chunk, position, self.keys, kind, workers, outputs)

    def use_alpha(self, alpha: np.ndarray, learning_alpha: np.ndarray | None = None) -> None:
        """Set α, and the one under which words are committed, if that differs."""
        engine, self._engine = self._engine, None  # If this is interrupted, a new one is made.
        self.alpha = alpha.astype(np.float32)
        self.learning_alpha = self.alpha if learning_alpha is None else learning_alpha.astype(np.float32)
        if engine is not None:
            engine.use_link(self.settings.make_link(self.alpha), self.settings.padded(self.learning_alpha))
        self._engine = engine

    def set_alpha(self, alpha: Any) -> None:
        """Take α in any of the constructor's spellings."""
        if priors.is_auto(alpha):
            self.use_alpha(*priors.auto_alphas(self.usage, self.clock["mean_size"][0]))
        else:
            self.use_alpha(priors.resolve_alpha(alpha, self.num_topics))
        self.learns_alpha = priors.is_auto(alpha)

    def set_eta(self, eta: Any, num_terms: int | None = None) -> None:
        """Take η in any of the constructor's spellings, for the words known now unless `num_terms` is given."""
        values = priors.resolve_eta(eta, self.num_topics, num_terms or self.num_terms or None)
        terms = values.shape[-1] if values.ndim else num_terms or self.terms
        if terms > max_terms(self.num_topics):
            raise ValueError(f"eta covers {terms:,} words, past the limit of {max_terms(self.num_topics):,}")
        self._grow(terms)
        self.eta_per_count = priors.AUTO_ETA_PER_COUNT if priors.is_auto(eta) else 0.0
        self.words["eta"] = self.new_eta = float(np.float32(np.median(values)))
        self.words["eta"][:terms] = values.min(axis=0) if values.ndim == 2 else values
        self.seeds = aligned_zeros(terms if values.ndim == 2 else 0, self.settings.row_width)
        if values.ndim == 2:
            self.seeds[:, : self.num_topics] = (values - values.min(axis=0)).T
        self.recount(terms)

    # The history

    def active_words(self) -> np.ndarray:
        """Those of the open period and of the recent table."""
        return np.flatnonzero(self.active.view(bool))

    def open_period(self) -> np.ndarray:
        """The documents since the last period closed."""
        top = kernel.open_period(self.engine.tables, self.active_words(), TOP_WORDS)
        return np.array((self.numdocs, *top), period_dtype(self.num_topics))

    def close_period(self) -> None:
        if self.numdocs > self.history.open_since:
            self.history = self.history.closed(self.open_period())
            kernel.start_period(self.engine.tables, self.active_words())

    # The vocabulary

    @property
    def terms(self) -> int:
        """How many rows are in use."""
        return self.clock["terms"].item()

    @property
    def num_terms(self) -> int:
        return max(self.terms, self.named_terms)

    def _allocate(self, rows: int) -> None:
        self._engine = None
        self.long_run, self.recent = (aligned_zeros(rows, self.settings.row_width) for _ in range(2))
        self.words = np.zeros(rows, WORD)
        self.words["eta"] = self.new_eta
        self.active = np.zeros(rows, np.uint8)

    def recount(self, terms: int) -> None:
        """Set every total from the first `terms` rows."""
        words = self.words[:terms]
        self.clock["terms"], self.clock["eta_total"] = terms, words["eta"].sum(dtype=float)
        self.totals[SEEDED] = self.seeds.sum(axis=0, dtype=float)
        self.totals[LONG_RUN] = self.totals[RECENT] = 0
        counted = np.flatnonzero(words["count"])
        for total, table, rows, scales in (
            (LONG_RUN, self.long_run, counted, words["count"][counted]),
            (RECENT, self.recent, *self.recent_words()),
        ):
            for start in range(0, len(rows), 1024):
                self.totals[total] += scales[start : start + 1024] @ table[rows[start : start + 1024]]

    def recent_words(self) -> tuple[np.ndarray, np.ndarray]:
        """The words that have a recent row, and what each row is worth now."""
        words = self.active_words()
        fades = kernel.fades(self.numdocs, self.words["stamp"][words])
        return words[fades > 0], fades[fades > 0]

    def _rows_moved(self, capacity: int, old: Any, new: Any) -> Self:
        """A state with tables of this capacity, in which rows `old` are at `new`. The rest is shared."""
        moved = copy.copy(self)
        moved._allocate(capacity)
        moved.words[new], moved.active[new] = self.words[old], self.active[old]
        moved.long_run[new] = self.long_run[old]
        moved.recent[new] = self.recent[old]
        return moved

    def _grow(self, terms: int) -> None:
        """Make room for this many words. The engine is made anew."""
        self._engine, used = None, slice(self.terms)
        if terms < len(self.words):
            return
        capacity = min(max(terms, 3 * len(self.words) // 2), max_terms(self.num_topics)) + 1
        vars(self).update(vars(self._rows_moved(capacity, used, used)))

    def renumbered(self, old_ids: np.ndarray) -> Self:
        """A new state whose word i is this one's word `old_ids[i]`, or a new word for -1."""
        new = np.flatnonzero((old_ids >= 0) & (old_ids < self.terms))
        old, terms = old_ids[new], int(new.max(initial=-1)) + 1
        state = self._rows_moved(terms + 1, old, new)
        for name in *SMALL_ARRAYS, "keys":
            setattr(state, name, copy.deepcopy(getattr(self, name)))
        seeded = old < len(self.seeds)
        state.seeds = aligned_zeros(int(new[seeded].max(initial=-1)) + 1, self.settings.row_width)
        state.seeds[new[seeded]] = self.seeds[old[seeded]]
        new_ids = np.full(self.terms + 1, -1)
        new_ids[old] = new
        state.history = self.history.renumbered(new_ids)
        state.recount(terms)
        return state

    # Topics

    def topics(self, which: Any = None, current: bool = False) -> np.ndarray:
        """Each word's chance under these topics, or under all."""
        return self.engine.topics.distributions(self.num_terms, which, current)

    def top_words(self, which: Any, topn: int | None, current: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The ids of these topics' likeliest words, or of all topics', and their chances."""
        terms = self.num_terms
        return self.engine.topics.top_words(terms, which, current, terms if topn is None else min(topn, terms))

    @property
    def topic_tokens(self) -> np.ndarray:
        """How many tokens each long-run topic holds."""
        return self.totals[LONG_RUN, : self.num_topics] / self.clock["count_unit"][0]

    @property
    def recent_tokens(self) -> np.ndarray:
        return self.totals[RECENT, : self.num_topics]

    @property
    def usage(self) -> np.ndarray:
        """How many documents have used each topic lately."""
        return self.totals[USAGE, : self.num_topics]

    @property
    def surge_bars(self) -> np.ndarray:
        """How far each topic must surge before it is searched for a new theme again."""
        return self.totals[SURGE_BARS, : self.num_topics]

    @property
    def word_counts(self) -> np.ndarray:
        """How often each word has occurred, after forgetting."""
        return self.counts_of(slice(self.terms))

    def counts_of(self, words: np.ndarray | slice) -> np.ndarray:
        return self.words["count"][words] / self.clock["count_unit"][0]

    def backdate(self, documents: int) -> None:
        """Count topics that came from elsewhere as the work of this many documents."""
        self.clock["documents"] = documents
        self.history = History(start=documents)
        for name in "visits", "counted":
            self.clock[name] = max(self.clock[name][0], documents)

    def forget_recent(self) -> None:
        """Drop the recent topics, the keys and the engine's scratch space."""
        self._engine = None
        self.recent = aligned_zeros(*self.recent.shape)
        self.totals[RECENT] = 0
        self.keys = Keys(self.keys.width, self.keys.max_keys)
