"""Whatever lines are ready, as one batch: many from a file, and one at a time from a trickle."""

import os
from collections.abc import Iterator
from queue import Empty, Queue
from threading import Thread

MAX_LINE_BYTES = 2**24
READ_BYTES = 2**16
IDLE_SECONDS = 0.1

Lines = list[tuple[int, bytes]]


def ready_lines(source: int) -> Iterator[Lines]:
    """The lines of a file descriptor that are not blank, with their numbers. While none come, empty batches do.

    A line is cut soon after `MAX_LINE_BYTES`, so that one without an end cannot fill the memory.
    """
    # Windows cannot wait on a pipe with a timeout, so a thread does the waiting.
    blocks: Queue[bytes | OSError] = Queue(4)
    Thread(target=_read, args=(source, blocks), daemon=True).start()
    rest, count, block = bytearray(), 0, None
    while block != b"":
        try:
            block = blocks.get(timeout=IDLE_SECONDS)
        except Empty:
            yield []
            continue
        if isinstance(block, OSError):
            raise block
        first, *lines = (block or b"\n").split(b"\n")
        rest += first[: MAX_LINE_BYTES + 1 - len(rest)]
        if lines:
            lines, rest = [bytes(rest), *lines[:-1]], bytearray(lines[-1])
        yield [(number, line) for number, line in enumerate(lines, count + 1) if line and not line.isspace()]
        count += len(lines)


def _read(source: int, blocks: Queue) -> None:
    try:
        while block := os.read(source, READ_BYTES):
            blocks.put(block)
        blocks.put(b"")
    except OSError as error:
        blocks.put(error)
