"""Arrays that gensim stores and we compute, which scripts edit in place: `model.state.sstats[...] = counts`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np


def editable(array: np.ndarray, assign: Callable[[np.ndarray], None]) -> np.ndarray:
    """The same array, which goes whole to `assign` each time that it, or a view of it, is written to."""
    view = array.view(Editable)
    view.hand_back = partial(assign, array)
    return view


class Editable(np.ndarray):
    """Its copies are tied to nothing, and arithmetic on it gives plain arrays."""

    hand_back: Callable[[], None] | None = None

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, Editable) and np.may_share_memory(self, source):
            self.hand_back = source.hand_back

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, value)
        _written(self)

    def fill(self, value: Any) -> None:
        self[...] = value

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        outputs = options.pop("out", ())
        if outputs:
            options["out"] = tuple(map(_plain, outputs))
        result = getattr(ufunc, method)(*map(_plain, inputs), **options)
        for array in inputs[:1] if method == "at" else outputs:
            _written(array)
        return outputs[0] if len(outputs) == 1 else result

    def __repr__(self) -> str:
        return repr(_plain(self))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return _plain(self).__reduce_ex__(protocol)


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, Editable) else value


def _written(array: Any) -> None:
    if isinstance(array, Editable) and array.hand_back:
        array.hand_back()
