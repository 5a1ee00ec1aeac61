"""The loop that teaches a state one chunk."""

from typing import Any

from .._core.io.chunk import Chunk
from ..state import State
from ..state.passes import ONLY_PASS, Pass
from .maintenance import maintain


def learn(
    state: State, chunk: Chunk, kind: Pass = ONLY_PASS, workers: int = 1, outputs: Any = None, alone: bool = False
) -> None:
    """The engine runs until the chunk ends, and stops on the way whenever maintenance falls due.

    With `alone`, this thread does the work of all the `workers`.
    """
    if state.steering.seeds:
        state.find_seed_words(chunk.numbering)
    if not state.engine.has_room(chunk):
        state.grow(chunk.num_terms)
    if kind.in_order:
        state.keys.assign(chunk)
    position, size = 0, len(chunk)
    while position < size:
        if state.engine.is_due():
            maintain(state, kind, workers)
        job = state.engine.learning(chunk, position, state.keys, kind, workers, outputs)
        job.alone = alone
        with job:
            if chunk.read_ahead:
                chunk.read_ahead()
        position = job.position
    if kind != ONLY_PASS:
        state.due_document = 0  # A single pass that follows must open its first window at once.
