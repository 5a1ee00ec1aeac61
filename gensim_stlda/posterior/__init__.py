"""Draws from one document's exact posterior, by the paper's own sampler."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np

from .._core import kernel
from ..compat.reads import LdaReads
from ..data.corpus import Bow
from ..errors import DocumentError
from ..state import State
from ..state.settings import check_whole
from .links import STEPS, DirichletSteps
from .sampler import CHAINS, MixtureSteps, Walk, sweeps

MAX_KEPT = 2**29  # Draws times (tokens + topics).
MAX_SWEPT = 2**22  # Word types times topics.


@dataclass(eq=False)
class Posterior:
    """Draws from :meth:`~gensim_stlda.base.StreamModel.sample_posterior`. Each array has one row for each draw."""

    topics: np.ndarray
    """The mixture: draws by topics."""
    assignments: np.ndarray
    """Each token's topic: draws by tokens."""
    topic_dependency: np.ndarray
    """λ. It is exactly 0 in the draws in which the document does not depend on the previous one."""
    word_dependency: np.ndarray
    """The weight of recent word use, μ / (μ + Vβ)."""
    chain: np.ndarray
    """Which of the independent chains made the draw. If their means disagree, raise `warmup` and `thin`."""
    word_ids: np.ndarray
    """The word of each column of `assignments`, in rising order."""

    def __len__(self) -> int:
        return len(self.topics)

    def interval(
        self, level: float = 0.9, of: Literal["topics", "topic_dependency", "word_dependency"] = "topics"
    ) -> np.ndarray:
        """The low and the high end of the central credible interval, for each topic's share or for a dependency."""
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.9, not {level!r}")
        if of not in ("topics", "topic_dependency", "word_dependency"):
            raise ValueError(f"of must be 'topics', 'topic_dependency' or 'word_dependency', not {of!r}")
        return np.quantile(getattr(self, of), [(1 - level) / 2, (1 + level) / 2], axis=0)


class PosteriorSampling(LdaReads):
    """Adds `sample_posterior` to a model."""

    def sample_posterior(
        self,
        bow: Bow,
        key: Hashable = None,
        draws: int = 1000,
        *,
        warmup: int = 150,
        thin: int = 3,
        random_state: Any = None,
    ) -> Posterior:
        """Draw the mixture, assignments and dependencies of a document, as the next with this key.

        It runs the paper's Gibbs and Metropolis-Hastings steps, with continuous λ and μ, and takes the topics as
        known. The model does not change. :doc:`/models` gives the priors and the limits.

        :param bow: A bag of words with whole counts.
        :param draws: How many to return, from 16 chains in turn.
        :param warmup: The sweeps that each chain discards first.
        :param thin: The sweeps from one of a chain's draws to its next.
        :param random_state: A seed, a `Generator` or a `RandomState`. None gives new draws each time.

        >>> from gensim.test.utils import common_corpus, common_dictionary
        >>> from gensim_stlda import StreamingLdaModel
        >>> model = StreamingLdaModel(common_corpus, num_topics=2, id2word=common_dictionary)
        >>> posterior = model.sample_posterior(common_corpus[0], draws=200, random_state=0)
        >>> posterior.topics.shape, posterior.assignments.shape
        ((200, 2), (200, 3))
        >>> low, high = posterior.interval(0.9)
        """
        draws, warmup, thin = (
            check_whole("draws", draws, 1),
            check_whole("warmup", warmup, 0),
            check_whole("thin", thin, 1),
        )
        is_legacy = isinstance(random_state, np.random.RandomState)
        random = np.random.default_rng(random_state.randint(2**31, size=4) if is_legacy else random_state)
        chunk = self._pack(bow, key)
        _, ids, weights = chunk.arrays()
        words, counts = ids.astype(np.intp), _whole_counts(ids, weights)
        _check_size(counts, self.num_topics, draws)
        with self._lock:
            state = self._state_to_read(chunk.numbering)
            long_run, recent = _word_chances(state, words)
            (strength, link), odds = _topic_link(state, key, random), _word_odds(state, random)

        posterior = Posterior(
            np.empty((draws, self.num_topics), self.dtype),
            np.empty((draws, counts.sum()), np.int16),
            np.empty(draws),
            np.empty(draws),
            np.arange(draws) % CHAINS,
            np.repeat(words, counts),
        )
        kept = islice(sweeps(counts, long_run, recent, link, odds, random), warmup, None, thin)
        for start, (mixtures, assignments) in zip(range(0, draws, CHAINS), kept, strict=False):
            rows, size = slice(start, start + CHAINS), min(CHAINS, draws - start)
            posterior.topics[rows] = mixtures[:size]
            posterior.assignments[rows] = assignments[:size]
            posterior.topic_dependency[rows] = strength.values[:size]
            posterior.word_dependency[rows] = (odds.values / (1 + odds.values))[:size]
        return posterior


def _whole_counts(ids: np.ndarray, weights: np.ndarray) -> np.ndarray:
    for i in np.flatnonzero(weights % 1)[:1]:
        raise DocumentError(
            f"sample_posterior assigns whole tokens, and word {ids[i]} has a count of {weights[i]:g}. "
            "Pass the document's raw counts, or round them"
        )
    return weights.astype(np.int64)


def _check_size(counts: np.ndarray, num_topics: int, draws: int) -> None:
    if len(counts) * num_topics > MAX_SWEPT:
        raise DocumentError(
            f"with {num_topics:,} topics sample_posterior takes at most {MAX_SWEPT // num_topics:,} different words, "
            f"and this document has {len(counts):,}. Split it, or use predict_topics"
        )
    most = MAX_KEPT // (int(counts.sum()) + num_topics)
    if max(draws, CHAINS) > most:
        advice = f"Ask for at most {most:,}" if most >= CHAINS else "Split the document"
        raise ValueError(f"{draws:,} draws of {counts.sum():,} tokens and {num_topics:,} topics are too many. {advice}")


def _word_chances(state: State, words: np.ndarray) -> list[np.ndarray]:
    """These words' chances under the long-run topics and under the recent ones, as words by topics."""
    alpha = state.settings.padded(state.alpha)
    all_recent = kernel.Engine(state, kernel.DirichletLink((0,), alpha, state.num_topics), (0, 1), alpha)
    tables = (all_recent.topics.chances(words, current) for current in (False, True))
    return [np.ascontiguousarray(table.T, float).clip(1e-100) for table in tables]


def _topic_link(state: State, key: Hashable, random: np.random.Generator) -> tuple[Walk, MixtureSteps]:
    settings, alpha = state.settings, state.alpha.astype(float)
    if key not in state.keys.slots or not settings.topic_dependency:
        strength = Walk([0], state.grid_priors[0], random)
        return strength, DirichletSteps(alpha, np.zeros_like(alpha), strength, random)
    grid = settings.strengths if settings.topic_dependency == "auto" else settings.strengths[-1:]
    strength = Walk(grid, state.grid_priors[0], random)
    previous = state.keys.rows[state.keys.slots[key]].reshape(-1, settings.row_width)[:, : state.num_topics]
    return strength, STEPS[settings.link](alpha, previous.astype(float), strength, random)


def _word_odds(state: State, random: np.random.Generator) -> Walk:
    settings = state.settings
    grid = settings.word_weights if settings.word_dependency == "auto" else settings.word_weights[-1:]
    return Walk([weight / (1 - weight) for weight in grid], state.grid_priors[1], random)
