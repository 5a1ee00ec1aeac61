"""Where a model is saved: a local file, an object in a store or a file object. A failed save replaces nothing."""

import errno
import io
import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import IO, Any, BinaryIO

import smart_open
from smart_open.compression import get_supported_extensions

Location = str | os.PathLike | BinaryIO

PARTIAL_NAME = ".gensim_stlda-{}.partial"
IN_MEMORY_BYTES = 2**24
COPIED_BYTES = 2**20
# For Windows, which renames no open file and replaces none.
READER_WAITS = 0.01, 0.1, 0.4, 1.5, 3.0  # The seconds for which a save waits, in turn, for the old file to be closed.
ABANDONED_SECONDS = 60  # A partial file that is younger may be closed and about to be renamed.

_being_written: set[str] = set()  # This process's partial files. Its own locks would not keep it out of them.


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
        target, compression = _replacing(path), _compression(path)
    elif _is_name(location):
        target, compression = _uploading(os.fspath(location)), _compression(os.fspath(location))
    else:
        target, compression = _staged(_borrowed(location, "write")), "disable"
    with target as file:
        if compression == "disable":
            yield file
        else:
            with _staged(_compressing(file, compression)) as staging:
                yield staging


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
    """A temporary file. Only once it is whole is the destination entered, and the file copied to it."""
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as staging:
        yield staging
        with destination as file:
            _copy(staging, file)


@contextmanager
def _compressing(file: IO[bytes], compression: str) -> Iterator[IO[bytes]]:
    # Given a descriptor, gzip has no partial file's name to record, and closing it leaves the file open.
    with smart_open.open(file.fileno(), "wb", compression=compression) as compressor:
        yield compressor


@contextmanager
def _uploading(uri: str) -> Iterator[IO[bytes]]:
    """FTP and SFTP empty the target when it is opened, so that waits until all the bytes are ready."""
    with TemporaryFile() as staging:
        yield staging
        try:
            with smart_open.open(uri, "wb", compression="disable") as remote:  # It abandons an S3 upload on any error.
                _copy(staging, remote)
        except BaseException as error:
            error.add_note("The upload failed. FTP and SFTP write in place, so there the file may now be incomplete.")
            raise


def _copy(source: IO[bytes], destination: IO[bytes]) -> None:
    """An unbuffered file may take only part of what it is given."""
    source.seek(0)
    while block := source.read(COPIED_BYTES):
        while block:
            written = destination.write(block)
            if not written and isinstance(destination, io.RawIOBase):
                raise BlockingIOError(errno.EAGAIN, "the file takes no more bytes, so the model in it is incomplete")
            block = block[written:] if isinstance(destination, io.RawIOBase) else b""


@contextmanager
def _replacing(name: str) -> Iterator[IO[bytes]]:
    """A new file. Once written, it reaches the disk and then takes the named one's place."""
    path = Path(name).resolve()
    try:
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        _remove_abandoned(path.parent)
        with _partial_file(path.parent) as file:
            _copy_access_rights(path, file.name)
            yield file
            file.flush()
            os.fsync(file.fileno())
            _rename(file, path)
    except OSError as error:
        if error.errno:
            error.filename = name
        raise
    with suppress(OSError):  # Not every system can sync a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _copy_access_rights(old: Path, new: str) -> None:
    """The group, the owner, the permissions and any access control list, each as far as this user may set it."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(new, -1, old.stat().st_gid)
            os.chown(new, old.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copystat(old, new)


def _rename(file: IO[bytes], path: Path) -> None:
    if sys.platform != "win32":
        return os.replace(file.name, path)
    file.close()
    for seconds in READER_WAITS:  # Another process may be loading the model, or scanning it for viruses.
        with suppress(PermissionError):
            return os.replace(file.name, path)
        time.sleep(seconds)
    try:
        os.replace(file.name, path)
    except PermissionError as error:
        advice = "Windows cannot replace a file that is open or loaded with mmap. Save under another name"
        raise PermissionError(error.errno, advice) from error


@contextmanager
def _partial_file(folder: Path) -> Iterator[IO[bytes]]:
    """A new file, locked for as long as this process is writing it, and removed unless it is renamed."""
    while True:
        partial = folder / PARTIAL_NAME.format(secrets.token_hex(8))
        try:
            _being_written.add(partial.name)
            with open(partial, "xb") as file:
                if sys.platform != "win32":
                    with suppress(OSError):  # Where there are no locks, nobody can find it abandoned either.
                        os.lockf(file.fileno(), os.F_LOCK, 0)
                if partial.exists():  # Another save may have removed it before it was locked.
                    yield file
                    return
        finally:
            with suppress(OSError):
                partial.unlink()
            _being_written.discard(partial.name)


def _remove_abandoned(folder: Path) -> None:
    """Remove what killed saves have left. Their locks died with them."""
    for partial in folder.glob(PARTIAL_NAME.format("*")):
        if partial.name in _being_written:
            continue
        with suppress(OSError):
            if sys.platform != "win32":
                with open(partial, "r+b") as file:
                    os.lockf(file.fileno(), os.F_TLOCK, 0)
                    partial.unlink()
            elif time.time() - partial.stat().st_mtime > ABANDONED_SECONDS:
                partial.unlink()  # Windows refuses while it is open.
