"""What gensim's tools ask of an `LdaState`."""

from contextlib import AbstractContextManager, nullcontext
from functools import partial
from weakref import WeakMethod

import numpy as np
from gensim.matutils import dirichlet_expectation

from .._core import kernel
from ..state.learned import SEEDED, Learned
from .editable import editable


class LdaStateView(Learned):
    """The counts and the prior as gensim keeps them: tables of topics by words."""

    # A model that hands its state out sets these.
    lock: AbstractContextManager = nullcontext()
    on_edit: WeakMethod | None = None  # Told when the user assigns the counts.

    def _eta_shares(self) -> np.ndarray:
        """Each topic's part of a word's prior."""
        sizes = self.topic_tokens + kernel.EMPTY_TOPIC_TOKENS
        return sizes / sizes.sum() if self.eta_per_count else np.ones(self.num_topics)

    def lambda_totals(self) -> np.ndarray:
        """The row sums of `get_lambda()`, over the learned words."""
        eta_total = self.clock["eta_total"][0] + self.eta_per_count * self.topic_tokens.sum() + 1e-20
        return self.topic_tokens + eta_total * self._eta_shares() + self.totals[SEEDED, : self.num_topics]

    def prior_of(self, words: np.ndarray) -> np.ndarray:
        """The prior of each of these learned words under each topic."""
        eta = self.words["eta"][words] + self.eta_per_count * self.counts_of(words)
        table = np.outer(eta.astype(np.float32), self._eta_shares().astype(np.float32))
        seeded = words < len(self.seeds)
        table[seeded] += self.seeds[words[seeded], : self.num_topics]
        return table

    @property
    def eta(self) -> np.ndarray:
        """The prior over words: a table if topics were seeded, and otherwise the mean over topics."""
        eta = np.full(self.num_terms, self.new_eta, np.float32)
        eta[: self.terms] = self.words["eta"][: self.terms] + self.eta_per_count * self.word_counts
        if not len(self.seeds):
            return eta * np.float32(self._eta_shares().mean())
        table = np.tile(eta, (self.num_topics, 1))
        table[:, : len(self.seeds)] += self.seeds[:, : self.num_topics].T
        return table

    @property
    def sstats(self) -> np.ndarray:
        """The long-run counts, topics by words. Edits reach the model."""
        with self.lock:
            counts = np.zeros((self.num_terms, self.num_topics), np.float32)
            scales = self.word_counts.astype(np.float32)[:, None]
            np.multiply(self.long_run[: self.terms, : self.num_topics], scales, out=counts[: self.terms])
        return editable(counts.T, partial(setattr, self, "sstats"))

    @sstats.setter
    def sstats(self, counts: np.ndarray) -> None:
        with self.lock:
            self._take_counts(np.maximum(np.asarray(counts, np.float32), 0))
            if self.on_edit and (tell := self.on_edit()):
                tell(self)

    def _take_counts(self, counts: np.ndarray) -> None:
        if counts.shape != (self.num_topics, self.num_terms) or not np.isfinite(counts).all():
            raise ValueError(f"sstats must be finite, with shape ({self.num_topics}, {self.num_terms})")
        terms = self.num_terms
        self._grow(terms)
        occurrences = counts.sum(axis=0, dtype=float)
        self.long_run[:terms, : self.num_topics] = (counts / np.maximum(occurrences, 1e-30).astype(np.float32)).T
        self.words["count"][:terms] = occurrences * self.clock["count_unit"][0]
        self.words["weight"][:terms] = occurrences * self.clock["weight_unit"][0]
        # Topics that are given are not young, whatever the clock says.
        for name in "visits", "counted":
            self.clock[name] = max(self.clock[name][0], kernel.SETTLED_DOCUMENTS_PER_TOPIC * self.num_topics)
        self.forget_recent()
        self.recount(terms)

    def get_lambda(self) -> np.ndarray:
        """The counts plus the prior, topics by words."""
        with self.lock:
            chances = self.engine.topics.chances(np.arange(self.num_terms))
            chances *= self.lambda_totals().astype(np.float32)[:, None]
        return chances

    def get_Elogbeta(self) -> np.ndarray:
        return dirichlet_expectation(self.get_lambda())
