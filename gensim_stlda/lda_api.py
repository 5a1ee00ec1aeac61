"""The reads that are shaped like gensim's. They ignore stream position and never change what training does next."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any, NoReturn

import numpy as np
from gensim import matutils
from gensim.models import LdaModel
from scipy import sparse

from . import bound
from ._core.chunk import Chunk
from ._core.reader import Reader
from ._core.results import sparse_rows, word_topics
from .corpus import Corpus, as_corpus, count_documents, read_chunks, sniff
from .holder import TopicHolder
from .progress import with_progress
from .state import State
from .transformed import TopicCorpus

logger = logging.getLogger(__name__)


class LdaReads(TopicHolder, LdaModel):
    """`LdaModel`'s attributes and readers, over our state. Topic readers take `current=True` for recent word use."""

    dtype: np.dtype
    iterations: int
    minimum_probability: float
    minimum_phi_value: float
    per_word_topics: bool
    workers: int

    # Attributes

    @property
    def state(self) -> State:
        with self._lock:
            return self._current_state()

    @state.setter
    def state(self, state: State) -> None:
        if not isinstance(state, State):
            raise TypeError("state takes another streaming model's state. To start from an LdaModel, use from_lda")
        with self._lock:
            self._hold(state, self._vocabulary, self._vocabulary.numbering())

    @property
    def num_terms(self) -> int:
        return self.state.num_terms

    @property
    def num_updates(self) -> int:
        return self._state.numdocs

    @property
    def alpha(self) -> np.ndarray:
        return self._state.alpha.astype(self.dtype)

    @alpha.setter
    def alpha(self, alpha: Any) -> None:
        with self._lock:
            self._state_to_teach(self._numbering).set_alpha(alpha)

    @property
    def eta(self) -> np.ndarray:
        with self._lock:
            return self.state.eta.astype(self.dtype, copy=False)

    @property
    def optimize_alpha(self) -> bool:
        return self._state.learns_alpha

    @property
    def optimize_eta(self) -> bool:
        return bool(self._state.eta_per_count)

    @property
    def expElogbeta(self) -> np.ndarray:
        with self._lock:
            return np.exp(self.state.get_Elogbeta()).astype(self.dtype, copy=False)

    def __str__(self) -> str:
        size = f"num_terms={self.num_terms}, num_topics={self.num_topics}, documents={self.num_updates}"
        return f"{type(self).__name__}<{size}>"

    # Documents

    def _chunks(self, corpus: Any, keys: Any = None, max_documents: int = 2000) -> Reader:
        return read_chunks(corpus, keys, self._vocabulary, self._state.num_topics, max_documents, self.workers)

    def _infer(self, chunk: Chunk, per_word: bool = False) -> tuple[np.ndarray, Any]:
        with self._lock:
            return self._state_to_read(chunk.numbering).engine.infer(chunk, self.iterations, self.workers, per_word)

    def inference(
        self, chunk: Corpus, collect_sstats: bool = False, *, progress: bool = False
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Each document's α plus its topic counts, and on request the counts by topic and word."""
        gammas = [np.empty((0, self.num_topics), np.float32)]
        sstats = np.zeros((self.num_terms, self.num_topics), self.dtype) if collect_sstats else None
        corpus = as_corpus(chunk)
        for documents in with_progress(self._chunks(corpus), progress, count_documents(corpus), "inferring"):
            gamma, word_counts = self._infer(documents, collect_sstats)
            gammas.append(gamma)
            if sstats is not None:
                ids = documents.arrays()[1]
                known = np.flatnonzero(ids < len(sstats))
                sstats += (
                    sparse.csr_array((np.ones(len(known)), (ids[known], known)), (len(sstats), len(ids))) @ word_counts
                )
        return np.concatenate(gammas, dtype=self.dtype), None if sstats is None else sstats.T

    def get_document_topics(
        self,
        bow: Any,
        minimum_probability: float | None = None,
        minimum_phi_value: float | None = None,
        per_word_topics: bool = False,
    ) -> Any:
        """A document's (topic, probability) pairs, or a lazy corpus of them for a corpus or a sparse matrix.

        With `per_word_topics`, also each word's likely topics and its counts by topic, in order of word id.
        """
        minimum = max(self.minimum_probability if minimum_probability is None else minimum_probability, 1e-8)
        minimum_phi = None
        if per_word_topics:
            minimum_phi = max(self.minimum_probability if minimum_phi_value is None else minimum_phi_value, 1e-8)
        single, bow = sniff(bow)
        if single:
            return self._chunk_topics(self._pack(bow), minimum, minimum_phi)[0]
        return TopicCorpus(self, bow, partial(self._corpus_topics, minimum=minimum, minimum_phi=minimum_phi))

    def __getitem__(self, bow: Any, eps: float | None = None) -> Any:
        return self.get_document_topics(bow, eps, self.minimum_phi_value, self.per_word_topics)

    def _corpus_topics(self, corpus: Any, minimum: float, minimum_phi: float | None) -> Iterator:
        for chunk in self._chunks(corpus, max_documents=256):
            yield from self._chunk_topics(chunk, minimum, minimum_phi)

    def _chunk_topics(self, chunk: Chunk, minimum: float, minimum_phi: float | None) -> list:
        gamma, word_counts = self._infer(chunk, minimum_phi is not None)
        mixtures = sparse_rows(gamma, minimum, self.dtype, True)
        if minimum_phi is None:
            return mixtures
        by_word = word_topics(chunk, sparse_rows(word_counts, minimum_phi, self.dtype, False))
        return [(mixture, *words) for mixture, words in zip(mixtures, by_word, strict=True)]

    def _bound(self, corpus: Corpus, gamma: Any = None) -> tuple[float, int, float]:
        """The documents' part of the bound, their number and their tokens."""
        score, documents, tokens = 0.0, 0, 0.0
        for chunk in read_chunks(corpus, None, self._vocabulary, 16 * self.num_topics):
            with self._lock:
                given = (
                    self._infer(chunk)[0] if gamma is None else np.asarray(gamma[documents : documents + len(chunk)])
                )
                score += bound.document_terms(self._state_to_read(chunk.numbering), chunk, given, gamma is None)
            documents += len(chunk)
            tokens += float(chunk.arrays()[2].sum(dtype=float))
        return score, documents, tokens

    def _topics_bound(self) -> float:
        with self._lock:
            return bound.topic_terms(self.state)

    def bound(self, corpus: Corpus, gamma: Any = None, subsample_ratio: float = 1.0) -> float:
        """The variational lower bound on the corpus's log-likelihood, as gensim defines it."""
        return self._bound(corpus, gamma)[0] * subsample_ratio + self._topics_bound()

    def log_perplexity(self, chunk: Corpus, total_docs: int | None = None) -> float:
        """The bound per token, as in gensim. To compare models, use :func:`gensim_stlda.evaluation.perplexity`."""
        score, documents, tokens = self._bound(chunk)
        if not tokens:
            raise ValueError("log_perplexity needs a corpus with at least one word")
        ratio = 1 if total_docs is None else total_docs / documents
        per_token = (score * ratio + self._topics_bound()) / (tokens * ratio)
        with np.errstate(over="ignore"):
            logger.info(
                "%.3f per-word bound, %.1f perplexity estimate based on a held-out corpus of %i documents with %i words",
                *(per_token, np.exp2(-per_token), documents, tokens),
            )
        return per_token

    # Topics

    def _topic_rows(self, topics: Any, current: bool) -> np.ndarray:
        for topic in () if topics is None else topics:
            if not -self.num_topics <= topic < self.num_topics:
                raise IndexError(f"there is no topic {topic}: the model has topics 0 to {self.num_topics - 1}")
        with self._lock:
            return self.state.topics(topics, current).astype(self.dtype, copy=False)

    def get_topics(self, *, current: bool = False) -> np.ndarray:
        """Each topic's distribution over words, as a matrix of topics by words."""
        return self._topic_rows(None, current)

    def get_topic_terms(self, topicid: int, topn: int = 10, *, current: bool = False) -> list[tuple[int, float]]:
        """A topic's likeliest (word id, probability) pairs."""
        return _top_terms(self._topic_rows([topicid], current)[0], topn)

    def show_topic(self, topicid: int, topn: int = 10, *, current: bool = False) -> list[tuple[str, float]]:
        """A topic's likeliest (word, probability) pairs."""
        return self._named(self.get_topic_terms(topicid, topn, current=current))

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
        largest = np.argsort(-self._state.topic_tokens, kind="stable")[:num_topics].tolist()
        chosen = range(self.num_topics) if every else largest
        shown = []
        for topic, row in zip(
            chosen, self._topic_rows(None if every else chosen, current) if chosen else (), strict=True
        ):
            words = self._named(_top_terms(row, num_words))
            shown.append((topic, _formatted(words) if formatted else words))
            if log:
                logger.info("topic #%i (%.3f): %s", topic, self._state.alpha[topic], shown[-1][1])
        return shown

    def print_topics(
        self, num_topics: int = 20, num_words: int = 10, *, current: bool = False
    ) -> list[tuple[int, str]]:
        return self.show_topics(num_topics, num_words, log=True, current=current)

    def _named(self, terms: list[tuple[int, float]]) -> list[tuple[str, float]]:
        with self._lock:
            words = self._vocabulary.words(i for i, _ in terms)
        return [(word, chance) for word, (_, chance) in zip(words, terms, strict=True)]

    def get_term_topics(self, word_id: int | str, minimum_probability: float | None = None) -> list[tuple[int, float]]:
        """The topics under which a word, or a word id, is likely, with gensim's exp(E[log β]) for each."""
        minimum = max(self.minimum_probability if minimum_probability is None else minimum_probability, 1e-8)
        with self._lock:
            word = self._vocabulary.id_of(word_id) if isinstance(word_id, str) else word_id
            if not 0 <= word < self.num_terms:
                raise IndexError(f"there is no word {word}: the model has {self.num_terms:,} words")
            chances = np.exp(bound.expected_log_chances(self.state, np.array([word])))
        return sparse_rows(chances.astype(np.float32), minimum, self.dtype, False)[0]

    def diff(self, other: LdaModel, *args: Any, **kwargs: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """The distances between this model's topics and those of any `LdaModel`. It takes gensim's arguments."""
        if not isinstance(other, LdaModel):
            raise ValueError(f"other must be an LdaModel or one of this library's, not {type(other).__name__}")
        return LdaModel.diff(_Compared(self), _Compared(other), *args, **kwargs)

    # Variational state

    def sync_state(self, current_Elogbeta: Any = None) -> None:
        """Nothing to do: every read comes straight from the state."""

    def clear(self) -> None:
        """Free the recent topics, the keys and scratch space. The long-run topics stay, and learning can go on."""
        with self._lock:
            self._state_to_teach(self._numbering).forget_recent()

    def _no_variational_steps(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(f"{type(self).__name__} has no variational E or M step to call. Use update()")

    do_estep = do_mstep = update_alpha = update_eta = _no_variational_steps


class _Compared:
    """gensim's `diff` wants two objects of one class."""

    def __init__(self, model: LdaModel) -> None:
        self.get_topics, self.show_topic = model.get_topics, model.show_topic


def _top_terms(chances: np.ndarray, topn: int) -> list[tuple[int, float]]:
    return [(i, chances[i]) for i in np.asarray(matutils.argsort(chances, topn, reverse=True)).tolist()]


def _formatted(words: list[tuple[str, float]]) -> str:
    return " + ".join(f'{chance:.3f}*"{word}"' for word, chance in words)
