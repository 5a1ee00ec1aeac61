"""Perplexity by document completion: half of a document's tokens are shown, and the other half are scored."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from gensim.matutils import Sparse2Corpus
from gensim.utils import FakeDict
from scipy import sparse

from .. import tuning
from .._core.algorithms.fold_in import fold_in
from .._core.io.chunk import Chunk
from .._core.io.keys import Keys
from ..analysis.responsibilities import word_probabilities
from ..base import StreamModel
from ..compat.snapshot import alpha_of, topics_of
from ..data.corpus import Corpus, KeyList, as_corpus, count_documents, read_chunks
from ..data.progress import with_progress
from ..data.vocabulary import Vocabulary
from ..limits import MAX_TOPIC_DEPENDENCY, check_whole
from ..recorder import blank_outputs
from ..state import priors
from ..tmlda import TmLdaModel
from ..training.learning import learn as learn_chunk


@dataclass(eq=False)
class StreamPerplexity:
    """What :func:`stream_perplexity` measured. Each array has one value for each document."""

    perplexity: float
    """Over the whole stream."""
    curve: np.ndarray
    """The perplexity of the documents so far. It is NaN until a token has been scored."""
    log_likelihood: np.ndarray
    """Of the document's hidden tokens, in nats."""
    tokens: np.ndarray
    """How many of its tokens were hidden."""


def perplexity(
    model: Any, corpus: Corpus, *, alpha: Any = None, random_state: int = 0, progress: bool = False
) -> float:
    """The perplexity of held-out documents under any model with `get_topics()`. Lower is better.

    Each document stands alone, and every model's mixtures are inferred by the same code, over all its topics and
    to convergence.

    :param alpha: The prior over mixtures. By default it is the model's, or 1/K if it has none.
    :param random_state: Seeds the coin that hides tokens. Keep it the same across the models that you compare.

    >>> from gensim.models import LdaModel
    >>> from gensim.test.utils import common_corpus, common_dictionary
    >>> lda = LdaModel(common_corpus, num_topics=2, id2word=common_dictionary, random_state=0)
    >>> perplexity(lda, common_corpus) > 1
    True
    """
    scorer, total, tokens = _TopicScorer(model, alpha, learn=False), 0.0, 0.0
    for log_likelihoods, counts in _scores(scorer, corpus, None, 2000, random_state, progress):
        total, tokens = total + log_likelihoods.sum(), tokens + counts.sum()
    _check_scored(tokens)
    return float(np.exp(-total / tokens))


def stream_perplexity(
    model: Any,
    corpus: Corpus,
    keys: KeyList = None,
    *,
    learn: bool = True,
    batch_size: int = 100,
    random_state: int = 0,
    progress: bool = False,
) -> StreamPerplexity:
    """Score each document in order, and then learn it. A copy learns, so `model` stays as it was.

    It hides the tokens that :func:`perplexity` hides, so the two can be compared. A `TmLdaModel`'s forecast is the
    mean of each document's prior, which keeps α's total.

    :param keys: One key for each document. Other libraries' models ignore them.
    :param learn: False freezes the topics, or the transition matrix. Links still follow the order.
    :param batch_size: Another library's model gets this many documents in each call of its `update`. Ours learn
        each document before the next is scored.
    """
    batch_size = check_whole("batch_size", batch_size, 1)
    scorer: _Scorer
    if isinstance(model, StreamModel):
        scorer, batch_size = _StreamScorer(model, learn), 2000
    elif isinstance(model, TmLdaModel):
        scorer, batch_size = _ForecastScorer(model, learn), 2000
    else:
        scorer = _TopicScorer(model, None, learn)
    log_likelihood, tokens = np.hstack(
        [np.empty((2, 0)), *_scores(scorer, corpus, keys, batch_size, random_state, progress)]
    )
    _check_scored(tokens.sum())
    with np.errstate(invalid="ignore"):
        curve = np.exp(-log_likelihood.cumsum() / tokens.cumsum())
    return StreamPerplexity(float(curve[-1]), curve, log_likelihood, tokens)


