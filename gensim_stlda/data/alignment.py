"""A state, the dictionary that names its rows, and the lock that guards them."""

import threading
from itertools import islice
from typing import Any, Self
from weakref import WeakMethod

from gensim.utils import FakeDict

from .._core.io.chunk import Chunk
from .._core.io.reader import pack
from ..saving.persistence import Persistent
from ..saving.storage import Record
from ..state import State
from .vocabulary import Numbering, Vocabulary, items_after, keeps_ids, old_ids


class TopicHolder(Persistent):
    """Keeps a state's rows with their words while the shared dictionary grows and is renumbered."""

    def _hold(self, state: State, vocabulary: Vocabulary, numbering: Numbering) -> None:
        """Take a state whose rows follow `numbering`."""
        self._state, self._vocabulary, self._numbering = state, vocabulary, numbering
        self._renumbered: tuple[Numbering, int, State] | None = None

    def _hold_new(self, state: State, vocabulary: Vocabulary) -> None:
        self._lock = threading.RLock()
        self._hold(state, vocabulary, vocabulary.numbering())

    def _adopt(self, state: State) -> None:
        """A renumbered state that was only for reading becomes the real one when the user writes to it."""
        with self._lock:
            if self._renumbered is not None and self._renumbered[2] is state:
                self._hold(state, self._vocabulary, self._renumbered[0])

    def _state_to_read(self, numbering: Numbering) -> State:
        """The state with its rows in this numbering. No learned row is dropped, since the words may come back."""
        if numbering is self._numbering or numbering is None or self._numbering is None:
            return self._state
        (read, read_size, state), size = self._renumbered or (None, 0, self._state), len(numbering)
        if read is not numbering or not self._numbering.keys().isdisjoint(items_after(numbering, read_size)):
            state = self._moved(numbering, size)
        self._renumbered = numbering, size, state
        return state

    def _state_to_teach(self, numbering: Numbering, size: int | None = None) -> State:
        """The same, for good. Only the numbering's first `size` words keep their rows, if `size` is given."""
        if numbering is not self._numbering and numbering is not None and self._numbering is not None:
            size = len(numbering) if size is None else size
            read, read_size, state = self._renumbered or (None, 0, self._state)
            if read is not numbering or read_size != size:
                state = self._moved(numbering, size)
            self._hold(state, self._vocabulary, numbering)
        self._renumbered = None
        return self._state

    def _moved(self, numbering: Any, size: int) -> State:
        words = dict(islice(dict(numbering).items(), size))
        if keeps_ids(self._numbering or {}, words, self._state.terms):
            return self._state
        state = self._state.renumbered(old_ids(self._numbering or {}, words))
        state.on_edit = WeakMethod(self._adopt)
        return state

    def _lesson(self, chunk: Chunk) -> tuple[State, Chunk]:
        """The state to teach and the chunk to teach it, in one numbering."""
        old, new = chunk.numbering, self._numbering
        if old is new or not chunk.num_entries:
            self._renumbered = None
            return self._state, chunk
        if old is not None and new is not None and new is self._vocabulary.numbering():
            # Another thread has moved the rows on. Moving them back would drop its new words.
            chunk = chunk.renumbered(old_ids(new, old), new)
        # Which dropped words have come back must not depend on how far ahead the corpus was read.
        return self._state_to_teach(chunk.numbering, chunk.known_words), chunk

    def _current_state(self) -> State:
        """The state to read, over every word that the dictionary has now."""
        state = self._state_to_read(self._vocabulary.numbering())
        state.named_terms = self._vocabulary.size()
        return state

    @property
    def num_topics(self) -> int:
        return self._state.num_topics

    @property
    def id2word(self) -> Any:
        """The dictionary. Assign another, and the model follows the words to their new ids."""
        id2word = self._vocabulary.id2word
        return FakeDict(self._state.terms) if id2word is None else id2word

    @id2word.setter
    def id2word(self, id2word: Any) -> None:
        with self._lock:
            vocabulary = Vocabulary(id2word, self.num_topics)
            self._vocabulary.numbering()  # A plain dict's newest words must be noted before it is let go.
            if self._numbering is not None and (numbering := vocabulary.numbering()) is not None:
                learned = self._numbering and self._state.topic_tokens.any()
                if learned and dict(numbering).keys().isdisjoint(list(self._numbering)):
                    raise ValueError(
                        "this id2word has none of the model's words, so all that it has learned would be dropped. "
                        "To rename the ids instead, assign None first"
                    )
                self._hold(self._state, vocabulary, self._numbering)
                return
            state = self._current_state()
            if id2word is not None and vocabulary.size() < state.terms:
                raise ValueError(f"the model has {state.terms:,} ids, and this id2word only {vocabulary.size():,}")
            self._hold(state, vocabulary, vocabulary.numbering())

    def _pack(self, bow: Any, key: Any = None) -> Chunk:
        """One checked document, from a bag of words or a sparse row."""
        return pack(bow, key, self._vocabulary)

    def _to_record(self, ignore: frozenset[str]) -> Record:
        nameless = "id2word" in ignore
        values, arrays = (self._current_state() if nameless else self._state).to_record()
        if nameless:
            return {"state": values, "id2word": None, "numbering": None}, arrays
        # None says that the rows follow id2word. A Dictionary may yet be renumbered before it is pickled, so its
        # numbering always goes along, and costs nothing while the two are one object.
        follows = self._vocabulary.dictionary is None and self._numbering is self._vocabulary.numbering()
        numbering = None if follows else self._numbering
        return {"state": values, "id2word": self._vocabulary.id2word, "numbering": numbering}, arrays

    def _restore(self, values: dict[str, Any], arrays: dict[str, Any]) -> None:
        state = State.from_record(values["state"], arrays)
        vocabulary = Vocabulary(values["id2word"], state.num_topics)
        self._hold(state, vocabulary, vocabulary.numbering() if values["numbering"] is None else values["numbering"])

    def __deepcopy__(self, memo: dict) -> Self:
        with self._lock:
            self._vocabulary.copy_into(memo, self._numbering)
            return super().__deepcopy__(memo)
