"""Runs the search's independent tasks, on any number of threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, Self, TypeVar

import numpy as np

from ...extras import require

Result = TypeVar("Result")


class Crew(ExitStack):
    """Each task gets a generator of its own, so results do not depend on the threads."""

    def __init__(self, random: np.random.Generator, workers: int = 1, progress: bool = False) -> None:
        super().__init__()
        self.random, self.workers, self._progress = random, workers, progress

    def __enter__(self) -> Self:
        self._map: Callable = map
        self._bar = None
        if self._progress:
            self._bar = self.enter_context(require("tqdm.auto", "progress=True").tqdm(desc="searching", unit=" steps"))
        if self.workers > 1:
            pool = ThreadPoolExecutor(self.workers)
            self.callback(pool.shutdown, cancel_futures=True)  # Ctrl-C waits only for the tasks that have begun.
            self._map = pool.map
        return self

    def run(self, task: Callable[[Any, np.random.Generator], Result], items: Iterable[Any]) -> list[Result]:
        items, results = list(items), []
        for result in self._map(task, items, self.random.spawn(len(items))):
            results.append(result)
            self.tick()
        return results

    def tick(self) -> None:
        """Count a step on the progress bar."""
        if self._bar is not None:
            self._bar.update()
