"""Where a model is saved: a local file, an object in a store or a file object. A failed save replaces nothing."""

import errno
import fcntl
import io
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, BinaryIO

import smart_open
from smart_open.compression import get_supported_extensions

Location = str | os.PathLike | BinaryIO

PARTIAL_NAME = ".gensim_stlda-{}.partial"
IN_MEMORY_BYTES = 2**24


def describe(location: Location) -> str:
    """The location's name, without any credentials in its URI."""
    name = os.fspath(location) if _is_name(location) else getattr(location, "name", None)  # type: ignore[arg-type]
    return re.sub(r"(?<=://).*@", "", name) if isinstance(name, str) else "the file object"


def is_plain_file(location: Location) -> bool:
    """Whether this names a local file that is not compressed."""
    path = _local_path(location)
    return path is not None and _compression(path) == "disable"


def reading(location: Any) -> AbstractContextManager[IO[bytes]]:
    return smart_open.open(os.fspath(location), "rb") if _is_name(location) else _borrowed(location, "read")


@contextmanager
def writing(location: Any) -> Iterator[IO[bytes]]:
    """A file that is quick to write. Compressing, uploading and syncing follow the block, and hold up no model."""
    path = _local_path(location)
    if path is not None and (os.path.isfile(path) or not os.path.exists(path)):
        with _replacing(path) as partial:
            if is_plain_file(path):
                yield partial
            else:  # Given a descriptor, gzip has no partial file's name to record.
                with _staged(smart_open.open(partial.fileno(), "wb", compression=_compression(path))) as file:
                    yield file
    else:
        opened = smart_open.open(os.fspath(location), "wb") if _is_name(location) else _borrowed(location, "write")
        with _staged(opened) as file:
            yield file


def _is_name(location: Location) -> bool:
    return isinstance(location, str | os.PathLike)


def _borrowed(file: Any, method: str) -> AbstractContextManager[IO[bytes]]:
    if isinstance(file, io.TextIOBase) or not hasattr(file, method):
        raise TypeError(f"expected a path, a URI or a file opened in binary mode, not {type(file).__name__}")
    return nullcontext(file)


def _local_path(location: Any) -> str | None:
    if not _is_name(location):
        return None
    uri: Any = smart_open.parse_uri(os.fspath(location))
    return uri.uri_path if uri.scheme == "file" else None


def _compression(path: str) -> str:
    extension = os.path.splitext(path)[1].lower()
    return extension if extension in get_supported_extensions() else "disable"


@contextmanager
def _staged(destination: AbstractContextManager[IO[bytes]]) -> Iterator[IO[bytes]]:
    """A temporary file, copied to the destination once whole. smart_open abandons an upload on any error."""
    with destination as file, SpooledTemporaryFile(IN_MEMORY_BYTES) as staging:
        yield staging
        staging.seek(0)
        shutil.copyfileobj(staging, file, 2**20)


@contextmanager
def _replacing(name: str) -> Iterator[BinaryIO]:
    """A new file. Once written, it reaches the disk and then takes the named one's place."""
    path = Path(name).resolve()
    try:
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        _remove_abandoned(path.parent)
        with _partial_file(path.parent) as file:
            with suppress(OSError):
                shutil.copymode(path, file.name)
            yield file
            file.flush()
            os.fsync(file.fileno())
            os.replace(file.name, path)
    except OSError as error:
        if error.errno:
            error.filename = name
        raise
    with suppress(OSError):  # Not every file system can sync a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def _partial_file(folder: Path) -> Iterator[BinaryIO]:
    """A new file, locked for as long as this process is writing it, and removed unless it is renamed."""
    while True:
        partial = folder / PARTIAL_NAME.format(secrets.token_hex(8))
        try:
            with open(partial, "xb") as file:
                with suppress(OSError):  # Where there are no locks, nobody can find it abandoned either.
                    fcntl.flock(file, fcntl.LOCK_EX)
                if partial.exists():  # Another save may have removed it before it was locked.
                    yield file
                    return
        finally:
            with suppress(OSError):
                partial.unlink()


def _remove_abandoned(folder: Path) -> None:
    """Remove what killed saves have left. Their locks died with them."""
    for partial in folder.glob(PARTIAL_NAME.format("*")):
        with suppress(OSError), open(partial, "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            partial.unlink()
