"""Any topic model's topics, as a state that our engine can read."""

from typing import Any

import numpy as np
from gensim.models import LdaModel
from gensim.utils import FakeDict

from ..data.vocabulary import Vocabulary
from ..state import State
from ..state.priors import SMALLEST
from ..state.settings import Settings
from .convert import eta_of, trained
from .reads import LdaReads

SWEEPS = 50  # For inference over a snapshot. As `LdaModel`'s `iterations`, it is an upper bound.
TOKENS_PER_TOPIC = 1e9  # So many that the prior adds nothing to topics that are given as probabilities.


def snapshot(model: Any) -> tuple[State, Vocabulary]:
    """A copy of a model's long-run topics and α, and its dictionary, which stays shared."""
    id2word = getattr(model, "id2word", None)
    if isinstance(model, LdaReads):
        with model.alignment.lock:
            state, id2word = model.state.snapshot(), model.alignment.vocabulary.id2word
        state.forget_stream()
    elif isinstance(model, LdaModel):  # Its counts tell which words it has never seen.
        counts, id2word = trained(model).state.sstats, None if isinstance(id2word, FakeDict) else id2word
        state = State(Settings(len(counts), "dirichlet"), model.alpha, eta_of(model), counts.shape[1])
        state.start_from(counts, int(model.state.numdocs))
    else:
        state = state_of(topics_of(model), alpha_of(model))
        id2word = FakeDict(state.terms) if id2word is None else id2word
    return state, Vocabulary(id2word, state.max_terms)


def topics_of(model: Any) -> np.ndarray:
    """A model's `get_topics()`, checked, with rows that sum to 1."""
    if not hasattr(model, "get_topics"):
        raise TypeError(f"expected a topic model with get_topics(), such as an LdaModel, not {type(model).__name__}")
    topics = np.asarray(model.get_topics(), np.float32)
    if topics.ndim != 2 or not topics.size:
        raise ValueError(f"get_topics() must give topics by words, and its shape is {topics.shape}. Is it trained?")
    totals = topics.sum(axis=1, keepdims=True, dtype=float)
    if not (topics.min() >= 0 and 0 < totals.min() <= totals.max() < np.inf):
        raise ValueError(
            f"this {type(model).__name__}'s topics are not distributions over words: "
            "one is empty, or has a negative or non-finite weight. Use a model such as LDA"
        )
    return topics / totals.astype(np.float32)


def alpha_of(model: Any) -> Any:
    """A model's prior over mixtures, or None, which means 1/K for each topic."""
    return getattr(model, "alpha", None)


def state_of(topics: np.ndarray, alpha: Any) -> State:
    state = State(Settings(len(topics), "dirichlet", 0, 0), alpha, SMALLEST, topics.shape[1])
    state.set_counts(topics * np.float32(TOKENS_PER_TOPIC))
    return state
