"""The file format, which docs/saving.md lays out: a prefix, a JSON header, then arrays that start on cache lines."""

import io
import json
import logging
import math
import mmap
import pickle
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NoReturn

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from .._core.memory import aligned_bytes
from ..errors import ModelFileError
from .encoding import Decoder, Encoder
from .locations import Location, describe, is_plain_file, reading
from .pickles import Unpickler
from .records import Record

logger = logging.getLogger(__name__)

# The magic bytes are a pickle that calls `not_a_pickle`, so gensim's own `load` fails with advice.
MAGIC = b"\x80\x02cgensim_stlda.saving.storage\nnot_a_pickle\n)R."
VERSION = 2
PREFIX = struct.Struct(f"<{len(MAGIC)}sIQI")
ALIGNMENT = 64
BLOCK_BYTES = 2**24


class ForeignFileError(ModelFileError):
    """The file is not in this format at all."""


class DamagedError(ModelFileError):
    """The file's bytes could not be read."""


def not_a_pickle() -> NoReturn:
    raise ModelFileError(
        "this file is a gensim_stlda model, which pickle and gensim's classes cannot read. "
        "Load it with its own class, as in gensim_stlda.StreamingLdaModel.load(path)"
    )


def write(file: IO[bytes], values: dict[str, Any], arrays: dict[str, np.ndarray], owner: object = None) -> None:
    """Write a record. Values may refer back to `owner`, as gensim's callbacks do to their model."""
    encoder = Encoder(owner)
    try:
        record = encoder.encode((values, arrays))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        error.add_note("Nothing was saved. Leave out an attribute that cannot be pickled with save(..., ignore=NAME).")
        raise
    if unadmitted := encoder.pickler.unadmitted:
        logger.warning("this file will load only with trusted=True, since it holds %s", ", ".join(sorted(unadmitted)))
    stored = [*encoder.arrays, np.frombuffer(encoder.pickles.getvalue(), np.uint8)]
    raw = [_bytes_of(array) for array in stored]
    index = [
        (dtype_to_descr(array.dtype), array.shape, zlib.crc32(data)) for array, data in zip(stored, raw, strict=True)
    ]
    header = json.dumps({"record": record, "index": index}, separators=(",", ":")).encode("ascii")
    file.write(PREFIX.pack(MAGIC, VERSION, len(header), zlib.crc32(header)))
    file.write(header)
    position = PREFIX.size + len(header)
    for data in raw:
        position += file.write(bytes(-position % ALIGNMENT))
        for start in range(0, len(data), BLOCK_BYTES):
            position += file.write(data[start : start + BLOCK_BYTES])


def read(location: Location, mapped: bool = False, owner: object = None, trusted: bool = False) -> Record:
    """Read a record for a new `owner`. If `mapped`, the arrays are copy-on-write views of the file."""
    if mapped and not is_plain_file(location):
        raise OSError(
            f"cannot memory-map {describe(location)}: only a local, uncompressed file can be mapped. Use mmap=None"
        )
    with reading(location) as file, blaming(location):
        version, header = _read_header(file)
        if version == 1:
            values, index = Unpickler(io.BytesIO(header), trusted, [owner]).load()
            arrays = _read_arrays(file, [entry[1:] for entry in index], len(header), mapped)
            return values, {entry[0]: array for entry, array in zip(index, arrays, strict=True)}
        contents = json.loads(header)
        *arrays, pickles = _read_arrays(file, contents["index"], len(header), mapped)
        values, named_arrays = Decoder(owner, arrays, pickles.tobytes(), trusted).decode(contents["record"])
        return dict(values), named_arrays


@contextmanager
def blaming(location: Location) -> Iterator[None]:
    """Report whatever goes wrong in reading a file as a `ModelFileError` that names it, unless the system failed."""
    try:
        yield
    except ModelFileError as error:
        raise type(error)(f"cannot load {describe(location)}: {error}") from error.__cause__
    except Exception as error:  # Every decompressor has an error class of its own.
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        raise DamagedError(f"cannot load {describe(location)}: it is truncated or damaged ({error})") from error


def aligned(array: np.ndarray) -> np.ndarray:
    """The array if it starts on a cache line, and otherwise a copy that does."""
    return aligned_copy(array) if array.ctypes.data % ALIGNMENT else array


def aligned_copy(array: np.ndarray) -> np.ndarray:
    twin = aligned_bytes(array.nbytes).view(array.dtype).reshape(array.shape)
    twin[...] = array
    return twin


def _read_header(file: IO[bytes]) -> tuple[int, bytes]:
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
    return version, header.getvalue()


def _read_arrays(file: IO[bytes], index: list, header_size: int, mapped: bool) -> list[np.ndarray]:
    whole = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY), np.uint8) if mapped else None
    arrays, position = [], PREFIX.size + header_size
    for number, (description, shape, checksum) in enumerate(index):
        dtype = descr_to_dtype(description)
        size, padding = math.prod(shape) * dtype.itemsize, -position % ALIGNMENT
        position += padding + size
        if whole is None:
            _read_bytes(file, padding)
        data = _read_bytes(file, size) if whole is None else whole[position - size : position]
        _verify(f"array {number}", data, size, checksum)
        arrays.append(data.view(dtype).reshape(shape))
    return arrays


def _read_bytes(file: Any, size: int) -> np.ndarray:
    """`size` bytes, or as many as are left."""
    data, filled = aligned_bytes(size), 0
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