def _check_scored(tokens: float) -> None:
    if not tokens:
        raise ValueError("no token was hidden, so there is nothing to score. Give a corpus with more words")


def _scores(
    scorer: "_Scorer", corpus: Corpus, keys: KeyList, batch_size: int, seed: int, progress: bool
) -> Iterator[np.ndarray]:
    """For each chunk, a row of its documents' log-likelihoods and a row of their hidden tokens."""
    # Each kind of draw has its own generator, so that chunking cannot change which tokens are hidden.
    coins, fraction_coins = np.random.default_rng(seed).spawn(2)
    corpus = as_corpus(corpus)
    chunks = read_chunks(corpus, keys, scorer.vocabulary, scorer.num_topics, batch_size)
    for chunk in with_progress(chunks, progress, count_documents(corpus), "scoring"):
        indptr, ids, counts = chunk.arrays()
        fractions, tokens = np.modf(counts.astype(float))
        seen = coins.binomial(tokens.astype(np.int64), 0.5) + fractions * (fraction_coins.random(len(ids)) < 0.5)
        whole, shown, hidden = (
            sparse.csr_array((data, ids, indptr), (len(chunk), max(chunk.num_terms, 1)), copy=True)
            for data in (counts, seen, counts - seen)
        )
        hidden.eliminate_zeros()
        with np.errstate(divide="ignore"):
            terms = hidden.data * np.log(scorer.probabilities(chunk, whole, shown, hidden), dtype=float)
        rows = _rows(hidden)
        yield np.array([np.bincount(rows, values, len(chunk)) for values in (terms, hidden.data)], float)


def _rows(matrix: sparse.csr_array) -> np.ndarray:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


class _Scorer:
    vocabulary: Vocabulary
    num_topics: int

    def probabilities(self, chunk: Chunk, whole: Any, shown: Any, hidden: Any) -> np.ndarray:
        """The probability of each entry of `hidden`. The three matrices are the chunk and its halves."""
        raise NotImplementedError

    def _chunks(self, matrix: Any, keys: KeyList, documents: int) -> Iterator[Chunk]:
        return read_chunks(matrix, keys, Vocabulary(None), self.num_topics, documents)

    def _one_by_one(self, shown: Any, hidden: Any, keys: KeyList) -> Iterator[tuple[Chunk, np.ndarray, np.ndarray]]:
        """Each document's shown half, its hidden words, and the place for their probabilities."""
        words, self._probabilities = hidden.indices.astype(np.intp), np.empty(hidden.nnz)
        for given, (start, stop) in zip(self._chunks(shown, keys, 1), pairwise(hidden.indptr.tolist()), strict=True):
            yield given, words[start:stop], self._probabilities[start:stop]


class _Columns(Vocabulary):
    def describe_limit(self) -> str:
        return (
            f"get_topics() had {self.size():,} words when scoring began. Make the documents with the model's "
            "dictionary, and without allow_update"
        )


