"""Read, answer, write and checkpoint, until the input ends or a signal comes."""

import sys
import time
from collections.abc import Callable

from ...training.signals import holding_signals
from .follower import Follower
from .lines import ready_lines
from .records import RecordReader
from .replays import Replays


def follow(
    follower: Follower, reader: RecordReader, checkpoint: str | None, interval: float, warn: Callable[[str], None]
) -> None:
    """Answer each line of standard input on standard output.

    A checkpoint is written only after the answers that it covers, so a kill can repeat an answer but never lose one.
    """
    replays, refused = Replays(follower.runs), 0
    at_start = saved = follower.documents
    saved_at = time.monotonic()

    def save() -> None:
        if checkpoint is not None and follower.documents > saved:
            follower.save(checkpoint, replays.runs)

    try:
        for lines in replays.new_lines(ready_lines(sys.stdin.fileno()), warn):
            with holding_signals():
                answers = []
                for number, line in lines:
                    try:
                        answers.append(follower.answer(reader.read(line)))
                    except ValueError as error:
                        warn(f"line {number:,} is skipped: {error}")
                        refused += 1
                        replays.note(line, learned=False)
                    else:
                        replays.note(line, learned=True)
                sys.stdout.write("".join(answers))
                sys.stdout.flush()
            if time.monotonic() - saved_at >= interval:
                save()
                saved, saved_at = follower.documents, time.monotonic()
    except (KeyboardInterrupt, SystemExit):
        save()
        raise
    save()
    if refused and follower.documents == at_start:
        raise ValueError("no line could be read")
