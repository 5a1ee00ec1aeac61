"""`model.state`."""

import copy
from contextlib import nullcontext
from typing import Any, Self

import numpy as np
from gensim.matutils import dirichlet_expectation

from ..data.alignment import Alignment
from ..data.vocabulary import Vocabulary
from ..state import State
from .editable import editable


class StateView:
    """What gensim's tools ask of an `LdaState`: the counts and the prior, as tables of topics by words.

    It follows its model. A copy of it stands alone.
    """

    def __init__(self, alignment: Alignment[State]) -> None:
        self._alignment = alignment

    @classmethod
    def of(cls, state: State) -> Self:
        return cls(Alignment(state, Vocabulary.of_ids(state.num_terms), nullcontext()))

    def snapshot(self) -> State:
        with self._alignment.lock:
            state = self._alignment.current()
            twin = copy.deepcopy(state)
            twin.named_terms = state.named_terms
        return twin

    def __reduce__(self) -> tuple:
        return StateView.of, (self.snapshot(),)

    @property
    def numdocs(self) -> int:
        return self._alignment.state.numdocs

    @property
    def eta(self) -> np.ndarray:
        """The prior over words: a table if topics were seeded, and otherwise the mean over topics."""
        return self._editable(State.eta, State.set_eta)

    @eta.setter
    def eta(self, eta: Any) -> None:
        with self._alignment.lock:
            self._alignment.for_editing().set_eta(eta)

    @property
    def sstats(self) -> np.ndarray:
        """The long-run counts."""
        return self._editable(State.counts, State.set_counts)

    @sstats.setter
    def sstats(self, counts: np.ndarray) -> None:
        with self._alignment.lock:
            self._alignment.for_editing().set_counts(counts)

    def _editable(self, read: Any, assign: Any) -> np.ndarray:
        rows = self._alignment
        return editable(lambda: read(rows.current()), lambda values: assign(rows.for_editing(), values), rows.lock)

    def get_lambda(self) -> np.ndarray:
        """The counts plus the prior."""
        with self._alignment.lock:
            return self._alignment.current().posterior_counts()

    def get_Elogbeta(self) -> np.ndarray:
        return dirichlet_expectation(self.get_lambda())
