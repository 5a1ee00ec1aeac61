"""Training on Dask. The client plans the rounds from the shards' sizes, and never holds their documents."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from itertools import cycle
from operator import attrgetter
from typing import Any
from weakref import WeakSet

import numpy as np

from ... import tuning
from ...data.alignment import Alignment
from ...data.corpus import say_what_was_learned
from ...data.progress import with_progress
from ...state import State
from ...state.sums import add_terms, as_own, long_run_of
from ..callbacks import PassReporter
from ..opening import Opened, Opening
from .rounds import Round, end_of_stream, learn_end, learn_share, open_blocks, plan_rounds
from .shards import Blocks, is_sharded, keys_by_shard, pack_shard, shards_of

__all__ = ["is_sharded", "train"]

FAN_IN = 4  # Terms summed by one task.


def train(
    rows: Alignment[State],
    corpus: Any,
    keys: Any,
    client: Any,
    opening: Opening,
    after_opening: Callable[[Opened], None],
    after_pass: PassReporter,
) -> None:
    """Teach a state a sharded corpus. After an error or Ctrl-C it is as it was."""
    shards = shards_of(corpus)
    shard_keys = keys_by_shard(keys, shards)
    job = _Job(_find_client(client))
    with rows.lock:
        vocabulary = rows.vocabulary
        numbering = vocabulary.numbering()
        original = rows.for_learning(numbering)
        original.find_seed_words(numbering)
        try:
            job.read(shards, shard_keys, original.num_topics, None if vocabulary.id2word is None else vocabulary.size())
            if not job.sizes[:, 1].any():
                return
            job.begin(original)
            opened = (
                job.open(opening, original.settings.seed) if opening.is_needed(original) else opening.skipped(original)
            )
            passes, state = opened.passes, opened.state
            end = end_of_stream(job.sizes, 0 if keys is None else state.keys.max_keys)
            for number, rounds in enumerate(plan_rounds(job.sizes, job.homes, end, passes, job.max_workers, state)):
                title = f"pass {number + 1} of {passes}"
                for step in with_progress(rounds, opening.progress, sum(map(len, rounds)), title):
                    job.run_round(step)
                if number == passes - 1:
                    rows.hold(job.finish(end, passes == 1), numbering)
                    if opened.hold is not None:
                        opened.hold.end(rows.state)
                elif after_pass.reads_model:
                    rows.hold(job.state_so_far().result(), numbering)
                after_pass(number, int(job.sizes[:, 0].sum()))
            if state is not original:
                after_opening(opened)
        except BaseException as error:
            rows.hold(original, numbering)
            say_what_was_learned(error, 0)
            raise
        finally:
            job.close()


def _find_client(given: Any) -> Any:
    try:
        from distributed import Client, get_client
    except ImportError as error:
        raise ImportError("distributed training needs Dask: pip install 'gensim_stlda[dask]'") from error
    if given is None:
        try:
            return get_client()
        except ValueError:
            raise ValueError(
                "distributed=True needs a Dask client. Start one with dask.distributed.Client(), or pass it as "
                "distributed=client"
            ) from None
    if not isinstance(given, Client):
        raise TypeError(f"distributed takes True or a dask.distributed.Client, not {given!r}")
    return given


def _preferring(worker: str | None) -> dict[str, Any]:
    return {"workers": worker, "allow_other_workers": True} if worker else {}


class _Job:
    """One corpus's tasks. Each is a pure function of the tasks before it, so Dask can redo any that a worker loses."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.futures: WeakSet = WeakSet()
        self.shards: list = []
        self.original: Any = None
        self.shared: Any = None

    def close(self) -> None:
        """Free the workers now, though a traceback may keep this job."""
        for future in [*self.shards, *self.futures]:
            future.release()

    def read(self, shards: list, keys: list, num_topics: int, num_terms: int | None) -> None:
        """Have the workers read, check and keep the shards, taking turns."""
        from dask import delayed

        self.client.wait_for_workers(1)
        threads = self._threads()
        self.max_workers = len(threads)
        packing = [
            delayed(pack_shard, pure=False)(
                *(delayed(part, pure=False, traverse=False) for part in parts), number, num_topics, num_terms
            )
            for number, parts in enumerate(zip(shards, keys, strict=True))
        ]
        by_thread = [
            self.client.compute(packing[i :: len(threads)], **_preferring(worker))
            for i, worker in enumerate(threads[: len(packing)])
        ]
        self.shards = [by_thread[i % len(threads)][i // len(threads)] for i in range(len(packing))]
        sizes = self.client.gather([self._submit(attrgetter("sizes"), shard) for shard in self.shards])
        self.first_blocks = np.cumsum([0, *map(len, sizes)])
        self.homes = np.repeat(np.arange(len(sizes)) % self.max_workers, np.diff(self.first_blocks))
        self.sizes = np.concatenate([np.empty((0, 2), np.int64), *sizes])

    def begin(self, state: State) -> None:
        import dask

        # Dask advises scattering anything large, but what is scattered dies with its worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
            self.original = self._submit(copy, state)

    def open(self, opening: Opening, seed: int) -> Opened:
        """Have one worker search, on blocks from all over the corpus."""
        blocks = np.random.default_rng(seed).permutation(len(self.sizes))
        blocks = blocks[: np.cumsum(self.sizes[blocks, 1]).searchsorted(tuning.SAMPLE_ENTRIES) + 1]
        quiet, documents = replace(opening, progress=False), int(self.sizes[:, 0].sum())
        opened = self._submit(open_blocks, quiet, self.original, documents, *self._gather(blocks))
        self.original = self._submit(attrgetter("state"), opened)
        return opened.result()

    def run_round(self, step: Round) -> None:
        """Queue a round, and wait for the one before it, so that workers never wait for the client."""
        before = self.shared or self._submit(long_run_of, self.original)
        terms = [
            self._submit(learn_share, before, share, *self._gather(blocks), **_preferring(worker))
            for share, blocks, worker in zip(step.shares, step.blocks, cycle(self._threads()))
        ]
        while len(terms) > 1:
            terms = [self._submit(add_terms, *terms[i : i + FAN_IN]) for i in range(0, len(terms), FAN_IN)]
        self.shared = terms[0]
        if (error := before.exception()) is not None:
            raise error

    def state_so_far(self) -> Any:
        return self.original if self.shared is None else self._submit(as_own, self.shared, self.original)

    def finish(self, end: int, first: bool) -> State:
        blocks = np.arange(end, len(self.sizes))
        return self._submit(learn_end, self.state_so_far(), first, *self._gather(blocks)).result()

    def _gather(self, blocks: np.ndarray) -> list:
        """The order of these blocks, then tasks that cut them from their shards, so that no shard travels whole."""
        rising = np.sort(blocks)
        cuts = np.searchsorted(rising, self.first_blocks)
        parts = [
            self._submit(Blocks.take, self.shards[i], rising[cuts[i] : cuts[i + 1]] - self.first_blocks[i])
            for i in np.flatnonzero(np.diff(cuts))
        ]
        return [np.searchsorted(rising, blocks), *parts]

    def _threads(self) -> list[str | None]:
        """Each thread's worker. While all are being replaced, any will do."""
        return [worker for worker, count in sorted(self.client.nthreads().items()) for _ in range(count)] or [None]

    def _submit(self, function: Callable, *args: Any, **options: Any) -> Any:
        future = self.client.submit(function, *args, pure=False, **options)
        self.futures.add(future)
        return future
