"""Draws from one document's exact posterior, by the paper's own sampler."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np

from ..data.alignment import Alignment
from ..data.corpus import Bow
from ..errors import DocumentError
from ..limits import check_whole
from ..links import LINKS, dirichlet
from ..links.metropolis import CHAINS, MixtureSteps, Walk
from ..state import State
from .sampler import sweeps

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


def sample(
    rows: Alignment[State], bow: Bow, key: Hashable, draws: int, warmup: int, thin: int, random_state: Any, dtype: Any
) -> Posterior:
    """The work of :meth:`~gensim_stlda.base.StreamModel.sample_posterior`."""
    draws, warmup, thin = (
        check_whole("draws", draws, 1),
        check_whole("warmup", warmup, 0),
        check_whole("thin", thin, 1),
    )
    is_legacy = isinstance(random_state, np.random.RandomState)
    random = np.random.default_rng(random_state.randint(2**31, size=4) if is_legacy else random_state)
    chunk, num_topics = rows.pack(bow, key), rows.state.num_topics
    _, ids, weights = chunk.arrays()
    words, counts = ids.astype(np.intp), _whole_counts(ids, weights)
    _check_size(counts, num_topics, draws)
    with rows.lock:
        state = rows.for_reading(chunk.numbering)
        long_run, recent = _word_probabilities(state, words)
        (strength, link), odds = _topic_link(state, key, random), _word_odds(state, random)

    posterior = Posterior(
        np.empty((draws, num_topics), dtype),
        np.empty((draws, counts.sum()), np.int16),
        np.empty(draws),
        np.empty(draws),
        np.arange(draws) % CHAINS,
        np.repeat(words, counts),
    )
    kept = islice(sweeps(counts, long_run, recent, link, odds, random), warmup, None, thin)
    for start, (mixtures, assignments) in zip(range(0, draws, CHAINS), kept, strict=False):
        block, size = slice(start, start + CHAINS), min(CHAINS, draws - start)
        posterior.topics[block] = mixtures[:size]
        posterior.assignments[block] = assignments[:size]
        posterior.topic_dependency[block] = strength.values[:size]
        posterior.word_dependency[block] = (odds.values / (1 + odds.values))[:size]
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


def _word_probabilities(state: State, words: np.ndarray) -> list[np.ndarray]:
    """These words' probabilities under the long-run topics and under the recent ones, as words by topics."""
    tables = (state.engine.topics.probabilities(words, word_dependency) for word_dependency in (0, 1))
    return [np.ascontiguousarray(table.T, float).clip(1e-100) for table in tables]


def _topic_link(state: State, key: Hashable, random: np.random.Generator) -> tuple[Walk, MixtureSteps]:
    settings, alpha = state.settings, state.alpha.astype(float)
    if key not in state.keys.slots or not settings.topic_dependency:
        strength = Walk([0], state.grid_priors[0], random)
        return strength, dirichlet.Steps(alpha, np.zeros_like(alpha), strength, random)
    grid = settings.strengths if settings.topic_dependency == "auto" else settings.strengths[-1:]
    strength = Walk(grid, state.grid_priors[0], random)
    previous = state.keys.rows[state.keys.slots[key]].reshape(-1, settings.row_width)[:, : state.num_topics]
    return strength, LINKS[settings.link].Steps(alpha, previous.astype(float), strength, random)


def _word_odds(state: State, random: np.random.Generator) -> Walk:
    settings = state.settings
    grid = settings.word_weights if settings.word_dependency == "auto" else settings.word_weights[-1:]
    return Walk([weight / (1 - weight) for weight in grid], state.grid_priors[1], random)
