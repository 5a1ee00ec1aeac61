"""Training in rounds: lanes learn apart from the same long-run topics, and what they have learned is summed.

A word's shares of the topics are a weighted mean. Each of n lanes starts with an nth of the weights and of the age, so
it learns as quickly as a model of its own would, and the lanes' weights add up to the whole again.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...state import State
from ...state.history import History
from ...state.passes import Pass
from .shards import Blocks, chunks_of

# A lane is never younger than this, or its topics would wander from the other lanes'.
LANE_DOCUMENTS_PER_TOPIC = 40
LANE_ENTRIES_PER_TOPIC = 1000
MIN_LANE_DOCUMENTS = 500
WARM_START_PASSES = 4  # Over a new model's first documents, which largely decide the themes that it finds.
MIN_ROUNDS, MAX_ORDERED_ROUNDS = 4, 32  # In a pass, once rounds have stopped doubling.
END_DOCUMENTS = 2048  # The recent topics reach no further back.
MERGED_CELLS = 2**14  # Dask's workers get any larger temporary array from the system, page by page.
SEED_STEP = 0xA24BAED4963EE407  # Odd, and unrelated to the steps between the engine's own draws.


@dataclass
class Lane:
    """One lane's place in its round."""

    number: int
    documents: list[int]  # Of every lane.
    kind: Pass


@dataclass
class Round:
    """Each lane's block numbers, and its place."""

    blocks: list[np.ndarray]
    lanes: list[Lane]

    def __len__(self) -> int:
        return sum(self.lanes[0].documents)


