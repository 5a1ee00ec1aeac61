"""`save`, `load`, pickling and copying, for every model."""

import copy
import threading
from collections.abc import Iterable
from typing import Any, Self

from gensim.utils import SaveLoad

from . import storage
from .errors import ModelFileError
from .storage import Location, Record


class Persistent(SaveLoad):
    """A model that is one record of plain values and arrays. Its public attributes travel with it."""

    _kind: str  # Names the model in its file.
    _lock: threading.RLock

    def _to_record(self, ignore: frozenset[str]) -> Record:
        """What the model has learned. The arrays may be views, and are used only under the lock."""
        raise NotImplementedError

    def _restore(self, values: dict[str, Any], arrays: dict[str, Any]) -> None:
        """Take over a record, checking it first."""
        raise NotImplementedError

    @classmethod
    def _load_foreign(cls, fname: Location, error: ModelFileError) -> Self:
        raise error

    def save(
        self,
        fname: Location,
        ignore: str | Iterable[str] | None = (),
        separately: Any = None,
        sep_limit: int | None = None,
        pickle_protocol: int | None = None,
    ) -> None:
        """Write the model to one file: a path, a URI that smart_open knows, or a binary file object.

        A name that ends in `.gz` or `.bz2` is compressed. A local file is replaced whole or not at all.
        Attributes named in `ignore`, such as `"id2word"` or `"callbacks"`, are left out. gensim's other arguments
        have no effect.
        """
        with self._lock:
            storage.write(fname, *self._whole_record(frozenset([ignore] if isinstance(ignore, str) else ignore or ())))

    @classmethod
    def load(cls, fname: Location, mmap: str | None = None) -> Self:
        """Read a saved model. Its header is a pickle, so load only files that you trust.

        With `mmap="r"` processes share the topics' memory. The model can still learn, and never alters the file.
        """
        try:
            values, arrays = storage.read(fname, mapped=mmap is not None)
        except storage.ForeignFileError as error:
            return cls._load_foreign(fname, error)
        if values.get("kind") != cls._kind:
            raise ModelFileError(f"{fname} holds a {values.get('kind')}. Load it with {values.get('kind')}.load")
        try:
            return _rebuild(cls, values, arrays)
        except (ValueError, TypeError, LookupError, OverflowError) as error:
            raise ModelFileError(f"cannot load {fname}: its contents are not a valid model ({error})") from error

    def _whole_record(self, ignore: frozenset[str] = frozenset()) -> Record:
        values, arrays = self._to_record(ignore)
        public = {name: None if name in ignore else value for name, value in vars(self).items() if name[0] != "_"}
        return values | {"kind": self._kind, "attributes": public}, arrays

    def __reduce__(self) -> tuple:
        with self._lock:
            values, arrays = self._whole_record()
            return _rebuild, (type(self), values, copy.deepcopy(arrays))

    def __deepcopy__(self, memo: dict) -> Self:
        rebuild, (cls, values, arrays) = self.__reduce__()
        return rebuild(cls, copy.deepcopy(values, memo), arrays)


def _rebuild(cls: Any, values: dict[str, Any], arrays: dict[str, Any]) -> Any:
    model = cls.__new__(cls)
    model._lock = threading.RLock()
    vars(model).update(values["attributes"])
    model._restore(values, arrays)
    return model
