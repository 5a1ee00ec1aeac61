"""Recognises the input that a checkpoint has already learned, so that it is not learned twice."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

from ... import tuning
from .lines import Lines


class Run(NamedTuple):
    """The lines that one run of the command learned."""

    lines: int = 0
    checksum: int = 0
    opening: tuple[int, ...] = ()  # The checksum after each of its first lines.

    def extended(self, line: bytes) -> "Run":
        checksum = crc32(line.strip(), self.checksum)
        is_opening = self.lines < tuning.REPLAY_OPENING_LINES
        return Run(self.lines + 1, checksum, (*self.opening, checksum) if is_opening else self.opening)


class Replays:
    """Input may begin with the lines of earlier runs, in their order. The first line that does not is new."""

    def __init__(self, earlier: Iterable[tuple]) -> None:
        self._earlier = [Run(*run) for run in earlier]
        self._read = self._learned = Run()

    @property
    def runs(self) -> list[tuple]:
        """With this one, as plain values. Bad lines at its end are left out: the last may have been half written."""
        return list(map(tuple, [*self._earlier, self._learned][-tuning.REPLAY_RUNS_KEPT :]))

    def note(self, line: bytes, learned: bool) -> None:
        """Record a new line, once it has been answered or refused."""
        self._read = self._read.extended(line)
        if learned:
            self._learned = self._read

    def new_lines(self, batches: Iterator[Lines], warn: Callable[[str], None]) -> Iterator[Lines]:
        """The batches without the replayed lines. A line is held back only while it may be the start of a replay."""
        candidates, seen, skipped, taken = list(range(len(self._earlier))), Run(), 0, 0
        held: Lines = []
        for lines in batches:
            taken = 0
            while candidates and taken < len(lines):
                seen = seen.extended(lines[taken][1])
                held.append(lines[taken])
                taken += 1
                candidates = [i for i in candidates if self._earlier[i].opening[: seen.lines] == seen.opening]
                whole = next((i for i in candidates if self._earlier[i] == seen), None)
                if whole is not None:
                    skipped += seen.lines
                    candidates, seen, held = list(range(whole + 1, len(self._earlier))), Run(), []
                elif candidates and seen.lines >= tuning.REPLAY_OPENING_LINES:
                    held.clear()
                    if all(self._earlier[i].lines <= seen.lines for i in candidates):
                        raise ValueError(_ALTERED.format(lines[taken - 1][0]))
            if not candidates:
                break
            yield []
        else:
            if seen.lines > tuning.REPLAY_OPENING_LINES:
                raise ValueError(_SHORTER)
            lines, held, skipped = [], [], skipped + seen.lines
        if skipped:
            warn(f"the checkpoint has already learned the first {skipped:,} of these lines, so they are passed over")
        yield held + lines[taken:]
        yield from batches


_ADVICE = "Send only the new lines, or use a new checkpoint"
_ALTERED = "the input begins as an earlier one did, but differs from it before the end of line {:,}. " + _ADVICE
_SHORTER = f"the input begins as an earlier one did, but ended sooner, and none of it was learned. {_ADVICE}"
