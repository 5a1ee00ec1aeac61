"""Arrays that gensim stores and we compute, which scripts edit in place: `model.state.sstats[...] = counts`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

import numpy as np

from .._core.io.lending import LendsCopies


def editable(
    read: Callable[[], np.ndarray], assign: Callable[[np.ndarray], None], lock: AbstractContextManager
) -> np.ndarray:
    """The array that `read` computes. Writing to it, or to a view of it, passes all of it to `assign`."""

    @contextmanager
    def editing() -> Iterator[None]:
        with lock:
            if not np.array_equal(array, read()):
                raise ValueError(
                    "the model has changed since this array was taken, and editing it would undo that. "
                    "Take it from the model again, or edit a copy()"
                )
            try:
                yield
                assign(array)
            finally:
                array[...] = read()

    with lock:
        array = read()
    view = array.view(Editable)
    view.editing, view.flags.writeable = editing, False
    return view


class Editable(LendsCopies, np.ndarray):
    """It is flagged read-only, so NumPy refuses each kind of write that is not caught here. Its copies are free."""

    editing: Callable[[], AbstractContextManager] = nullcontext

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, Editable) and np.may_share_memory(self, source):
            self.editing = source.editing

    def __setitem__(self, index: Any, value: Any) -> None:
        with self.editing():
            _writable(self)[index] = value

    def fill(self, value: Any) -> None:
        self[...] = value

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        outputs = options.pop("out", ())
        if outputs:
            options["out"] = tuple(map(_writable, outputs))
        with ExitStack() as edits:
            for array in inputs[:1] if method == "at" else outputs:
                edits.enter_context(getattr(array, "editing", nullcontext)())
            result = getattr(ufunc, method)(*map(_writable, inputs), **options)
        return outputs[0] if len(outputs) == 1 else result

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.array(self).__reduce_ex__(protocol)


def _writable(value: Any) -> Any:
    if isinstance(value, Editable):
        value = value.view(np.ndarray)
        value.flags.writeable = True
    return value
