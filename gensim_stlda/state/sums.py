"""Dividing a state among workers, and summing what they learn.

A word's responsibilities are a weighted mean. Each of n workers starts with an nth of the weights and of the age, so it
learns as quickly as a model of its own would, and the workers' weights add up to the whole again.
"""

import copy
from dataclasses import replace

import numpy as np

from .history import History
from .learned import State
from .passes import Pass

MERGED_CELLS = 2**14  # Dask's workers get any larger temporary array from the system, page by page.
SEED_STEP = 0xA24BAED4963EE407  # Odd, and unrelated to the steps between the engine's own draws.


def long_run_of(state: State) -> State:
    """What the workers share. They keep one open period of history."""
    shared = copy.deepcopy(state)
    shared.history, shared.reseeds = History(span=2**60), []
    shared.clock["due_document"] = shared.words["stamp"] = 0
    return _without_recent(shared)


def _without_recent(state: State) -> State:
    state.forget_stream()
    state.active[:] = 0  # No recent row is left to send.
    return state


def part_of(shared: State, number: int, workers: int) -> State:
    """The shared topics with one worker's part of their weight and age, and with its own random draws."""
    state = copy.deepcopy(shared)
    state.settings = replace(shared.settings, seed=(shared.settings.seed + number * SEED_STEP) % 2**64)
    clock = state.clock[0]
    until_due = max(clock["due_visit"] - clock["visits"], 0)
    for name in "visits", "counted":
        clock[name] = _divided(clock[name], number, workers)
    clock["due_visit"] = clock["visits"] + until_due
    state.words["weight"] /= workers
    return state


def _divided(age: int, number: int, workers: int) -> int:
    return (age + number) // workers


def as_term(state: State, shared: State, number: int, documents: list[int], kind: Pass) -> State:
    """Turn a worker's state into its term in the sum, given how many documents each worker learned.

    Only the first worker's term holds the counts that all of them began with.
    """
    counted = _divided(shared.counted_documents, number, len(documents))
    words, clock, half_life = state.words, state.clock[0], shared.settings.half_life or np.inf
    words["count"] /= clock["count_unit"]
    words["weight"] /= clock["weight_unit"]
    clock["count_unit"] = clock["weight_unit"] = 1
    if number:
        known, fade = words[: shared.terms], 0.5 ** ((clock["counted"] - counted) / half_life)
        known["count"] = np.maximum(known["count"] - shared.word_counts * fade, 0)
        known["period"] = np.maximum(known["period"] - shared.words["period"][: shared.terms], 0)
        clock["documents"] -= shared.numdocs
    # The later workers' documents come after this worker's in the stream.
    fade = 0.5 ** (sum(documents[number + 1 :]) / half_life)
    words["count"] *= fade if kind.first else 1
    words["weight"] *= fade if kind.first or kind.last else 1
    state.settings = shared.settings
    _without_recent(state)
    if len(documents) == 1:  # It is the whole sum.
        state.recount(state.terms)
    return state


def add_terms(first: State, *others: State) -> State:
    """The sum of workers' terms, or of such sums. α is the first's."""
    total = copy.deepcopy(first)
    terms = max(state.terms for state in (first, *others))
    total.grow(terms)
    clock = total.clock[0]
    for other in others:
        words, added = total.words[: other.terms], other.words[: other.terms]
        for name in "count", "weight", "period":
            words[name] += added[name]
        _blend(total.long_run, other.long_run, added["weight"] / np.maximum(words["weight"], 1e-300))
        clock["longest"] = max(clock["longest"], other.clock["longest"][0])
        clock["due_visit"] += other.clock["visits"][0]
        for name in "documents", "counted", "visits":
            clock[name] += other.clock[name][0]
    _without_recent(total).recount(terms)
    return total


def _blend(table: np.ndarray, other: np.ndarray, shares: np.ndarray) -> None:
    """Move each of the table's first rows this share of the way to the other's."""
    steps, size = shares.astype(np.float32)[:, None], max(MERGED_CELLS // table.shape[1], 1)
    for start in range(0, len(steps), size):
        rows = slice(start, min(start + size, len(steps)))
        table[rows] *= 1 - steps[rows]
        table[rows] += steps[rows] * other[rows]


def as_own(shared: State, original: State) -> State:
    """The workers' result with the past of the state that they began from."""
    state = copy.deepcopy(shared)
    state.history, state.reseeds, state.stability = original.history, original.reseeds, original.stability
    state.clock["due_document"] = 0
    return state
