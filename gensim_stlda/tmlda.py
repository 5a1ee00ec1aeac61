"""TM-LDA."""

from collections.abc import Hashable, Iterator
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gensim import matutils
from scipy.linalg import cho_solve

from ._core.algorithms.transitions import Transitions, make_distributions
from ._core.io.chunk import Chunk
from ._core.io.keys import Keys
from .compat.snapshot import SWEEPS, snapshot
from .data.corpus import Bow, Corpus, KeyList, as_corpus, count_documents, read_chunks, say_what_was_learned
from .data.learner import Learner
from .data.progress import with_progress
from .extras import require
from .limits import check_whole
from .saving.storage import Record
from .state import State
from .state.settings import check_half_life, check_max_keys
from .training.signals import uninterrupted

if TYPE_CHECKING:
    import pandas as pd

RIDGE = 1.0  # ε: the weight, in pairs, that holds each row of the matrix to the mean mixture.
CHUNK_WORK = 2**25  # Documents times K²: a few hundredths of a second, so Ctrl-C is answered promptly.
MAX_WINDOW = 10**6


class ForecastStep(NamedTuple):
    """One document's report, from `TmLdaModel.observe`.

    A document with no word that the topics know gets the forecast as its mixture, an error of 0 and a p-value of 1.
    """

    topics: np.ndarray
    """The mixture, an array of length K."""
    forecast: np.ndarray
    """The mixture that was predicted for it."""
    error: float
    """The Kullback-Leibler divergence of the forecast from the mixture, in nats."""
    p_value: float
    """The share of recent errors that were at least as large. Flag `p_value <= rate` for that rate of false alarms."""


@dataclass(eq=False)
class ForecastTrace:
    """The fields of :class:`ForecastStep` as arrays, with one row for each document."""

    topics: np.ndarray
    forecast: np.ndarray
    error: np.ndarray
    p_value: np.ndarray
    keys: list | None

    def __len__(self) -> int:
        return len(self.topics)

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame of the keys, the scores, and each document's main topic as it was and as it was forecast."""
        pandas = require("pandas", "to_frame")
        columns: dict[str, Any] = (
            {} if self.keys is None else {"key": pandas.Series(self.keys, dtype=object).infer_objects()}
        )
        columns |= {"error": self.error, "p_value": self.p_value}
        columns |= {"topic": self.topics.argmax(axis=1), "forecast_topic": self.forecast.argmax(axis=1)}
        return pandas.DataFrame(columns).rename_axis("document")


class Transition(NamedTuple):
    """One entry of the transition matrix, with its two topics' top words."""

    source: int
    target: int
    probability: float
    source_words: list[str]
    target_words: list[str]


