"""What every model and tracker is built on."""

from typing import Any, Generic, Self

from ..saving.locks import new_lock
from ..saving.persistence import Persistent
from ..saving.records import Record
from .alignment import Alignment, Rows
from .vocabulary import Vocabulary


class Learner(Persistent, Generic[Rows]):
    """Owns a state that follows the user's dictionary, and saves the two together."""

    _state_class: type[Rows]

    def __init__(self, state: Rows, vocabulary: Vocabulary) -> None:
        self._lock = new_lock()
        self._alignment = Alignment(state, vocabulary, self._lock)

    @property
    def alignment(self) -> Alignment[Rows]:
        """The state and its dictionary, for the library's other modules.

        :meta private:
        """
        return self._alignment

    @property
    def id2word(self) -> Any:
        """The dictionary. Assign another, and the model follows the words to their new ids."""
        return self._alignment.id2word

    @id2word.setter
    def id2word(self, id2word: Any) -> None:
        with self._lock:
            self._alignment.use_id2word(id2word)

    def _to_record(self, ignore: frozenset[str]) -> Record:
        return self._alignment.to_record("id2word" not in ignore)

    def _restore(self, values: dict[str, Any], arrays: dict[str, Any]) -> None:
        self._alignment = Alignment.from_record(self._state_class, (values, arrays), self._lock)

    def __deepcopy__(self, memo: dict) -> Self:
        with self._lock:
            self._alignment.vocabulary.copy_into(memo, self._alignment.saved_numbering())
            return super().__deepcopy__(memo)