def end_of_stream(sizes: np.ndarray, remembered_keys: int) -> int:
    """The first block of the last, ordinary pass. It is longer for keys, but stays a small part of the work."""
    wanted = max(END_DOCUMENTS, min(2 * remembered_keys, sizes[:, 0].sum() // 20))
    return max(len(sizes) - 1 - int(np.searchsorted(np.cumsum(sizes[::-1, 0]), wanted)), 0)


def plan_rounds(
    sizes: np.ndarray, homes: np.ndarray, end: int, passes: int, max_lanes: int, state: State
) -> Iterator[list[Round]]:
    """Each pass's rounds, for blocks of these sizes. The last pass leaves out the blocks from `end` on.

    A block goes to its home lane, whose worker has it already, as far as equal work allows.
    """
    random = np.random.default_rng([state.settings.seed, state.numdocs])
    mean_size = max(sizes[:, 1].sum() / sizes[:, 0].sum(), 1)
    per_topic = max(LANE_DOCUMENTS_PER_TOPIC, int(LANE_ENTRIES_PER_TOPIC / mean_size))
    lane_age = max(MIN_LANE_DOCUMENTS, per_topic * state.num_topics)
    age = int(state.clock["counted"][0])
    for number in range(passes):
        first, last = number == 0, number == passes - 1
        blocks = np.arange(end if last else len(sizes))
        total, rounds = sizes[blocks, 0].sum(), []
        longest = total / MIN_ROUNDS
        # A round that is all one era would draw every topic towards it, so only forgetting keeps the order.
        shuffled = state.settings.half_life is None or not (first or last)
        if shuffled:
            random.shuffle(blocks)
        else:
            longest = np.clip((state.settings.half_life or 0) / 8, total / MAX_ORDERED_ROUNDS, longest)
        while len(blocks):
            lanes = min(max(age // lane_age, 1), max_lanes)
            wanted = max(min(age, longest), lanes * lane_age / 2, lane_age - age)
            documents = np.cumsum(sizes[blocks, 0])
            taken, blocks = np.split(blocks, [np.searchsorted(documents, wanted) + 1])
            dealt = _deal(taken, sizes[taken].sum(axis=1), homes[taken] if shuffled else None, lanes)
            shares = [int(sizes[lane, 0].sum()) for lane in dealt]
            repeats = WARM_START_PASSES if not age and shuffled else 1
            for repeat in range(repeats):
                kind = Pass(first and repeat == 0, last and repeat == repeats - 1, in_order=False)
                rounds.append(Round(dealt, [Lane(i, shares, kind) for i in range(len(dealt))]))
            age += sum(shares) * first
        yield rounds


def _deal(blocks: np.ndarray, work: np.ndarray, homes: np.ndarray | None, lanes: int) -> list[np.ndarray]:
    """Equal shares of the work. A lane keeps what it can of its own blocks, and the rest are dealt in order."""
    share, owners = work.sum() / lanes, np.full(len(blocks), -1)
    for lane, own in enumerate(_groups(homes, lanes) if homes is not None else ()):
        owners[own[np.cumsum(work[own]) <= share]] = lane
    room = share - np.bincount(owners + 1, work, lanes + 1)[1:]
    spare = np.flatnonzero(owners < 0)
    owners[spare] = np.searchsorted(np.cumsum(room)[:-1], np.cumsum(work[spare]) - work[spare] / 2)
    return [blocks[own] for own in _groups(owners, lanes) if len(own)]


def _groups(labels: np.ndarray, count: int) -> list[np.ndarray]:
    """The places of each of the labels from 0 to below `count`."""
    order = labels.argsort(kind="stable")
    return np.split(order, np.searchsorted(labels[order], np.arange(1, count + 1)))[:-1]


def long_run_of(state: State) -> State:
    """What the lanes share. They keep one open period of history."""
    shared = copy.deepcopy(state)
    shared.history, shared.reseeds = History(span=2**60), []
    shared.clock["due_document"] = shared.words["stamp"] = 0
    return _without_recent(shared)


def _without_recent(state: State) -> State:
    state.forget_recent()
    state.active[:] = 0  # No recent row is left to send.
    return state


def learn_lane(shared: State, lane: Lane, order: np.ndarray, *parts: Blocks) -> State:
    """A lane's term in the round's sum. Only the first lane's term holds the counts that all of them began with."""
    state = _part_of(shared, lane)
    counted = state.clock["counted"][0]
    for chunk in chunks_of(parts, order, state.num_topics):
        if shared.settings.half_life is None:
            chunk.shuffle(state.settings.seed)
        state.learn(chunk, lane.kind)

    words, clock, half_life = state.words, state.clock[0], shared.settings.half_life or np.inf
    words["count"] /= clock["count_unit"]
    words["weight"] /= clock["weight_unit"]
    clock["count_unit"] = clock["weight_unit"] = 1
    if lane.number:
        known, fade = words[: shared.terms], 0.5 ** ((clock["counted"] - counted) / half_life)
        known["count"] = np.maximum(known["count"] - shared.word_counts * fade, 0)
        known["period"] = np.maximum(known["period"] - shared.words["period"][: shared.terms], 0)
        clock["documents"] -= shared.numdocs
    # The later lanes' documents come after this lane's in the stream.
    fade = 0.5 ** (sum(lane.documents[lane.number + 1 :]) / half_life)
    words["count"] *= fade if lane.kind.first else 1
    words["weight"] *= fade if lane.kind.first or lane.kind.last else 1
    state.settings = shared.settings
    _without_recent(state)
    if len(lane.documents) == 1:  # It is the whole sum.
        state.recount(state.terms)
    return state


def _part_of(shared: State, lane: Lane) -> State:
    """The shared topics with one lane's part of their weight and age, and with its own random draws."""
    state, lanes = copy.deepcopy(shared), len(lane.documents)
    state.settings = replace(shared.settings, seed=(shared.settings.seed + lane.number * SEED_STEP) % 2**64)
    clock = state.clock[0]
    until_due = max(clock["due_visit"] - clock["visits"], 0)
    for name in "visits", "counted":
        clock[name] = (clock[name] + lane.number) // lanes
    clock["due_visit"] = clock["visits"] + until_due
    state.words["weight"] /= lanes
    return state


def add_lanes(first: State, *others: State) -> State:
    """The sum of lanes' terms, or of such sums. α is the first's."""
    total = copy.deepcopy(first)
    terms = max(state.terms for state in (first, *others))
    total._grow(terms)
    clock = total.clock[0]
    for other in others:
        words, added = total.words[: other.terms], other.words[: other.terms]
        for name in "count", "weight", "period":
            words[name] += added[name]
        _blend(total.long_run, other.long_run, added["weight"] / np.maximum(words["weight"], 1e-300))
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
    """The lanes' result with the past of the state that they began from."""
    state = copy.deepcopy(shared)
    state.history, state.reseeds = original.history, original.reseeds
    state.clock["due_document"] = 0
    return state


def learn_end(state: State, first: bool, order: np.ndarray, *parts: Blocks) -> State:
    """An ordinary pass, which sets the recent topics and the keys."""
    state = copy.deepcopy(state)
    for chunk in chunks_of(parts, order, state.num_topics):
        state.learn(chunk, Pass(first, True, True))
    return state
