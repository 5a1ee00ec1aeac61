"""Keeps a state's rows with their words while the shared dictionary grows and is renumbered."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, Protocol, Self, TypeVar, runtime_checkable

import numpy as np
from gensim.utils import FakeDict

from .._core.io.chunk import Chunk
from .._core.io.reader import pack
from ..saving.records import Record
from .numbering import Numbering, items_after, keeps_ids, old_ids
from .vocabulary import Vocabulary


class WordRows(Protocol):
    """A state that has a row for each word."""

    named_terms: int
    """The dictionary's size, which the alignment sets, so that reads cover words that have no row yet."""

    @property
    def terms(self) -> int:
        """How many rows are in use."""

    @property
    def max_terms(self) -> int: ...

    @property
    def has_learned(self) -> bool: ...

    def renumbered(self, old_ids: np.ndarray) -> Self:
        """A new state whose word i is this one's word `old_ids[i]`, or a new word for -1."""

    def to_record(self) -> Record: ...

    @classmethod
    def from_record(cls, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self: ...


@runtime_checkable
class TakesRowsBack(Protocol):
    """A state so large that a renumbered copy should be added to, rather than made again."""

    def take_back(self, source: Any, old: np.ndarray, new: np.ndarray) -> bool:
        """Copy `source`'s rows `old` to the ids `new`, or return False if that cannot be done in place."""


Rows = TypeVar("Rows", bound=WordRows)


@dataclass
class _ReadCopy(Generic[Rows]):
    """The state with its rows in another numbering, up to that numbering's first `size` words."""

    state: Rows
    numbering: Numbering
    size: int
    exact: bool = True  # Rows that were added later leave totals that are rounded differently.


class Alignment(Generic[Rows]):
    """A state, the dictionary that names its rows, and the lock that callers hold while they use either.

    After the dictionary is renumbered, reads get a renumbered copy of the state. The state itself is renumbered only
    when it next learns, because until then the dropped words may come back.
    """

    def __init__(
        self, state: Rows, vocabulary: Vocabulary, lock: AbstractContextManager, numbering: Numbering = None
    ) -> None:
        """The state's rows follow `numbering`, or for None the vocabulary's present one."""
        self.vocabulary, self.lock = vocabulary, lock
        self.hold(state, vocabulary.numbering() if numbering is None else numbering)

    def hold(self, state: Rows, numbering: Numbering) -> None:
        """Take a state whose rows follow `numbering`."""
        self.state, self.numbering = state, numbering
        self._read_copy: _ReadCopy[Rows] | None = None

    def pack(self, bow: Any, key: Any = None) -> Chunk:
        """One checked document, from a bag of words or a sparse row."""
        return pack(bow, key, self.vocabulary)

    def for_reading(self, numbering: Numbering) -> Rows:
        """The state with its rows in this numbering."""
        if numbering is self.numbering or numbering is None or self.numbering is None:
            return self.state
        read, size = self._read_copy, len(numbering)
        if read is None or read.numbering is not numbering or not self._caught_up(read):
            read = self._read_copy = _ReadCopy(self._renumbered(numbering, size), numbering, size)
        return read.state

    def _caught_up(self, read: _ReadCopy[Rows]) -> bool:
        """Try to give the copy the rows of the dropped words that have come back since it was made."""
        added, before = items_after(read.numbering or {}, read.size), self.numbering or {}
        terms = self.state.terms
        if returned := [(before[word], i) for word, i in added.items() if before.get(word, terms) < terms]:
            old, new = np.array(returned).T
            if not (isinstance(read.state, TakesRowsBack) and read.state.take_back(self.state, old, new)):
                return False
            read.exact = False
        read.size += len(added)
        return True

    def current(self) -> Rows:
        """The state to read, over every word that the dictionary has now."""
        state = self.for_reading(self.vocabulary.numbering())
        state.named_terms = self.vocabulary.size()
        return state

    def for_learning(self, numbering: Numbering, size: int | None = None) -> Rows:
        """The state, renumbered for good. If `size` is given, only the numbering's first `size` words keep rows."""
        if numbering is not self.numbering and numbering is not None and self.numbering is not None:
            size = len(numbering) if size is None else size
            read = self._read_copy
            if read is not None and read.numbering is numbering and read.size == size and read.exact:
                self.hold(read.state, numbering)
            else:
                self.hold(self._renumbered(numbering, size), numbering)
        self._read_copy = None
        return self.state

    def for_editing(self) -> Rows:
        """The state to change, over every word that the dictionary has now."""
        self.for_learning(self.vocabulary.numbering())
        return self.current()

    def align(self, chunk: Chunk) -> tuple[Rows, Chunk]:
        """The state to teach and the chunk to teach it, in one numbering."""
        old, new = chunk.numbering, self.numbering
        if old is new or not chunk.num_entries:
            self._read_copy = None
            return self.state, chunk
        if old is not None and new is not None and new is self.vocabulary.numbering():
            # Another thread has moved the rows on. Moving them back would drop its new words.
            chunk = chunk.renumbered(old_ids(new, old), new)
        # Which dropped words have come back must not depend on how far ahead the corpus was read.
        return self.for_learning(chunk.numbering, chunk.known_words), chunk

    def _renumbered(self, numbering: Any, size: int) -> Rows:
        words = dict(islice(dict(numbering).items(), size))
        if keeps_ids(self.numbering or {}, words, self.state.terms):
            return self.state
        return self.state.renumbered(old_ids(self.numbering or {}, words))

    @property
    def id2word(self) -> Any:
        id2word = self.vocabulary.id2word
        return FakeDict(self.state.terms) if id2word is None else id2word

    def use_id2word(self, id2word: Any) -> None:
        """Follow the words to their ids in another dictionary. Where either has no words, the ids stay."""
        vocabulary = Vocabulary(id2word, self.state.max_terms)
        self.vocabulary.numbering()  # The dictionary's newest words must be noted before it is let go.
        if self.numbering is not None and (numbering := vocabulary.numbering()) is not None:
            if self.numbering and self.state.has_learned and dict(numbering).keys().isdisjoint(list(self.numbering)):
                raise ValueError(
                    "this id2word has none of the model's words, so all that it has learned would be dropped. "
                    "To rename the ids instead, assign None first"
                )
            self.hold(self.state, self.numbering)
        else:
            state = self.current()
            if id2word is not None and vocabulary.size() < state.terms:
                raise ValueError(f"the model has {state.terms:,} ids, and this id2word only {vocabulary.size():,}")
            self.hold(state, vocabulary.numbering())
        self.vocabulary = vocabulary

    def to_record(self, with_words: bool = True) -> Record:
        values, arrays = (self.state if with_words else self.current()).to_record()
        if not with_words:
            return {"state": values, "id2word": None, "numbering": None}, arrays
        return {"state": values, "id2word": self.vocabulary.id2word, "numbering": self.saved_numbering()}, arrays

    def saved_numbering(self) -> Numbering:
        """The rows' numbering, for a record. None says that the rows follow `id2word`.

        A `Dictionary` may yet be pruned before the record is pickled, so its `token2id` goes along, which costs nothing
        while the dictionary still holds it.
        """
        token2id = getattr(self.vocabulary.dictionary, "token2id", None)
        return token2id if self.numbering is self.vocabulary.numbering() else self.numbering

    @classmethod
    def from_record(cls, state_class: type[Rows], record: Record, lock: AbstractContextManager) -> Self:
        values, arrays = record
        state = state_class.from_record(values["state"], arrays)
        vocabulary = Vocabulary(values["id2word"], state.max_terms)
        follows = values["numbering"] is getattr(vocabulary.dictionary, "token2id", None)
        return cls(state, vocabulary, lock, None if follows else values["numbering"])
