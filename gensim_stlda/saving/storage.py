"""The file format, which docs/saving.md lays out: a prefix, a pickled header, then arrays that start on cache lines."""

import io
import lzma
import math
import mmap
import pickle
import struct
import zlib
from typing import IO, Any, NoReturn

import numpy as np

from ..errors import ModelFileError
from .locations import Location, describe, is_plain_file, reading

# The magic bytes are a pickle that calls `not_a_pickle`, so gensim's own `load` fails with advice.
MAGIC = b"\x80\x02cgensim_stlda.saving.storage\nnot_a_pickle\n)R."
VERSION = 1
PREFIX = struct.Struct(f"<{len(MAGIC)}sIQI")
ALIGNMENT = 64
BLOCK_BYTES = 2**24

Record = tuple[dict[str, Any], dict[str, np.ndarray]]


class ForeignFileError(ModelFileError):
    """The file is not in this format at all."""


def not_a_pickle() -> NoReturn:
    raise ModelFileError(
        "this file is a gensim_stlda model, which pickle and gensim's classes cannot read. "
        "Load it with its own class, as in gensim_stlda.StreamingLdaModel.load(path)"
    )


def write(file: IO[bytes], values: dict[str, Any], arrays: dict[str, np.ndarray], owner: object = None) -> None:
    """Write a record. Values may refer back to `owner`, as gensim's callbacks do to their model."""
    raw = [_bytes_of(array) for array in arrays.values()]
    index = [
        (name, np.lib.format.dtype_to_descr(array.dtype), array.shape, zlib.crc32(data))
        for (name, array), data in zip(arrays.items(), raw, strict=True)
    ]
    header = _pickled((values, index), owner)
    file.write(PREFIX.pack(MAGIC, VERSION, len(header), zlib.crc32(header)))
    file.write(header)
    position = PREFIX.size + len(header)
    for data in raw:
        position += file.write(bytes(-position % ALIGNMENT))
        for start in range(0, len(data), BLOCK_BYTES):
            position += file.write(data[start : start + BLOCK_BYTES])


def read(location: Location, mapped: bool = False, owner: object = None) -> Record:
    """Read a record for a new `owner`. If `mapped`, the arrays are copy-on-write views of the file."""
    name = describe(location)
    if mapped and not is_plain_file(location):
        raise OSError(f"cannot memory-map {name}: only a local, uncompressed file can be mapped. Use mmap=None")
    with reading(location) as file:
        try:
            return _parse(file, mapped, owner)
        except ModelFileError as error:
            raise type(error)(f"cannot load {name}: {error}") from error.__cause__
        except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
            if getattr(error, "errno", None):
                raise
            raise ModelFileError(f"cannot load {name}: it is truncated or damaged ({error})") from error


def aligned(array: np.ndarray) -> np.ndarray:
    """The array if it starts on a cache line, and otherwise a copy that does."""
    return aligned_copy(array) if array.ctypes.data % ALIGNMENT else array


def aligned_copy(array: np.ndarray) -> np.ndarray:
    twin = _aligned_bytes(array.nbytes).view(array.dtype).reshape(array.shape)
    twin[...] = array
    return twin


def _parse(file: Any, mapped: bool, owner: object) -> Record:
    prefix = _read_bytes(file, PREFIX.size).tobytes()
    if not MAGIC.startswith(prefix[: len(MAGIC)]):
        raise ForeignFileError(
            "it is not a saved model, or its first bytes are damaged. If it is compressed, name it *.gz or *.bz2"
        )
    if len(prefix) < PREFIX.size:
        raise ModelFileError("it is truncated" if prefix else "it is empty")
    _, version, header_size, checksum = PREFIX.unpack(prefix)
    if version > VERSION:
        raise ModelFileError(
            f"its format version is {version}, newer than this release's {VERSION}. Upgrade gensim_stlda"
        )
    if version < 1:
        raise ModelFileError("its prefix is damaged")
    header = io.BytesIO()  # It grows as it is read, since its size may be damaged.
    while header.tell() < header_size and header.write(file.read(min(header_size - header.tell(), BLOCK_BYTES))):
        pass
    _verify("header", header.getbuffer(), header_size, checksum)
    values, index = _unpickled(header, owner)

    whole = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY), np.uint8) if mapped else None
    arrays, position = {}, PREFIX.size + header_size
    for name, description, shape, checksum in index:
        dtype = np.lib.format.descr_to_dtype(description)
        size, padding = math.prod(shape) * dtype.itemsize, -position % ALIGNMENT
        position += padding + size
        if whole is None:
            _read_bytes(file, padding)
        data = _read_bytes(file, size) if whole is None else whole[position - size : position]
        _verify(f"array {name!r}", data, size, checksum)
        arrays[name] = data.view(dtype).reshape(shape)
    return values, arrays


def _owner() -> NoReturn:
    """Stands in a header for the model that the header belongs to."""
    raise NotImplementedError


class _Pickler(pickle.Pickler):
    owner: object

    # Unlike `persistent_id`, this hook runs no Python within a dict of words, so no thread can grow one meanwhile.
    def reducer_override(self, value: Any) -> Any:
        return (_owner, ()) if value is self.owner else NotImplemented


class _Unpickler(pickle.Unpickler):
    owner: object

    def find_class(self, module: str, name: str) -> Any:
        found, owner = super().find_class(module, name), self.owner
        return (lambda: owner) if found is _owner else found


def _pickled(header: Any, owner: object) -> bytes:
    buffer = io.BytesIO()
    pickler = _Pickler(buffer, protocol=5)
    pickler.owner = owner
    try:
        pickler.dump(header)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        error.add_note("Nothing was saved. Leave out an attribute that cannot be pickled with save(..., ignore=NAME).")
        raise
    return buffer.getvalue()


def _unpickled(header: io.BytesIO, owner: object) -> Any:
    header.seek(0)
    unpickler = _Unpickler(header)
    unpickler.owner = owner
    try:
        return unpickler.load()
    except (ImportError, AttributeError) as error:
        raise ModelFileError(f"a key or attribute needs a class that this program must define ({error})") from error


def _aligned_bytes(size: int) -> np.ndarray:
    block = np.empty(size + ALIGNMENT, np.uint8)
    return block[-block.ctypes.data % ALIGNMENT :][:size]


def _read_bytes(file: Any, size: int) -> np.ndarray:
    """`size` bytes, or as many as are left."""
    data, filled = _aligned_bytes(size), 0
    while filled < size and (count := file.readinto(data[filled : filled + BLOCK_BYTES].data)):
        filled += count
    return data[:filled]


def _verify(name: str, data: Any, size: int, checksum: int) -> None:
    if len(data) < size:
        raise ModelFileError(f"it is truncated, within its {name}")
    if zlib.crc32(data) != checksum:
        raise ModelFileError(f"it is damaged: its {name} fails the checksum")


def _bytes_of(array: np.ndarray) -> memoryview:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