class TmLdaModel(Learner[State]):
    """Forecasts each key's next mixture of topics from its last, through a transition matrix.

    :param lda: A trained `LdaModel`, one of ours, or any model whose `get_topics()` gives distributions. Its topics
        and α are copied, so it may go on learning, and this model will not see that. Its dictionary is shared.
    :param corpus: Documents to learn from, in order.
    :param keys: One key for each document, such as its author. A pair is two consecutive documents with one key.
    :param half_life: The documents, of all keys, after which a pair counts half. None forgets nothing.
    :param max_keys: How many keys are remembered, by default as many as fit in 1 GiB. The least recently used go first.
    :param window: How many recent errors a p-value is taken among. The smallest p-value is 1 / (window + 1).
    :param progress: Show a bar while `corpus` is learned.

    >>> from gensim.test.utils import common_corpus, common_dictionary
    >>> from gensim_stlda import StreamingLdaModel
    >>> lda = StreamingLdaModel(common_corpus, num_topics=2, id2word=common_dictionary, random_state=0)
    >>> model = TmLdaModel(lda, common_corpus)
    >>> print(model.predict_topics(steps=3).sum().round(4))
    1.0
    """

    _kind = "TmLdaModel"
    _state_class = State

    def __init__(
        self,
        lda: Any,
        corpus: Corpus | None = None,
        keys: KeyList = None,
        half_life: float | None = None,
        *,
        max_keys: int | None = None,
        window: int = 2000,
        progress: bool = False,
    ) -> None:
        if corpus is None and keys is not None:
            raise ValueError("keys go with a corpus. Pass them to update() with the documents")
        super().__init__(*snapshot(lda))
        if not (self._alignment.state.has_learned or len(self._alignment.state.seeds)):
            raise ValueError("the topic model has learned nothing yet. Train it first: TmLdaModel copies its topics")
        self._start(half_life, window, None)
        self._keys = Keys(self.num_topics, check_max_keys(max_keys))
        if corpus is not None:
            self.update(corpus, keys, progress=progress)

    def _start(self, half_life: float | None, window: int, arrays: dict[str, np.ndarray] | None) -> None:
        self._half_life, self._window = check_half_life(half_life), check_whole("window", window, 1, MAX_WINDOW)
        self._transitions = Transitions(self._alignment.state.alpha, RIDGE, self._half_life, self._window, arrays)
        self._matrix: np.ndarray | None = None

    @property
    def num_topics(self) -> int:
        return self._alignment.state.num_topics

    @property
    def half_life(self) -> float | None:
        return self._half_life

    @property
    def max_keys(self) -> int:
        return self._keys.max_keys

    @property
    def window(self) -> int:
        return self._window

    @property
    def num_pairs(self) -> int:
        """How many pairs of consecutive documents have been learned."""
        return int(self._transitions.arrays["documents"][1])

    def __str__(self) -> str:
        return f"{type(self).__name__}<num_topics={self.num_topics}, pairs={self.num_pairs}, keys={len(self._keys)}>"

    # Learning

    def update(self, corpus: Corpus | Bow, keys: KeyList = None, *, progress: bool = False) -> None:
        """Learn one document, or a corpus, which is read once.

        If a document is refused or the corpus raises, those before it stay learned, and the error says how many.
        """
        for _ in self._reports(corpus, keys, True, progress):
            pass

    def observe(self, bow: Bow, key: Hashable = None) -> ForecastStep:
        """Learn one document, as the next with this key, and report how well it was forecast."""
        row, size = self.follow(self._alignment.pack(bow, key), True)[0], self.num_topics
        return ForecastStep(row[:size], row[size:-2], *row[-2:].tolist())

    def trace(
        self, corpus: Corpus, keys: KeyList = None, learn: bool = True, *, progress: bool = False
    ) -> ForecastTrace:
        """Report on each document in order, as `observe` would.

        With `learn=False` the matrix is frozen, the keys advance in scratch space, and the model stays as it was.
        """
        size, names = self.num_topics, []
        parts = [np.empty((0, 2 * size + 2), np.float32)]
        for chunk, reports in self._reports(corpus, keys, learn, progress):
            parts.append(reports)
            names += chunk.keys or []
        rows = np.concatenate(parts)
        return ForecastTrace(
            rows[:, :size], rows[:, size:-2], rows[:, -2], rows[:, -1], None if keys is None else names
        )

    def _reports(self, corpus: Any, keys: KeyList, learn: bool, progress: bool) -> Iterator[tuple[Chunk, np.ndarray]]:
        corpus, learned = as_corpus(corpus), 0
        with self._lock:
            scratch = None if learn else copy(self._keys)
        documents = min(2000, 1 + CHUNK_WORK // self.num_topics**2)
        chunks = read_chunks(corpus, keys, self._alignment.vocabulary, self.num_topics, documents)
        try:
            for chunk in with_progress(chunks, progress, count_documents(corpus), "forecasting"):
                with self._lock, uninterrupted(chunk):
                    reports = self.follow(chunk, learn, scratch)
                    learned += len(chunk) * learn
                yield chunk, reports
        except (Exception, KeyboardInterrupt) as error:
            say_what_was_learned(error, learned)
            raise

    def follow(self, chunk: Chunk, learn: bool, keys: Keys | None = None) -> np.ndarray:
        """A row of `ForecastStep`'s fields for each document. It advances these keys, or the model's own.

        :meta private:
        """
        rows = self._alignment
        with self._lock:
            state, chunk = rows.align(chunk) if learn else (rows.for_reading(chunk.numbering), chunk)
            gammas = state.engine.infer(chunk, SWEEPS, 1)[0]
            if learn:
                self._matrix = None
            return self._transitions.follow(gammas, chunk.keys, self._keys if keys is None else keys, learn)

    # Forecasting

    def predict_topics(self, key: Hashable = None, steps: int = 1) -> np.ndarray:
        """The mixture of this key's next document, or of the one `steps` ahead. A new key starts from the mean."""
        return self._look_ahead(self._alignment.pack((), key), self._keys, steps)

    def forecast(self, bow: Bow, steps: int = 1) -> np.ndarray:
        """The mixture of the document that would follow this one, or come `steps` after it. Nothing is learned."""
        chunk, scratch = self._alignment.pack(bow), Keys(self.num_topics, 1)
        self.follow(chunk, False, scratch)
        return self._look_ahead(chunk, scratch, steps)

    def _look_ahead(self, chunk: Chunk, keys: Keys, steps: int) -> np.ndarray:
        steps = check_whole("steps", steps, 1)
        with self._lock:
            slot = keys.slots.get(chunk.keys[0] if chunk.keys else None)
            mixture = self._transitions.forecast(None if slot is None else keys.rows[slot])
            return (mixture if steps == 1 else _advance(mixture, self.transition_matrix, steps - 1)).astype(np.float32)

    # Reading

    @property
    def least_squares_matrix(self) -> np.ndarray:
        """The solution T of `previous @ T ≈ next`. Its rows sum to 1, and entries can be negative."""
        with self._lock:
            factors, products, mean = (
                self._transitions.arrays[name] for name in ("factors", "products", "mixture_sum")
            )
            cholesky = (np.triu(factors, 1) + np.eye(len(mean))) * np.sqrt(np.diag(factors))[:, None]
            return cho_solve((cholesky, False), products + RIDGE * mean / mean.sum())

    @property
    def transition_matrix(self) -> np.ndarray:
        """Row i is the forecast after a document wholly about topic i, so each row is a distribution."""
        with self._lock:
            if self._matrix is None:
                self._matrix = np.ascontiguousarray(self.least_squares_matrix)
                make_distributions(self._matrix)
            return self._matrix.copy()

    def top_transitions(self, topn: int = 10, num_words: int = 5, *, include_self: bool = False) -> list[Transition]:
        """The strongest transitions between topics, from the likeliest down.

        `include_self` admits a topic's transition to itself, which is often its strongest.
        """
        matrix = self.transition_matrix
        if not include_self:
            np.fill_diagonal(matrix, 0)
        cells = matutils.argsort(matrix.ravel(), check_whole("topn", topn, 0), reverse=True)
        pairs = [divmod(int(cell), self.num_topics) for cell in cells if matrix.flat[cell]]
        words = {topic: self.topic_words(topic, num_words) for topic in set().union(*pairs)}
        return [Transition(i, j, float(matrix[i, j]), words[i], words[j]) for i, j in pairs]

    def topic_words(self, topic: int, topn: int = 10) -> list[str]:
        """A topic's likeliest words."""
        topic = check_whole("topic", topic, 0, self.num_topics - 1)
        with self._lock:
            return self._alignment.vocabulary.words(self._alignment.current().top_words([topic], topn)[0][0].tolist())

    def get_topics(self) -> np.ndarray:
        """The copied topics, as a matrix of topics by words."""
        with self._lock:
            return self._alignment.current().topics()

    @property
    def alpha(self) -> np.ndarray:
        return self._alignment.state.alpha.copy()

    # Saving

    def _to_record(self, ignore: frozenset[str]) -> Record:
        values, arrays = super()._to_record(ignore)
        slots, mixtures = self._keys.contents()
        values |= {"half_life": self.half_life, "window": self.window, "max_keys": self.max_keys, "slots": slots}
        return values, arrays | self._transitions.arrays | {"last_mixtures": mixtures}

    def _restore(self, values: dict[str, Any], arrays: dict[str, Any]) -> None:
        super()._restore(values, arrays)
        self._start(values["half_life"], values["window"], arrays)
        self._keys = Keys(self.num_topics, values["max_keys"], values["slots"], arrays["last_mixtures"])


def _advance(mixture: np.ndarray, matrix: np.ndarray, steps: int) -> np.ndarray:
    """`mixture` times the matrix to the power of `steps`, squaring the matrix while that saves work."""
    while steps > len(matrix):
        mixture = mixture @ matrix if steps % 2 else mixture
        matrix, steps = matrix @ matrix, steps // 2
        matrix /= matrix.sum(axis=1, keepdims=True)  # Rounding would double with each squaring.
    for _ in range(steps):
        mixture = mixture @ matrix
    return mixture
