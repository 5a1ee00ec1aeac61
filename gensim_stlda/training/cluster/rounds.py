"""Training in rounds: workers learn apart from the same long-run topics, and what they have learned is summed."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...state import State, sums
from ...state.passes import END_DOCUMENTS, Pass
from ..learning import learn
from ..opening import Opened, Opening
from .shards import Blocks, chunks_of

# A worker is never younger than this, or its topics would wander from the other workers'.
WORKER_DOCUMENTS_PER_TOPIC = 40
WORKER_ENTRIES_PER_TOPIC = 1000
MIN_WORKER_DOCUMENTS = 500
WARM_START_PASSES = 4  # Over a new model's first documents, which largely decide the themes that it finds.
MIN_ROUNDS, MAX_ORDERED_ROUNDS = 4, 32  # In a pass, once rounds have stopped doubling.


@dataclass
class Share:
    """One worker's place in a round."""

    number: int
    documents: list[int]  # Of every share.
    kind: Pass


@dataclass
class Round:
    """Each worker's block numbers, and its place."""

    blocks: list[np.ndarray]
    shares: list[Share]

    def __len__(self) -> int:
        return sum(self.shares[0].documents)


def end_of_stream(sizes: np.ndarray, remembered_keys: int) -> int:
    """The first block of the last, ordinary pass. It is longer for keys, but stays a small part of the work."""
    wanted = max(END_DOCUMENTS, min(2 * remembered_keys, sizes[:, 0].sum() // 20))
    return max(len(sizes) - 1 - int(np.searchsorted(np.cumsum(sizes[::-1, 0]), wanted)), 0)


def plan_rounds(
    sizes: np.ndarray, homes: np.ndarray, end: int, passes: int, max_workers: int, state: State
) -> Iterator[list[Round]]:
    """Each pass's rounds, for blocks of these sizes. The last pass leaves out the blocks from `end` on.

    A block goes to its home worker, which has it already, as far as equal work allows.
    """
    random = np.random.default_rng([state.settings.seed, state.numdocs])
    mean_size = max(sizes[:, 1].sum() / sizes[:, 0].sum(), 1)
    per_topic = max(WORKER_DOCUMENTS_PER_TOPIC, int(WORKER_ENTRIES_PER_TOPIC / mean_size))
    worker_age = max(MIN_WORKER_DOCUMENTS, per_topic * state.num_topics)
    age = state.counted_documents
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
            workers = min(max(age // worker_age, 1), max_workers)
            wanted = max(min(age, longest), workers * worker_age / 2, worker_age - age)
            documents = np.cumsum(sizes[blocks, 0])
            taken, blocks = np.split(blocks, [np.searchsorted(documents, wanted) + 1])
            divided = _divide(taken, sizes[taken].sum(axis=1), homes[taken] if shuffled else None, workers)
            counts = [int(sizes[own, 0].sum()) for own in divided]
            repeats = WARM_START_PASSES if not age and shuffled else 1
            for repeat in range(repeats):
                kind = Pass(first and repeat == 0, last and repeat == repeats - 1, in_order=False)
                rounds.append(Round(divided, [Share(i, counts, kind) for i in range(len(divided))]))
            age += sum(counts) * first
        yield rounds


def _divide(blocks: np.ndarray, work: np.ndarray, homes: np.ndarray | None, workers: int) -> list[np.ndarray]:
    """Equal shares of the work. A worker keeps what it can of its own blocks, and the rest are divided in order."""
    share, owners = work.sum() / workers, np.full(len(blocks), -1)
    for worker, own in enumerate(_groups(homes, workers) if homes is not None else ()):
        owners[own[np.cumsum(work[own]) <= share]] = worker
    room = share - np.bincount(owners + 1, work, workers + 1)[1:]
    spare = np.flatnonzero(owners < 0)
    owners[spare] = np.searchsorted(np.cumsum(room)[:-1], np.cumsum(work[spare]) - work[spare] / 2)
    return [blocks[own] for own in _groups(owners, workers) if len(own)]


def _groups(labels: np.ndarray, count: int) -> list[np.ndarray]:
    """The places of each of the labels from 0 to below `count`."""
    order = labels.argsort(kind="stable")
    return np.split(order, np.searchsorted(labels[order], np.arange(1, count + 1)))[:-1]


def open_blocks(opening: Opening, blank: State, documents: int, order: np.ndarray, *parts: Blocks) -> Opened:
    return opening(copy.deepcopy(blank), chunks_of(parts, order, blank.num_topics), documents, recounts=True)


def learn_share(shared: State, share: Share, order: np.ndarray, *parts: Blocks) -> State:
    """A worker's term in the round's sum."""
    state = sums.part_of(shared, share.number, len(share.documents))
    for chunk in chunks_of(parts, order, state.num_topics):
        if shared.settings.half_life is None:
            chunk.shuffle(state.settings.seed)
        learn(state, chunk, share.kind)
    return sums.as_term(state, shared, share.number, share.documents, share.kind)


def learn_end(state: State, first: bool, order: np.ndarray, *parts: Blocks) -> State:
    """An ordinary pass, which sets the recent topics and the keys."""
    state = copy.deepcopy(state)
    for chunk in chunks_of(parts, order, state.num_topics):
        learn(state, chunk, Pass(first, True, True))
    return state