class _TopicScorer(_Scorer):
    """Knows a model by its `get_topics()`, and teaches it by its `update`."""

    def __init__(self, model: Any, alpha: Any, learn: bool) -> None:
        self._read(model, alpha)
        if learn and not hasattr(model, "update"):
            raise TypeError(f"{type(model).__name__} has no update() to learn with. Pass learn=False")
        self.learner = copy.deepcopy(model) if learn else None
        self.vocabulary = _Columns(FakeDict(self.num_terms))

    def _read(self, model: Any, alpha: Any) -> None:
        if isinstance(model, StreamModel | TmLdaModel):
            with model.alignment.lock:
                self.num_topics, self.num_terms = model.num_topics, model.alignment.current().num_terms
            self._columns: Callable[[np.ndarray], np.ndarray] = partial(_our_columns, model)
        else:
            topics = topics_of(model)
            (self.num_topics, self.num_terms), self._columns = topics.shape, partial(topics.take, axis=1)
        alpha = alpha_of(model) if alpha is None or priors.is_auto(alpha) else alpha
        self.alpha = priors.resolve_alpha(alpha, self.num_topics).astype(np.float32)

    def probabilities(self, chunk: Chunk, whole: Any, shown: Any, hidden: Any) -> np.ndarray:
        words = np.unique(whole.indices).astype(np.intp)
        by_word = np.ascontiguousarray(self._columns(words).T, np.float32)
        shown.eliminate_zeros()
        ends, rows = shown.indptr.astype(np.int64), words.searchsorted(shown.indices).astype(np.int32)
        limits = tuning.FOLD_IN_TOLERANCE, tuning.MOST_FOLD_IN_SWEEPS
        mixtures = fold_in(ends, rows, shown.data.astype(np.float32), by_word, self.alpha, *limits)
        probabilities = word_probabilities(mixtures, _rows(hidden), by_word, words.searchsorted(hidden.indices))
        if self.learner is not None and whole.nnz:
            self.learner.update(list(Sparse2Corpus(whole, documents_columns=False)))
            self._read(self.learner, None)
        return probabilities


def _our_columns(model: StreamModel | TmLdaModel, words: np.ndarray) -> np.ndarray:
    """These columns of `get_topics()`, without the cost of the others."""
    with model.alignment.lock:
        state = model.alignment.current()
        columns = state.engine.topics.probabilities(np.append(words, state.terms))
        # They sum to 1 over the learned words. The dictionary's newer words are each as likely as the last column.
        return columns[:, :-1] / (1 + (state.num_terms - state.terms) * columns[:, -1:])


class _StreamScorer(_Scorer):
    def __init__(self, model: StreamModel, learn: bool) -> None:
        self.model, self.learn = copy.copy(model), learn  # It shares the dictionary, which the corpus may grow.
        self.vocabulary, self.num_topics = self.model.alignment.vocabulary, model.num_topics

    def probabilities(self, chunk: Chunk, whole: Any, shown: Any, hidden: Any) -> np.ndarray:
        state, unused = self.model.alignment.align(chunk)[0], blank_outputs(1, self.num_topics)
        num_terms = max(self.vocabulary.size(), chunk.num_terms)
        documents = self._chunks(whole, chunk.keys, 1)
        for document, (given, words, out) in zip(documents, self._one_by_one(shown, hidden, chunk.keys), strict=True):
            out[:] = state.engine.predict_words(given, state.keys, words, num_terms)
            if self.learn:
                learn_chunk(state, document)
            else:
                state.engine.follow(document, state.keys, unused)
        return self._probabilities


class _ForecastScorer(_Scorer):
    def __init__(self, model: TmLdaModel, learn: bool) -> None:
        self.model, self.learn = copy.copy(model), learn
        self.vocabulary, self.num_topics = self.model.alignment.vocabulary, model.num_topics

    def probabilities(self, chunk: Chunk, whole: Any, shown: Any, hidden: Any) -> np.ndarray:
        reports = self.model.follow(chunk, self.learn)
        # The Dirichlet link's prior is α + λθ. With α's total moved to λ, and the forecast as θ, it is the one wanted.
        state = copy.copy(self.model.alignment.for_reading(chunk.numbering))
        total = min(state.alpha.sum(), MAX_TOPIC_DEPENDENCY - 1)
        state.settings = replace(state.settings, link="dirichlet", topic_dependency=total, word_dependency=0)
        state.set_alpha(state.alpha * 1e-3)
        num_terms = max(self.vocabulary.size(), chunk.num_terms)
        previous = Keys(state.settings.row_width, 1, [(None, 0)], np.zeros((1, state.settings.row_width)))
        forecasts = reports[:, self.num_topics : 2 * self.num_topics]
        for forecast, (given, words, out) in zip(forecasts, self._one_by_one(shown, hidden, None), strict=True):
            previous.rows[0, : self.num_topics] = forecast
            out[:] = state.engine.predict_words(given, previous, words, num_terms)
        return self._probabilities
