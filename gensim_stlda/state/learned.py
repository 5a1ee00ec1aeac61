"""All that a model has learned, and the ways in which it is read, edited and recorded."""

import copy
import logging
from dataclasses import asdict
from typing import Any, Self

import numpy as np

from .. import tuning
from .._core import kernel
from .._core.io.keys import Keys
from ..limits import max_terms
from . import priors
from .arrays import (
    CLOCK,
    LONG_RUN,
    RECENT,
    SEEDED,
    SMALL_ARRAYS,
    USAGE,
    WORD,
    aligned_zeros,
    checked,
    from_version_1,
    spread,
)
from .history import TOP_WORDS, History, Reseed, period_dtype
from .settings import Settings
from .steering import Steering
from .window import Window

logger = logging.getLogger(__name__)


class State:
    """A model's tables, priors, keys and clock."""

    def __init__(self, settings: Settings, alpha: Any, eta: Any, num_terms: int | None) -> None:
        self.settings = settings
        self.num_topics, width = settings.num_topics, settings.row_width
        self.clock = np.zeros(1, CLOCK)
        self.clock["count_unit"] = self.clock["weight_unit"] = 1
        self.totals = np.zeros((4, width))
        self.grid_priors = np.zeros((2, 8))
        for row, grid in zip(self.grid_priors, (settings.strengths, settings.word_weights), strict=True):
            row[: len(grid)] = (1 - tuning.GRID_START_AT_ZERO) / len(grid)
            row[0] += tuning.GRID_START_AT_ZERO
        self.set_alpha(alpha)
        self.keys = Keys(settings.make_link(self.alpha).state_rows * width, settings.max_keys)
        self.dormancy = np.zeros(width, np.float32)
        self.window, self.history = Window(), History()
        self.reseeds: list[Reseed] = []
        self.steering = Steering()
        self.stability: np.ndarray | None = None  # From the search. It is replaced, never edited, so copies share it.
        self.new_eta = 0.0
        self._allocate(1)
        self.set_eta(eta, num_terms)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _engine=None)
        return twin

    def __sizeof__(self) -> int:
        """Dask places and spills a state by its size."""
        held = *vars(self).values(), self.keys.rows, *self.history.periods
        return sum(array.nbytes for array in held if isinstance(array, np.ndarray))

    @property
    def numdocs(self) -> int:
        return self.clock["documents"].item()

    @property
    def counted_documents(self) -> int:
        """Those that a first pass has added to the words' counts."""
        return self.clock["counted"].item()

    @property
    def has_learned(self) -> bool:
        return bool(self.topic_tokens.any())

    @property
    def reseeding(self) -> bool:
        """Whether a single pass watches for new themes and floods."""
        return self.settings.reseeds and self.num_topics > 1

    @property
    def is_steered(self) -> np.ndarray:
        """Whether the user has named or seeded each topic. Such a topic is never given another theme."""
        steered = self.totals[SEEDED, : self.num_topics] > 0
        steered[[*self.steering.names, *self.steering.seeded_topics]] = True
        return steered

    def steer(self, steering: Steering) -> None:
        """Take these names and seed words. The engine is made anew."""
        self._engine, self.steering, self._seeds_found_in = None, steering, (None, 0)

    _seeds_found_in: tuple[Any, int] = (None, 0)  # A numbering, and its size then.

    def find_seed_words(self, numbering: Any) -> None:
        """Look the seed words up in the numbering that the rows follow, which may have gained some of them."""
        known, size = self._seeds_found_in
        if self.steering.seeds and numbering is not None and (numbering is not known or len(numbering) != size):
            size, found = len(numbering), self.steering.found_in(numbering)
            if found != self.steering:
                self.steer(found)
            self._seeds_found_in = numbering, size

    def mark(self) -> tuple:
        """A cheap value that changes whenever the topics do: learning moves the clock, and an edit recounts."""
        return self.edition, self.num_terms, self.clock.tobytes()

    def note_edit(self) -> None:
        """Change the mark, after a change that did not move the clock."""
        self.edition = object()

    # The engine

    _engine: "kernel.Engine | None" = None
    named_terms = 0  # The dictionary's size, which the alignment sets. Reads cover words that are not yet learned.

    @property
    def engine(self) -> "kernel.Engine":
        if self._engine is None:
            link, learning_alpha = self.settings.make_link(self.alpha), self.settings.padded(self.learning_alpha)
            self._engine = kernel.Engine(self, link, self.settings.word_weights, learning_alpha)
        return self._engine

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

    def refresh_alpha(self, longest_wait: int) -> None:
        """Let an automatic α follow the topics' usage, if that is due. The wait doubles, up to `longest_wait`."""
        clock = self.clock[0]
        visits = int(clock["visits"])
        if visits < clock["due_visit"]:
            return
        if self.learns_alpha and visits:
            self.set_alpha("auto")
        self.usage[:] *= tuning.USAGE_KEPT
        clock["due_visit"] = visits + min(max(visits, tuning.MIN_ALPHA_INTERVAL), longest_wait)

    def expire_alpha(self) -> None:
        self.clock["due_visit"] = 0

    def add_flood(self, words: np.ndarray) -> None:
        """Stop learning documents that have mostly these words."""
        self._engine, flood = None, sorted(words.tolist())
        if flood not in self.window.floods:
            logger.info("one document has flooded the stream: from document %i, copies are not learned", self.numdocs)
            self.window.floods = [*self.window.floods[1 - tuning.MAX_FLOODS :], flood]

    @property
    def due_document(self) -> int:
        """The engine stops for maintenance when `numdocs` reaches this."""
        return self.clock["due_document"].item()

    @due_document.setter
    def due_document(self, document: int) -> None:
        self.clock["due_document"] = document

    def set_eta(self, eta: Any, num_terms: int | None = None) -> None:
        """Take η in any of the constructor's spellings, for the words known now unless `num_terms` is given."""
        values = priors.resolve_eta(eta, self.num_topics, num_terms or self.num_terms or None)
        terms = values.shape[-1] if values.ndim else num_terms or self.terms
        if terms > self.max_terms:
            raise ValueError(f"eta covers {terms:,} words, past the limit of {self.max_terms:,}")
        self.grow(terms)
        self.eta_per_count = tuning.AUTO_ETA_PER_COUNT if priors.is_auto(eta) else 0.0
        self.words["eta"] = self.new_eta = float(np.float32(np.median(values)))
        self.words["eta"][:terms] = values.min(axis=0) if values.ndim == 2 else values
        self.seeds = aligned_zeros(terms if values.ndim == 2 else 0, self.settings.row_width)
        if values.ndim == 2:
            self.seeds[:, : self.num_topics] = (values - values.min(axis=0)).T
        self.recount(terms)

    # The prior over words

    def lambda_totals(self) -> np.ndarray:
        """The row sums of `posterior_counts()`, over the learned words."""
        return self.engine.topics.denominators()[0]

    def prior_of(self, words: np.ndarray) -> np.ndarray:
        """The prior of each of these learned words under each topic."""
        eta = self.words["eta"][words] + self.eta_per_count * self.counts_of(words)
        table = np.outer(eta.astype(np.float32), self.engine.topics.denominators()[1].astype(np.float32))
        seeded = words < len(self.seeds)
        table[seeded] += self.seeds[words[seeded], : self.num_topics]
        return table

    def eta(self) -> np.ndarray:
        """The prior over words: a table if topics were seeded, and otherwise the mean over topics."""
        eta = np.full(self.num_terms, self.new_eta, np.float32)
        eta[: self.terms] = self.words["eta"][: self.terms] + self.eta_per_count * self.word_counts
        if not len(self.seeds):
            return eta * np.float32(self.engine.topics.denominators()[1].mean())
        table = np.tile(eta, (self.num_topics, 1))
        table[:, : len(self.seeds)] += self.seeds[:, : self.num_topics].T
        return table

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

    @property
    def max_terms(self) -> int:
        return max_terms(self.num_topics)

    def _allocate(self, rows: int) -> None:
        self._engine = None
        self.long_run, self.recent = (aligned_zeros(rows, self.settings.row_width) for _ in range(2))
        self.words = np.zeros(rows, WORD)
        self.words["eta"] = self.new_eta
        self.active = np.zeros(rows, np.uint8)

    def recount(self, terms: int) -> None:
        """Set every total from the first `terms` rows."""
        words, self.edition = self.words[:terms], object()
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

    def _detach(self) -> None:
        """Stop sharing the small arrays and the keys with the state that this was copied from."""
        for name in *SMALL_ARRAYS, "keys":
            setattr(self, name, copy.deepcopy(getattr(self, name)))

    def blank_copy(self) -> Self:
        """A copy of a state that has learned nothing. Its tables are zeros, which cost no memory until written."""
        twin = self._rows_moved(len(self.words), slice(0), slice(0))
        twin.words[:], twin.window = self.words, copy.deepcopy(self.window)
        twin._detach()
        return twin

    def grow(self, terms: int) -> None:
        """Make room for this many words. The engine is made anew."""
        self._engine, used = None, slice(self.terms)
        if terms < len(self.words):
            return
        capacity = min(max(terms, 3 * len(self.words) // 2), self.max_terms) + 1
        vars(self).update(vars(self._rows_moved(capacity, used, used)))

    def renumbered(self, old_ids: np.ndarray) -> Self:
        """A new state whose word i is this one's word `old_ids[i]`, or a new word for -1."""
        new = np.flatnonzero((old_ids >= 0) & (old_ids < self.terms))
        old, terms = old_ids[new], int(new.max(initial=-1)) + 1
        state = self._rows_moved(terms + 1, old, new)
        state._detach()
        seeded = old < len(self.seeds)
        state.seeds = aligned_zeros(int(new[seeded].max(initial=-1)) + 1, self.settings.row_width)
        state.seeds[new[seeded]] = self.seeds[old[seeded]]
        new_ids = np.full(self.terms + 1, -1)
        new_ids[old] = new
        state.history, state.window = self.history.renumbered(new_ids), self.window.renumbered(new_ids)
        state.steer(self.steering.renumbered(old_ids))
        state.recount(terms)
        return state

    def take_back(self, source: Self, old: np.ndarray, new: np.ndarray) -> bool:
        """Add rows `old` of the state that this was renumbered from, as words `new`, touching no other row."""
        if new.min() < self.terms or old.min() < len(source.seeds):
            return False
        terms = int(new.max()) + 1
        self.grow(terms)
        for name in "words", "active", "long_run", "recent":
            getattr(self, name)[new] = getattr(source, name)[old]
        self.clock["eta_total"] += self.words["eta"][self.terms : terms].sum(dtype=float)
        self.clock["terms"], self.edition = terms, object()
        fades = kernel.fades(self.numdocs, self.words["stamp"][new]) * self.active[new]
        self.totals[LONG_RUN] += self.words["count"][new] @ self.long_run[new]
        self.totals[RECENT] += fades @ self.recent[new]
        self.history = self.history.with_words(source.history, old, new)
        return True

    # Topics

    def topics(self, which: Any = None, current: bool = False) -> np.ndarray:
        """Each word's probability under these topics, or under all."""
        return self.engine.topics.distributions(self.num_terms, which, current)

    def top_words(self, which: Any, topn: int | None, current: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The ids of these topics' likeliest words, or of all topics', and their probabilities."""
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
    def word_counts(self) -> np.ndarray:
        """How often each word has occurred, after forgetting."""
        return self.counts_of(slice(self.terms))

    def counts_of(self, words: np.ndarray | slice) -> np.ndarray:
        return self.words["count"][words] / self.clock["count_unit"][0]

    def counts(self) -> np.ndarray:
        """The long-run counts, topics by words."""
        counts = np.zeros((self.num_terms, self.num_topics), np.float32)
        scales = self.word_counts.astype(np.float32)[:, None]
        np.multiply(self.long_run[: self.terms, : self.num_topics], scales, out=counts[: self.terms])
        return counts.T

    def posterior_counts(self) -> np.ndarray:
        """The counts plus the prior, topics by words. gensim calls them λ."""
        probabilities = self.engine.topics.probabilities(np.arange(self.num_terms))
        probabilities *= self.lambda_totals().astype(np.float32)[:, None]
        return probabilities

    def set_counts(self, counts: np.ndarray) -> None:
        """Take these as the long-run counts. The recent ones, which could contradict them, are dropped."""
        counts = np.maximum(np.asarray(counts, np.float32), 0)
        if counts.shape != (self.num_topics, self.num_terms) or not np.isfinite(counts).all():
            raise ValueError(f"sstats must be finite, with shape ({self.num_topics}, {self.num_terms})")
        terms = self.num_terms
        self.grow(terms)
        occurrences = counts.sum(axis=0, dtype=float)
        self.long_run[:terms, : self.num_topics] = (counts / np.maximum(occurrences, 1e-30).astype(np.float32)).T
        self.words["count"][:terms] = occurrences * self.clock["count_unit"][0]
        self.words["weight"][:terms] = occurrences * self.clock["weight_unit"][0]
        # Topics that are given are not young, whatever the clock says.
        for name in "visits", "counted":
            self.clock[name] = max(self.clock[name][0], tuning.SETTLED_DOCUMENTS_PER_TOPIC * self.num_topics)
        self.stability = None
        self.forget_recent()
        self.recount(terms)

    def start_from(self, counts: np.ndarray, documents: int) -> None:
        """Take another model's counts, as the work of this many documents."""
        self.set_counts(counts)
        self.forget_stream()
        self.backdate(documents)

    def backdate(self, documents: int) -> None:
        """Count topics that came from elsewhere as the work of this many documents."""
        self.clock["documents"] = documents
        self.history, self.reseeds = History(start=documents), []
        for name in "visits", "counted":
            self.clock[name] = max(self.clock[name][0], documents)

    def forget_recent(self) -> None:
        """Drop the recent topics and the engine's scratch space."""
        self._engine = None
        self.recent = aligned_zeros(*self.recent.shape)
        self.totals[RECENT] = self.dormancy[:] = 0
        self.window = Window(self.window.floods)

    def forget_stream(self) -> None:
        """Drop all that depends on the place in the stream: the recent topics and the keys."""
        self.forget_recent()
        self.keys = Keys(self.keys.width, self.keys.max_keys)

    # Saving and copying

    def to_record(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Plain values, and arrays that may be views of the live ones."""
        slots, links = self.keys.contents()
        values = {name: getattr(self, name) for name in ("learns_alpha", "eta_per_count", "new_eta")}
        arrays = {name: getattr(self, name) for name in (*SMALL_ARRAYS, "seeds")}
        recent_words, _ = self.recent_words()
        arrays |= {"long_run": self.long_run[: self.terms + 1], "words": self.words[: self.terms + 1]}
        arrays |= {"recent_words": recent_words, "recent": self.recent[recent_words], "links": links}
        arrays["periods"] = np.array([*self.history.periods], period_dtype(self.num_topics))
        arrays["window"] = self.window.contents()
        values |= {
            "window": self.window.values(),
            "history": (self.history.start, self.history.span),
            "reseeds": [tuple(event) for event in self.reseeds],
            "steering": self.steering.to_record(),
            "stability": None if self.stability is None else self.stability.tolist(),
        }
        return values | {"settings": asdict(self.settings), "slots": slots}, arrays

    @classmethod
    def from_record(cls, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        """The state that gave this record. It takes over the arrays, after checking all that the engine trusts."""
        state = cls(Settings(**values["settings"]), arrays["alpha"], None, 0)
        if "window" not in arrays:
            arrays = from_version_1(arrays)
        state.learns_alpha = bool(values["learns_alpha"])
        state.eta_per_count, state.new_eta = float(values["eta_per_count"]), float(values["new_eta"])
        for name in SMALL_ARRAYS:
            setattr(state, name, checked(arrays, name, getattr(state, name)).copy())
        state.words = checked(arrays, "words", state.words, state.terms + 1)
        state.long_run = checked(arrays, "long_run", state.long_run, state.terms + 1)
        state.seeds = checked(arrays, "seeds", state.seeds, min(len(arrays["seeds"]), state.terms))
        recent = checked(arrays, "recent", state.recent, len(arrays["recent_words"]))
        state.recent = spread(recent, arrays["recent_words"], len(state.long_run))
        links = checked(arrays, "links", state.keys.rows, len(values["slots"]))
        state.keys = Keys(state.keys.width, state.keys.max_keys, values["slots"], links)
        state.active = (state.words["period"] > 0).view(np.uint8)
        state.active[arrays["recent_words"]] = True
        periods = np.array(arrays["periods"], period_dtype(state.num_topics))
        state.history = History(tuple(periods[i, ...] for i in range(len(periods))), *values["history"])
        window = checked(arrays, "window", state.window.occurrences, len(arrays["window"]))
        state.window = Window(**values.get("window", {})).fill(window)
        state.reseeds = [Reseed(*event) for event in values["reseeds"]]
        state.steering = Steering.from_record(values.get("steering", {}))
        if (stability := values.get("stability")) is not None:
            state.stability = np.array(stability, float).reshape(state.num_topics)
        if not (state.clock["count_unit"][0] > 0 and state.clock["weight_unit"][0] > 0):
            raise ValueError("the clock's units are not positive")
        return state

    def __reduce__(self) -> tuple:
        return State.from_record, self.to_record()
