"""The rare, slow work between documents. It falls due by the clock alone, so chunking cannot move it."""

from .. import tuning
from .._core import kernel
from ..state import State
from ..state.history import Reseed
from ..state.passes import ONLY_PASS, Pass

RESEED_INTERVAL = 128
RESEED_WARM_UP = 1000  # Documents, before which the recent past is most of the past.
MAX_RESEEDS_KEPT = 10_000


def maintain(state: State, kind: Pass, workers: int) -> None:
    state.refresh_alpha(workers * tuning.MAX_ALPHA_INTERVAL)
    documents = state.numdocs
    if documents < state.due_document:
        return
    if documents >= state.history.open_since + state.history.span:
        state.close_period()
    due = state.history.open_since + state.history.span
    if kind == ONLY_PASS and state.settings.reseeds and not len(state.seeds):
        _reseed(state)
    # Each stop holds up every thread, and only a first pass reseeds.
    interval = RESEED_INTERVAL * workers * (min(workers, 2) if kind.first else 8)
    state.due_document = min(due, documents + interval)


def _reseed(state: State) -> None:
    state.surge_bars[:] *= 0.9
    surge = kernel.largest_surge(state.engine.tables, state.surge_bars) if state.numdocs >= RESEED_WARM_UP else None
    if surge is None:
        return
    if not surge.is_new_theme(state.active_words()):
        state.surge_bars[surge.parent] = 1.5 * surge.size  # Looking again is worth it only if the surge grows.
        return
    state.close_period()
    surge.split(state.active_words())
    both = [surge.topic, surge.parent]
    state.usage[both] = state.usage[surge.parent] / 2
    # A new topic has no long run yet, so it would seem to surge for as long as its theme lasts.
    state.surge_bars[both] = 0.25, 0
    state.clock["due_visit"] = 0
    state.history.erase(surge.topic)
    state.reseeds = [*state.reseeds[1 - MAX_RESEEDS_KEPT :], Reseed(surge.topic, state.numdocs, surge.parent)]
