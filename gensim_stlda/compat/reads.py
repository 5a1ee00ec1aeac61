"""The reads that are shaped like gensim's. They ignore stream position and never change what training does next."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any, NoReturn

import numpy as np
from gensim.models import LdaModel
from gensim.models.ldamodel import LdaState
from scipy import sparse

from .._core.io.chunk import Chunk
from .._core.io.reader import Reader
from .._core.io.results import sparse_rows, word_topics
from ..data.corpus import Corpus, as_corpus, count_documents, read_chunks, sniff
from ..data.learner import Learner
from ..data.progress import with_progress
from ..state import State
from . import bound, difference
from .editable import editable
from .state_view import StateView
from .transformed import TopicCorpus

logger = logging.getLogger(__name__)


class LdaReads(Learner[State], LdaModel):
    """`LdaModel`'s attributes and readers, over our state. Topic readers take `current=True` for recent word use."""

    _state_class = State
    dtype: np.dtype
    iterations: int
    minimum_probability: float
    minimum_phi_value: float
    per_word_topics: bool
    workers: int
    dispatcher = None
    _exp_elog_beta: tuple[tuple, np.ndarray] | None = None  # The state's mark, and its `expElogbeta`.

    def _check_chosen(self) -> None:
        """Refuse a call that needs the number of topics, if that is still to be chosen."""

    # Attributes

    @property
    def state(self) -> StateView:
        return StateView(self._alignment)

    @state.setter
    def state(self, state: StateView | LdaState) -> None:
        """Take a copy of another model's state. Ids must mean the same words in both."""
        if not isinstance(state, StateView | LdaState):
            raise TypeError(f"state takes another model's state, not {type(state).__name__}. clear() frees memory")
        self._check_chosen()
        rows, twin = self._alignment, state.snapshot() if isinstance(state, StateView) else None
        with self._lock:
            if twin is None or twin.settings.link != rows.state.settings.link:
                rows.for_editing().start_from(state.sstats if twin is None else twin.counts(), int(state.numdocs))
                if twin is not None:
                    rows.state.steer(twin.steering)
            elif twin.num_topics != self.num_topics or twin.terms > rows.vocabulary.id_limit():
                raise ValueError(f"a state of {twin.num_topics} topics and {twin.terms:,} words is not {self}'s")
            else:
                rows.hold(twin, rows.vocabulary.numbering())

    @property
    def num_topics(self) -> int:
        return self._alignment.state.num_topics

    @property
    def num_terms(self) -> int:
        with self._lock:
            return self._alignment.current().num_terms

    @property
    def num_updates(self) -> int:
        return self._alignment.state.numdocs

    @property
    def alpha(self) -> np.ndarray:
        """The prior over topics. Assigning it, or editing it, fixes it from then on."""
        return editable(
            lambda: self._alignment.state.alpha.astype(self.dtype), partial(setattr, self, "alpha"), self._lock
        )

    @alpha.setter
    def alpha(self, alpha: Any) -> None:
        self._check_chosen()
        with self._lock:
            self._alignment.for_editing().set_alpha(alpha)
            self._alignment.state.note_edit()

    @property
    def eta(self) -> np.ndarray:
        """The prior over words. Assigning it, or editing it, fixes it from then on."""
        return editable(
            lambda: self._alignment.current().eta().astype(self.dtype, copy=False),
            partial(setattr, self, "eta"),
            self._lock,
        )

    @eta.setter
    def eta(self, eta: Any) -> None:
        self._check_chosen()
        self.state.eta = eta

    @property
    def optimize_alpha(self) -> bool:
        return self._alignment.state.learns_alpha

    @optimize_alpha.setter
    def optimize_alpha(self, wanted: bool) -> None:
        with self._lock:
            if bool(wanted) != self.optimize_alpha:
                self.alpha = self._alignment.state.alpha
                self._alignment.state.learns_alpha = bool(wanted)

    @property
    def optimize_eta(self) -> bool:
        return bool(self._alignment.state.eta_per_count)

    @optimize_eta.setter
    def optimize_eta(self, wanted: bool) -> None:
        with self._lock:
            if bool(wanted) != self.optimize_eta:
                self.eta = "auto" if wanted else self.eta

    @property
    def numworkers(self) -> int:
        return self.workers

    @property
    def expElogbeta(self) -> np.ndarray:
        """exp(E[log β]), read-only. Scripts index it in loops, so it is kept until the topics change."""
        with self._lock:
            mark = self._alignment.current().mark()
            if self._exp_elog_beta is None or self._exp_elog_beta[0] != mark:
                probabilities = np.exp(self.state.get_Elogbeta()).astype(self.dtype, copy=False)
                probabilities.flags.writeable = False
                self._exp_elog_beta = mark, probabilities
            return self._exp_elog_beta[1]

    @expElogbeta.setter
    def expElogbeta(self, value: Any) -> NoReturn:
        raise AttributeError("expElogbeta follows from the topics' counts. Assign those, as model.state.sstats")

    def __str__(self) -> str:
        size = f"num_terms={self.num_terms}, num_topics={self.num_topics}, documents={self.num_updates}"
        return f"{type(self).__name__}<{size}>"

    # Documents

    def _chunks(self, corpus: Any, keys: Any = None, max_documents: int = 2000) -> Reader:
        return read_chunks(
            corpus, keys, self._alignment.vocabulary, self._alignment.state.num_topics, max_documents, self.workers
        )

    def _infer(self, chunk: Chunk, per_word: bool = False, out: Any = None) -> tuple[np.ndarray, Any]:
        with self._lock:
            engine = self._alignment.for_reading(chunk.numbering).engine
            with engine.inferring(chunk, self.iterations, self.workers, per_word, out) as job:
                if chunk.read_ahead:
                    chunk.read_ahead()
        return job.outputs

    def inference(
        self, chunk: Corpus, collect_sstats: bool = False, *, progress: bool = False
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Each document's α plus its topic counts, and on request the counts by topic and word."""
        corpus, done = as_corpus(chunk), 0
        length = count_documents(corpus)
        gammas = np.empty((length or 0, self.num_topics), np.float32)
        sstats = np.zeros((self.num_terms, self.num_topics), self.dtype) if collect_sstats else None
        for documents in with_progress(self._chunks(corpus), progress, length, "inferring"):
            start, done = done, done + len(documents)
            if done > len(gammas):
                gammas = np.resize(gammas, (start + done, self.num_topics))
            _, word_counts = self._infer(documents, collect_sstats, gammas[start:done])
            if sstats is not None:
                _add_rows(sstats, documents.arrays()[1], word_counts)
        return gammas[:done].astype(self.dtype, copy=done < len(gammas)), None if sstats is None else sstats.T

    def get_document_topics(
        self,
        bow: Any,
        minimum_probability: float | None = None,
        minimum_phi_value: float | None = None,
        per_word_topics: bool = False,
    ) -> Any:
        """A document's (topic, probability) pairs, or a lazy corpus of them for a corpus or a sparse matrix.

        With `per_word_topics`, also each word's likely topics and its counts by topic.
        """
        minimum = self._threshold(minimum_probability)
        single, bow = sniff(bow)
        if single and not per_word_topics:
            return sparse_rows(self._infer(self._alignment.pack(bow))[0], minimum, self.dtype, True)[0]
        minimum_phi = self._threshold(minimum_phi_value) if per_word_topics else None
        transform = partial(self._corpus_topics, minimum=minimum, minimum_phi=minimum_phi)
        return next(transform([bow])) if single else TopicCorpus(self, bow, transform)

    def _threshold(self, given: float | None) -> float:
        return max(self.minimum_probability if given is None else given, 1e-8)

    def __getitem__(self, bow: Any, eps: float | None = None) -> Any:
        return self.get_document_topics(bow, eps, self.minimum_phi_value, self.per_word_topics)

    def _corpus_topics(self, corpus: Any, minimum: float, minimum_phi: float | None) -> Iterator:
        reader = self._chunks(corpus, max_documents=256)
        if minimum_phi is None:
            for chunk in reader:
                yield from sparse_rows(self._infer(chunk)[0], minimum, self.dtype, True)
            return
        reader.given_ids = []
        for chunk in reader:
            gamma, word_counts = self._infer(chunk, per_word=True)
            by_word = word_topics(chunk, sparse_rows(word_counts, minimum_phi, self.dtype, False), reader.given_ids)
            for mixture, words in zip(sparse_rows(gamma, minimum, self.dtype, True), by_word, strict=True):
                yield mixture, *words

    # The bound

    def _bound(self, corpus: Corpus, gamma: Any = None) -> tuple[float, int, float]:
        """The documents' part of the bound, their number and their tokens."""
        if not self.num_terms:
            raise ValueError("the model has no words yet, so it has no bound. Train it first")
        score, documents, tokens, log_probabilities = 0.0, 0, 0.0, None
        # These chunks are small, since the bound holds several float64 values for each word and topic.
        for chunk in read_chunks(as_corpus(corpus), None, self._alignment.vocabulary, 16 * self.num_topics):
            start, documents = documents, documents + len(chunk)
            with self._lock:
                fitted = self._infer(chunk)[0] if gamma is None else self._gamma_rows(gamma, start, documents)
                self._alignment.current()
                state = self._alignment.for_reading(chunk.numbering)
                if log_probabilities is None or log_probabilities.mark != state.mark():
                    log_probabilities = bound.LogProbabilities(state)
                score += bound.document_terms(log_probabilities, chunk, fitted, gamma is None)
            tokens += float(chunk.arrays()[2].sum(dtype=float))
        return score, documents, tokens

    def _gamma_rows(self, gamma: Any, start: int, stop: int) -> np.ndarray:
        rows = np.asarray(gamma[start:stop], float)
        if rows.size != (stop - start) * self.num_topics or not np.all(rows > 0):
            raise ValueError(f"gamma needs {self.num_topics} positive numbers for each document, as inference gives")
        return rows.reshape(-1, self.num_topics)

    def _topics_bound(self) -> float:
        with self._lock:
            return bound.topic_terms(self._alignment.current())

    def bound(self, corpus: Corpus, gamma: Any = None, subsample_ratio: float = 1.0) -> float:
        """The variational lower bound on the corpus's log-likelihood, as gensim defines it."""
        return self._bound(corpus, gamma)[0] * subsample_ratio + self._topics_bound()

    def log_perplexity(self, chunk: Corpus, total_docs: int | None = None) -> float:
        """The bound per token, as in gensim. To compare models, use :func:`gensim_stlda.evaluation.perplexity`."""
        if total_docs is not None and not total_docs > 0:
            raise ValueError(f"total_docs must be positive, not {total_docs!r}")
        score, documents, tokens = self._bound(chunk)
        if not tokens:
            raise ValueError("log_perplexity needs a corpus with at least one word")
        ratio = 1 if total_docs is None else total_docs / documents
        per_token = (score * ratio + self._topics_bound()) / (tokens * ratio)
        with np.errstate(over="ignore"):
            logger.info(
                "%.3f per-word bound, %.1f perplexity estimate "
                "based on a held-out corpus of %i documents with %i words",
                *(per_token, np.exp2(-per_token), documents, tokens),
            )
        return per_token

    # Topics

    def _checked_topics(self, topics: list[int]) -> list[int]:
        for topic in topics:
            if not -self.num_topics <= topic < self.num_topics:
                raise IndexError(f"there is no topic {topic}: the model has topics 0 to {self.num_topics - 1}")
        return topics

    def _top_terms(self, topics: list[int] | None, topn: int, current: bool) -> list[list[tuple[int, float]]]:
        with self._lock:
            ids, probabilities = self._alignment.current().top_words(topics, topn, current)
        rows = zip(ids.tolist(), probabilities.astype(self.dtype, copy=False), strict=True)
        return [list(zip(*row, strict=True)) for row in rows]

    def get_topics(self, *, current: bool = False) -> np.ndarray:
        """Each topic's distribution over words, as a matrix of topics by words."""
        with self._lock:
            rows = self._alignment.current().topics(None, current).astype(self.dtype, copy=False)
        return rows / rows.sum(axis=1, keepdims=True) if self.dtype.itemsize > 4 else rows

    def get_topic_terms(self, topicid: int, topn: int = 10, *, current: bool = False) -> list[tuple[int, float]]:
        """A topic's likeliest (word id, probability) pairs."""
        return self._top_terms(self._checked_topics([topicid]), topn, current)[0]

    def show_topic(self, topicid: int, topn: int = 10, *, current: bool = False) -> list[tuple[str, float]]:
        """A topic's likeliest (word, probability) pairs."""
        with self._lock:
            return self._alignment.vocabulary.named(self.get_topic_terms(topicid, topn, current=current))

    def print_topic(self, topicno: int, topn: int = 10, *, current: bool = False) -> str:
        return _formatted(self.show_topic(topicno, topn, current=current))

    def show_topics(
        self,
        num_topics: int = 10,
        num_words: int = 10,
        log: bool = False,
        formatted: bool = True,
        *,
        current: bool = False,
    ) -> list[tuple[int, Any]]:
        """The largest topics' top words, or with a negative `num_topics` every topic's, in order."""
        every = not 0 <= num_topics < self.num_topics
        with self._lock:
            tokens = self._alignment.current().topic_tokens
            order = np.arange(self.num_topics) if every else np.argsort(-tokens, kind="stable")
            chosen = order[: None if every else num_topics].tolist()
            terms = self._top_terms(None if every else chosen, num_words, current) if chosen else []
            words = [self._alignment.vocabulary.named(row) for row in terms]
        shown: list[tuple[int, Any]] = list(zip(chosen, map(_formatted, words) if formatted else words, strict=True))
        for topic, description in shown if log else ():
            logger.info("topic #%i (%.3f): %s", topic, self._alignment.state.alpha[topic], description)
        return shown

    def print_topics(
        self, num_topics: int = 20, num_words: int = 10, *, current: bool = False
    ) -> list[tuple[int, str]]:
        return self.show_topics(num_topics, num_words, log=True, current=current)

    def get_term_topics(self, word_id: int | str, minimum_probability: float | None = None) -> list[tuple[int, float]]:
        """The topics under which a word, or a word id, is likely, with gensim's exp(E[log β]) for each."""
        minimum = self._threshold(minimum_probability)
        with self._lock:
            state = self._alignment.current()
            word = self._alignment.vocabulary.id_of(word_id) if isinstance(word_id, str) else word_id
            if not 0 <= word < state.named_terms:
                if not -state.num_terms <= word < state.num_terms:
                    raise IndexError(f"there is no word {word}: the model has {state.num_terms:,} words")
                word %= state.num_terms
            return state.engine.topics.likely_topics(word, minimum, self.dtype.type)

    def diff(
        self,
        other: LdaModel,
        distance: str = "kullback_leibler",
        num_words: int = 100,
        n_ann_terms: int = 10,
        diagonal: bool = False,
        annotation: bool = True,
        normed: bool = True,
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The distances between this model's topics and those of any `LdaModel`, as in gensim.

        If the two vocabularies differ, topics are compared over the words that both have.
        """
        return difference.diff(self, other, distance, num_words, n_ann_terms, diagonal, annotation, normed)

    # Variational state

    def sync_state(self, current_Elogbeta: Any = None) -> None:
        """Does nothing: every read comes straight from the state."""

    def clear(self) -> None:
        """Free the recent topics, the keys and scratch space. The long-run topics stay, and learning can go on."""
        with self._lock:
            self._exp_elog_beta = None
            self._alignment.for_learning(self._alignment.numbering).forget_stream()

    def _no_variational_steps(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(f"{type(self).__name__} has no variational E or M step to call. Use update()")

    do_estep = do_mstep = update_alpha = update_eta = _no_variational_steps


def _add_rows(table: np.ndarray, ids: np.ndarray, rows: np.ndarray) -> None:
    """Add each row to the table's row with that id. Ids past its end are words that the model has never met."""
    known = np.flatnonzero(ids < len(table))
    words, places = np.unique(ids[known], return_inverse=True)
    table[words] += sparse.csr_array((np.ones(len(known), rows.dtype), (places, known)), (len(words), len(ids))) @ rows


def _formatted(words: list[tuple[str, float]]) -> str:
    return " + ".join(f'{probability:.3f}*"{word}"' for word, probability in words)
