"""Files that are not in our format: a pickled model, or the several files that gensim saves an `LdaModel` as."""

import os
from contextlib import suppress
from typing import Any

import numpy as np
from gensim.models import LdaModel
from gensim.utils import smart_extension

from ..errors import ModelFileError
from .locations import describe, reading
from .pickles import Unpickler
from .records import Recordable
from .storage import DamagedError, blaming


def read_pickled(name: str | os.PathLike, trusted: bool) -> Any:
    """The object in this file, with what gensim keeps beside it, or None if the file is no pickle."""
    name = os.fspath(name)
    try:
        found = _unpickled(name, trusted)
    except DamagedError:
        return None
    if isinstance(found, LdaModel) and not isinstance(found, Recordable):
        try:
            _join_side_files(found, name, trusted)
        except FileNotFoundError as error:
            missing = f"gensim saved it with {describe(error.filename)}, which is missing"
            raise ModelFileError(f"cannot load {describe(name)}: {missing}") from error
    return found


def _join_side_files(lda: LdaModel, name: str, trusted: bool) -> None:
    """gensim's own `load` would unpickle each of them without restriction."""
    _join_arrays(lda, name)
    if getattr(lda, "state", None) is None:
        state_name = smart_extension(name, ".state")
        lda.state = _unpickled(state_name, trusted)
        _join_arrays(lda.state, state_name)
    if not hasattr(lda, "id2word"):
        lda.id2word = None
        with suppress(FileNotFoundError):  # It was saved with ignore="id2word".
            lda.id2word = _unpickled(smart_extension(name, ".id2word"), trusted)


def _join_arrays(holder: Any, name: str) -> None:
    for attribute in {"alpha", "eta", "sstats", "expElogbeta"} & set(getattr(holder, "__numpys", ())):
        compressed = name.endswith((".gz", ".bz2"))
        side_file = f"{name}.{attribute}.{'npz' if compressed else 'npy'}"
        with reading(side_file) as file, blaming(side_file):
            stored = np.load(file, allow_pickle=False)
            setattr(holder, attribute, stored["val"] if compressed else stored)


def _unpickled(name: str, trusted: bool) -> Any:
    with reading(name) as file, blaming(name):
        try:
            return Unpickler(file, trusted).load()
        except MemoryError as error:  # A pickle has no checksum, so any bytes may be taken for a length.
            raise ModelFileError("it is damaged, or needs more memory than there is") from error
