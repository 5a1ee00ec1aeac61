"""The rare, slow work between documents. It falls due by the clock alone, so chunking cannot move it."""

from .. import tuning
from ..state import State
from ..state.passes import ONLY_PASS, Pass
from .new_themes import search_window


def maintain(state: State, kind: Pass, workers: int) -> None:
    state.refresh_alpha(workers * tuning.MAX_ALPHA_INTERVAL)
    documents = state.numdocs
    if documents < state.due_document:
        return
    if documents >= state.history.open_since + state.history.span:
        state.close_period()
    if kind == ONLY_PASS:
        search_window(state)
        state.engine.tables.update_dormancy()
    state.window.clear()
    # Each stop holds up every thread, and only a single pass has a window to search.
    windows = min(workers, 2) if kind.first else tuning.WINDOWS_BETWEEN_STOPS
    period_ends = state.history.open_since + state.history.span
    state.due_document = min(period_ends, documents + tuning.WINDOW_DOCUMENTS * workers * windows)
