"""The rare, slow work between documents. It falls due by the clock alone, so chunking cannot move it."""

from typing import TYPE_CHECKING

from .reseeding import Reseed, apply_split, find_split

if TYPE_CHECKING:
    from .learned import Learned

MAX_ALPHA_INTERVAL = 2048
USAGE_KEPT = 0.3  # From one refresh of α to the next.
RESEED_INTERVAL = 128
MAX_RESEEDS_KEPT = 10_000


def attend(state: "Learned", counting: bool, in_order: bool, workers: int) -> None:
    clock = state.clock[0]
    visits, documents = int(clock["visits"]), int(clock["documents"])
    if visits >= clock["due_visit"]:
        if state.learns_alpha and visits:
            state.set_alpha("auto")
        state.usage[:] *= USAGE_KEPT
        clock["due_visit"] = visits + min(max(visits, 32), MAX_ALPHA_INTERVAL)
    if documents < clock["due_document"]:
        return
    if documents >= state.history.open_since + state.history.span:
        state.close_period()
    due = state.history.open_since + state.history.span
    if counting and in_order and state.settings.reseeds and not len(state.seeds):
        _reseed(state)
    # Threads would lose more by stopping often than a bulk load gains.
    interval = RESEED_INTERVAL if workers == 1 and counting else 8 * workers * RESEED_INTERVAL
    clock["due_document"] = min(due, documents + interval)


def _reseed(state: "Learned") -> None:
    state.surge_bars[:] *= 0.9
    split = find_split(state)
    if split is None:
        return
    state.close_period()
    try:
        apply_split(state, split)
    finally:
        state.recount(state.terms)
    state.usage[[split.topic, split.parent]] = state.usage[split.parent] / 2
    # A new topic has no long run yet, so it would seem to surge for as long as its theme lasts.
    state.surge_bars[[split.topic, split.parent]] = 0.25, 0
    state.clock["due_visit"] = 0
    state.history = state.history.without(split.topic)
    state.reseeds = [*state.reseeds[1 - MAX_RESEEDS_KEPT :], Reseed(split.topic, state.numdocs, split.parent)]
