"""What an object hands over to be saved."""

import sys
from typing import Any

import numpy as np

Record = tuple[dict[str, Any], dict[str, np.ndarray]]


class Recordable:
    """An object whose whole state is a record, which it checks when it takes it back. Any file may hold one."""

    def __getstate__(self) -> Record:
        raise NotImplementedError

    def __setstate__(self, record: Record) -> None:
        raise NotImplementedError


def recordable_class(module: str, name: str) -> type[Recordable] | None:
    """The class of this name, if the program has defined it. Nothing is imported, since that would run code."""
    found = vars(sys.modules[module]).get(name) if module in sys.modules else None
    return found if isinstance(found, type) and issubclass(found, Recordable) else None
