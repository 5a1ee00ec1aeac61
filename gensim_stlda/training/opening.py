"""What comes before a new model's passes: the choice of the number of topics, and the search for them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from .. import tuning
from .._core.io.chunk import Chunk
from ..limits import MAX_TABLE_CELLS
from ..state import State
from ..state.start import Hold, Start, install
from .search import Agreements, Crew, Sample, search

Passes = int | Literal["auto"]


class Priors(NamedTuple):
    """`alpha` and `eta` as they were given, for a model whose number of topics is still to be chosen."""

    alpha: str | float | None
    eta: str | float | None


class Opened(NamedTuple):
    """A state that is ready for `passes` over the corpus."""

    state: State
    passes: int
    counted: bool = False  # The words' counts are in the state already, so no pass is a first one.
    hold: Hold | None = None  # To be ended after the last pass, before any callback can save the model.


@dataclass(slots=True)
class Opening:
    passes: Passes
    open_priors: Priors | None = None
    workers: int = 1
    progress: bool = False

    def is_needed(self, state: State) -> bool:
        return (self.passes == "auto" or self.open_priors is not None) and not state.has_learned

    def skipped(self, state: State) -> Opened:
        return Opened(state, 1 if self.passes == "auto" else self.passes)

    def __call__(self, blank: State, shuffled: Iterable[Chunk], documents: int, recounts: bool = False) -> Opened:
        """Work on `blank`, for a corpus of this many documents. With `recounts`, a first pass follows in any case."""
        with Crew(np.random.default_rng(blank.settings.seed), self.workers, self.progress) as crew:
            sample = Sample.draw(shuffled, documents, crew.random)
            if self.open_priors is not None and len(sample):
                most = min(tuning.CHOICE_MAX_TOPICS, MAX_TABLE_CELLS // max(blank.terms, sample.words[-1] + 1))
                steering = blank.steering  # Its themes need a topic each, and the other documents at least one.
                size = Agreements(sample, most, crew).best(fewest=max(len(steering.seeded_topics) + 1, 2))
                # A theme whose seed words have not occurred keeps a topic empty, beside those that this corpus needs.
                present = {seed.topic for seed in steering.seeds if seed.id in sample.words}
                size = max(size, min(size + len(steering.seeded_topics) - len(present), most))
                blank = State(replace(blank.settings, num_topics=size), *self.open_priors, blank.terms or None)
                blank.steer(steering)
            if self.passes != "auto" or len(sample) < 2:
                return self.skipped(blank)
            start = search(blank, sample, crew)
        if start is None:
            return Opened(blank, tuning.SMALL_CORPUS_PASSES)
        half_life = blank.settings.half_life
        counted = sample.is_whole and not (recounts or half_life)
        install(blank, start, None if counted else documents)
        # Topics that are meant to forget the start of this corpus must be free to move.
        hold = None if half_life and half_life < documents else _hold(start, sample.is_whole)
        if hold is not None:
            hold.begin(blank)
        return Opened(blank, 1 if counted else 2, counted, hold)


def _hold(start: Start, is_whole: bool) -> Hold | None:
    """The words that the passes cannot improve. Passes learn mixtures, so they would blur topics that are clusters."""
    if start.mixes and not is_whole:
        return None
    rows = np.flatnonzero(start.counts.sum(axis=1) > (0 if is_whole else tuning.WELL_SEEN))
    return Hold(start.words[rows], start.responsibilities(rows))
