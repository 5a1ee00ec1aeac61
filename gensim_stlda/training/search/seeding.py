"""The documents from which the search grows the topics that the user has seeded, by seed words or an `eta` table."""

import numpy as np

from ... import tuning
from ...state import State
from .sample import Sample


class Seeded:
    """A sample's seeds. `anchors` has the seeded topic of each document that is richest in them, or else -1."""

    def __init__(self, blank: State, sample: Sample) -> None:
        """`blank` has the sample's words as its rows."""
        self._topics, self._lengths = np.flatnonzero(blank.is_steered), sample.counts.sum(axis=1)
        table, pairs = blank.seeds[:, self._topics], blank.steering.pairs(blank.num_topics)
        seeds, pairs = np.zeros((len(sample.words), len(self._topics)), np.float32), pairs[pairs[:, 0] >= 0]
        seeds[: len(table)] = table / table.max(axis=0, initial=1e-30)
        seeds[pairs[:, 0], self._topics.searchsorted(pairs[:, 1])] = 1
        self._tokens = sample.counts @ seeds
        self._least_shares = np.minimum(tuning.SEED_SHARE * seeds.sum(axis=0), tuning.SEED_MAX_SHARE)
        self.anchors, most = np.full(len(sample), -1), self._tokens.max(axis=1, initial=0)
        for topic, tokens in zip(self._topics, self._tokens.T, strict=True):
            density = np.where(tokens == most, tokens, 0) / np.sqrt(self._lengths)
            if density.any():
                self.anchors[density >= np.median(density[density > 0])] = topic

    def starts(self, labels: np.ndarray) -> np.ndarray:
        """The anchors, and with them the rest of the cluster that has most of a topic's, if its seeds stand out there.

        Otherwise that cluster would be a rival, and keep the theme's documents that have no seed.
        """
        starts = self.anchors.copy()
        for topic, tokens, least in zip(self._topics, self._tokens.T, self._least_shares, strict=True):
            members = labels == np.bincount(labels[self.anchors == topic] + 1, minlength=1).argmax() - 1
            if (
                topic in self.anchors
                and tokens[members].sum() >= tuning.SEED_CLAIM * least * self._lengths[members].sum()
            ):
                starts[members & (starts < 0)] = topic
        return starts
