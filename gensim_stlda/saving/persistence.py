"""`save`, `load`, pickling and copying, for every model."""

import copy
import logging
import os
import threading
from collections.abc import Iterable
from typing import Any, Self

from gensim.models import LdaModel
from gensim.utils import SaveLoad

from ..errors import ModelFileError
from . import locations, storage
from .foreign import read_pickled
from .locations import Location
from .locks import new_lock
from .records import Record, Recordable

logger = logging.getLogger(__name__)


class Persistent(Recordable, SaveLoad):
    """A model that is one record of plain values and arrays. Its public attributes travel with it."""

    _kind: str  # Names the model in its file.
    _lock: threading.RLock  # From `new_lock`.

    def _to_record(self, ignore: frozenset[str]) -> Record:
        """What the model has learned. The arrays may be views, and are used only under the lock."""
        raise NotImplementedError

    def _restore(self, values: dict[str, Any], arrays: dict[str, Any]) -> None:
        """Take over a record, checking it first."""
        raise NotImplementedError

    def save(
        self,
        fname: Location,
        ignore: str | Iterable[str] | None = (),
        separately: Any = None,
        sep_limit: int | None = None,
        pickle_protocol: int | None = None,
    ) -> None:
        """Write the model to one file: a path, a URI that smart_open knows, or a binary file object.

        A name that ends in `.gz` or `.bz2` is compressed. A local file or an S3 object is replaced whole or not at
        all. Attributes named in `ignore`, such as `"id2word"` or `"callbacks"`, are left out. gensim's other
        arguments have no effect.
        """
        ignored = frozenset([ignore] if isinstance(ignore, str) else ignore or ())
        with locations.writing(fname) as file, self._lock:
            self._note_latest("saving", fname_or_handle=locations.describe(fname))
            storage.write(file, *self._whole_record(ignored), owner=self)
        logger.info("saved %s", locations.describe(fname))

    @classmethod
    def load(cls, fname: Location, mmap: str | None = None, *, trusted: bool = False) -> Self:
        """Read a saved model, without running any code that the file names.

        :param mmap: With `"r"`, processes share the topics' memory. The model can still learn, and never alters the
            file.
        :param trusted: Also load keys and attributes of your own classes. Like `pickle`, this runs what the file
            names, so use it only on files whose source you trust.
        """
        model, name = cls.__new__(cls), locations.describe(fname)
        try:
            values, arrays = storage.read(fname, bool(mmap), model, trusted)
        except storage.ForeignFileError:
            found = read_pickled(fname, trusted) if isinstance(fname, str | os.PathLike) else None
            if isinstance(found, cls):
                return found
            if isinstance(found, LdaModel) and hasattr(cls, "from_lda"):
                return cls.from_lda(found)
            raise
        if values.get("kind") != cls._kind:
            raise ModelFileError(f"{name} holds a {values.get('kind')}. Load it with {values.get('kind')}.load")
        try:
            model.__setstate__((values, arrays))
        except (ValueError, TypeError, LookupError, OverflowError) as error:
            raise ModelFileError(f"cannot load {name}: its contents are not a valid model ({error})") from error
        model._note_latest("loaded", fname=name)
        return model

    def _note_latest(self, event: str, **details: str) -> None:
        """Add a lifecycle event in place of the last of its kind, or a year's checkpoints would pile up."""
        if events := getattr(self, "lifecycle_events", None):
            self.lifecycle_events = [earlier for earlier in events if earlier.get("event") != event]
        self.add_lifecycle_event(event, **details)

    def _whole_record(self, ignore: frozenset[str] = frozenset()) -> Record:
        values, arrays = self._to_record(ignore)
        public = {name: value for name, value in vars(self).copy().items() if name[0] != "_"}
        return values | {"kind": self._kind, "attributes": public | dict.fromkeys(ignore & public.keys())}, arrays

    def __getstate__(self) -> Record:
        with self._lock:
            values, arrays = self._whole_record()
            return values, {name: storage.aligned_copy(array) for name, array in arrays.items()}

    def __setstate__(self, record: Record) -> None:
        values, arrays = record
        self._lock = new_lock()
        self.__dict__.update(values["attributes"])
        self._restore(values, {name: storage.aligned(array) for name, array in arrays.items()})

    def __deepcopy__(self, memo: dict) -> Self:
        twin = memo[id(self)] = type(self).__new__(type(self))
        values, arrays = self.__getstate__()
        twin.__setstate__((copy.deepcopy(values, memo), arrays))
        return twin

    # A gensim object that holds a model calls these. The model travels whole, in that object's pickle.

    def _save_specials(self, *args: Any) -> list:
        return []

    def _load_specials(self, *args: Any) -> None:
        pass
