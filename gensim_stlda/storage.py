"""The file format: a prefix, a pickled header of plain values, then raw arrays that start on cache lines.

The prefix holds the magic bytes, the version, and the header's size and CRC-32. The header ends with each array's
name, dtype, shape and CRC-32.
"""

import io
import math
import mmap
import os
import pickle
import secrets
import shutil
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO, Any, BinaryIO

import numpy as np
import smart_open
from smart_open.compression import get_supported_extensions

from .errors import ModelFileError

MAGIC = b"\x89STLDA\r\n"
VERSION = 1
PREFIX = struct.Struct("<8sIQI")
ALIGNMENT = 64
BLOCK_BYTES = 2**24

Location = str | os.PathLike | BinaryIO
Record = tuple[dict[str, Any], dict[str, np.ndarray]]


class ForeignFileError(ModelFileError):
    """The file is not in this format at all."""


def write(location: Location, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """Write a record. A local file or an object in a store is replaced whole or not at all."""
    raw = {name: _bytes_of(np.ascontiguousarray(array)) for name, array in arrays.items()}
    index = [
        (name, np.lib.format.dtype_to_descr(array.dtype), array.shape, zlib.crc32(raw[name]))
        for name, array in arrays.items()
    ]
    header = pickle.dumps((values, index), protocol=5)
    with _writing(location) as file:
        file.write(PREFIX.pack(MAGIC, VERSION, len(header), zlib.crc32(header)) + header)
        position = PREFIX.size + len(header)
        for data in raw.values():
            file.write(bytes(-position % ALIGNMENT))
            for start in range(0, len(data), BLOCK_BYTES):
                file.write(data[start : start + BLOCK_BYTES])
            position += -position % ALIGNMENT + len(data)


def read(location: Location, mapped: bool = False) -> Record:
    """Read a record. If `mapped`, the arrays are copy-on-write views of the file."""
    path = _local_path(location)
    if mapped and (path is None or _compression(path) != "disable"):
        raise OSError(f"cannot memory-map {location}: only a local, uncompressed file can be mapped. Use mmap=None")
    with nullcontext(location) if hasattr(location, "read") else smart_open.open(location, "rb") as file:
        try:
            return _parse(file, mapped)
        except ModelFileError as error:
            raise type(error)(f"cannot load {location}: {error}") from None
        except (EOFError, zlib.error, OSError) as error:
            if getattr(error, "errno", None):
                raise
            raise ModelFileError(f"cannot load {location}: it is truncated or damaged ({error})") from error


def _parse(file: Any, mapped: bool) -> Record:
    prefix = file.read(PREFIX.size)
    if not MAGIC.startswith(prefix[: len(MAGIC)]):
        raise ForeignFileError("it is not a saved model, or its first bytes are damaged")
    if len(prefix) < PREFIX.size:
        raise ModelFileError("it is truncated")
    _, version, header_size, checksum = PREFIX.unpack(prefix)
    if version > VERSION:
        raise ModelFileError(
            f"its format version is {version}, newer than this release's {VERSION}. Upgrade gensim_stlda"
        )
    if version < 1 or header_size > 2**36:
        raise ModelFileError("its prefix is damaged")
    header = io.BytesIO()
    while header.tell() < header_size and header.write(file.read(min(header_size - header.tell(), BLOCK_BYTES))):
        pass
    _verify("header", header.getbuffer(), header_size, checksum)
    values, index = pickle.loads(header.getbuffer())

    whole = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY), np.uint8) if mapped else None
    arrays, position = {}, PREFIX.size + header_size
    for name, description, shape, checksum in index:
        dtype = np.lib.format.descr_to_dtype(description)
        size, padding = math.prod(shape) * dtype.itemsize, -position % ALIGNMENT
        position += padding + size
        data = _read_bytes(file, padding, size) if whole is None else whole[position - size : position]
        _verify(name, data, size, checksum)
        arrays[name] = data.view(dtype).reshape(shape)
    return values, arrays


def _read_bytes(file: Any, padding: int, size: int) -> np.ndarray:
    """Up to `size` bytes after the padding, starting on a cache line."""
    file.read(padding)
    block = np.empty(size + ALIGNMENT, np.uint8)
    data, filled = block[-block.ctypes.data % ALIGNMENT :][:size], 0
    while filled < size and (count := file.readinto(memoryview(data[filled : filled + BLOCK_BYTES]))):
        filled += count
    return data[:filled]


def _verify(name: str, data: Any, size: int, checksum: int) -> None:
    if len(data) < size:
        raise ModelFileError(f"it is truncated, within its {name}")
    if zlib.crc32(data) != checksum:
        raise ModelFileError(f"it is damaged: its {name} fails the checksum")


def _bytes_of(array: np.ndarray) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _local_path(location: Location) -> str | None:
    if not isinstance(location, str | os.PathLike):
        return None
    uri = smart_open.parse_uri(os.fspath(location))
    return uri.uri_path if uri.scheme == "file" else None


def _compression(path: str) -> str:
    extension = os.path.splitext(path)[1].lower()
    return extension if extension in get_supported_extensions() else "disable"


@contextmanager
def _writing(location: Any) -> Iterator[IO[bytes]]:
    path = _local_path(location)
    if hasattr(location, "write"):
        yield location
    elif path is None or (os.path.exists(path) and not os.path.isfile(path)):
        with smart_open.open(location, "wb") as file:
            yield file
    else:
        with _replacing(os.path.realpath(path)) as partial:
            with smart_open.open(partial, "wb", compression=_compression(path)) as file:
                yield file


@contextmanager
def _replacing(path: str) -> Iterator[str]:
    """A new file's name. Once written, the file reaches the disk and then takes the place of `path`."""
    folder, name = os.path.split(path)
    partial = os.path.join(folder, f".{name[:64]}.{secrets.token_hex(4)}.partial")
    try:
        open(partial, "xb").close()
    except OSError as error:
        raise type(error)(error.errno, error.strerror, path) from None
    try:
        with suppress(FileNotFoundError):
            shutil.copymode(path, partial)
        yield partial
        _sync(partial)
        os.replace(partial, path)
    except BaseException:
        with suppress(OSError):
            os.remove(partial)
        raise
    _sync(folder)


def _sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
