"""The stream calls, shared by both models."""

import os
import time
from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from typing import Any, Literal, Self

import numpy as np
from gensim import utils
from gensim.models import LdaModel

from . import drift, posterior, tuning
from .analysis import similarity
from .analysis.labels import CANDIDATES_PER_WORD, distinctive_words, without_repeats
from .analysis.summary import summary_html
from .compat import convert
from .compat.reads import LdaReads
from .data.corpus import Bow, Corpus, KeyList, as_corpus, count_documents, say_what_was_learned, sniff
from .data.progress import with_progress
from .data.vocabulary import Vocabulary
from .limits import MAX_TOPICS, MAX_WORKERS, check_whole, max_terms
from .recorder import Recorder, blank_outputs
from .saving.records import Record
from .state import State, regrouping
from .state.history import Reseed
from .state.passes import ONLY_PASS
from .state.priors import is_auto
from .state.settings import Dependency, Settings
from .state.steering import Steering, warn_of_unknown_seeds
from .trace import Step, Trace
from .training import cluster
from .training.callbacks import PassReporter
from .training.learning import learn as learn_chunk
from .training.opening import Opened, Opening, Passes, Priors
from .training.passes import Training
from .training.signals import uninterrupted
from .training.splitting import split_topic


class StreamModel(LdaReads):
    """What :class:`~gensim_stlda.StreamingLdaModel` and :class:`~gensim_stlda.CopulaLdaModel` have in common.

    The positional arguments are `LdaModel`'s, in its order; :doc:`/from-gensim` says what each does here.
    `alpha` and `eta` default to `"auto"`. Those from `topic_dependency` on are keyword-only.

    :param num_topics: A number, or `"auto"` to have it chosen from the first corpus.
    :param passes: For the first corpus. `"auto"` searches it until its topics settle.
    :param topic_dependency: λ, the pull of the previous document's mixture. `"auto"` infers it for each document,
        and a number fixes it.
    :param word_dependency: How far the topics follow recent word use, from 0 to below 1, or `"auto"`. With both
        dependencies at 0 the model is plain online LDA.
    :param half_life: The documents after which the long-run topics have half forgotten one. None sets no horizon.
    :param seed_words: A dict of names to lists of words. The first topics gather these themes, and carry these names.
    :param keys: One key for each document of `corpus`, such as its author. A document depends on the previous one
        with the same key.
    :param max_keys: How many keys are remembered, by default as many as fit in 1 GiB. The least recently used go first.
    :param reseeding: Whether a theme that arrives late may take a duplicate or unused topic (see `reseeds`), and
        whether a flood of copies of one document is kept out of the topics.
    :param workers: Threads for `update` and `inference`. None is every core.
    :param batch: `LdaMulticore`'s argument. It has no effect.
    :param progress: Show a bar while `corpus` is learned.
    """

    _link: str
    _client: Any = None  # A Dask client that the user gave. It is not saved.
    _open_priors: Priors | None = None  # Until the number of topics is chosen, the state has one.

    def __init_subclass__(cls) -> None:
        if "_link" in vars(cls):
            cls._kind = cls.__name__

    def __init__(
        self,
        corpus: Corpus | None = None,
        num_topics: int | Literal["auto"] = 100,
        id2word: Any = None,
        distributed: Any = False,
        chunksize: int = 2000,
        passes: Passes = "auto",
        update_every: int = 1,
        alpha: Any = "auto",
        eta: Any = "auto",
        decay: float = 0.5,
        offset: float = 1.0,
        eval_every: int | None = 10,
        iterations: int = 50,
        gamma_threshold: float = 0.001,
        minimum_probability: float = 0.01,
        random_state: Any = None,
        ns_conf: Any = None,
        minimum_phi_value: float = 0.01,
        per_word_topics: bool = False,
        callbacks: list | None = None,
        dtype: Any = np.float32,
        *,
        topic_dependency: Dependency = "auto",
        word_dependency: Dependency = "auto",
        half_life: float | None = None,
        seed_words: Mapping[str, Iterable[str]] | None = None,
        keys: KeyList = None,
        max_keys: int | None = None,
        reseeding: bool = True,
        workers: int | None = 1,
        batch: bool = False,
        progress: bool = False,
    ) -> None:
        self.dtype = np.finfo(dtype).dtype
        self.chunksize = check_whole("chunksize", chunksize, 1)
        self.passes = _check_passes(passes)
        self.iterations = check_whole("iterations", min(iterations, 2**30), 0)
        self.workers = check_whole("workers", _cores() if workers is None else workers, 1, MAX_WORKERS)
        self.minimum_probability, self.minimum_phi_value = minimum_probability, minimum_phi_value
        self.per_word_topics, self.callbacks = per_word_topics, callbacks
        self.distributed = bool(distributed)
        self._client = None if isinstance(distributed, bool) or not distributed else distributed
        # These have no effect here, but gensim's tools and users' scripts read them.
        self.decay, self.offset, self.gamma_threshold, self.batch = decay, offset, gamma_threshold, batch
        self.update_every, self.eval_every = update_every, eval_every

        is_generator = isinstance(random_state, np.random.Generator)
        self.random_state = random_state if is_generator else utils.get_random_state(random_state)
        seed = int.from_bytes(self.random_state.bytes(8), "little")
        if num_topics == "auto":
            if np.ndim(alpha) or np.ndim(eta):
                raise ValueError(
                    "with num_topics='auto', alpha and eta must each be one number or a name, not an array"
                )
            self._open_priors, num_topics = Priors(alpha, eta), 1
        settings = Settings(
            num_topics, self._link, topic_dependency, word_dependency, half_life, max_keys, seed, bool(reseeding)
        )
        vocabulary = Vocabulary(id2word, max_terms(settings.num_topics))
        super().__init__(State(settings, alpha, eta, None if id2word is None else vocabulary.size()), vocabulary)
        if seed_words is not None:
            most = settings.num_topics if self._open_priors is None else MAX_TOPICS - 1
            self._alignment.state.steer(Steering.of(seed_words, most).for_vocabulary(vocabulary))

        if corpus is None and keys is not None:
            raise ValueError("keys go with a corpus. Pass them to update() with the documents")
        if corpus is not None:
            start = time.perf_counter()
            self.update(corpus, keys=keys, progress=progress)
            self.add_lifecycle_event("created", msg=f"trained {self} in {time.perf_counter() - start:.2f}s")
        warn_of_unknown_seeds(self._alignment.state.steering, vocabulary)

    @classmethod
    def from_lda(cls, lda: LdaModel, **options: Any) -> Self:
        """A model that starts from a trained `LdaModel`'s topics, numbered as they are there.

        It keeps that model's priors and settings, and shares its dictionary. `options` are the constructor's.
        """
        if isinstance(lda, StreamModel):
            lda._check_chosen()
        return convert.from_lda(cls, lda, options)

    @property
    def topic_dependency(self) -> Dependency:
        return self._alignment.state.settings.topic_dependency

    @property
    def word_dependency(self) -> Dependency:
        return self._alignment.state.settings.word_dependency

    @property
    def half_life(self) -> float | None:
        return self._alignment.state.settings.half_life

    @property
    def max_keys(self) -> int:
        return self._alignment.state.keys.max_keys

    # Learning

    def update(
        self,
        corpus: Corpus | Bow,
        chunksize: int | None = None,
        decay: float | None = None,
        offset: float | None = None,
        passes: Passes | None = None,
        update_every: int | None = None,
        eval_every: int | None = None,
        iterations: int | None = None,
        gamma_threshold: float | None = None,
        chunks_as_numpy: bool = False,
        *,
        keys: KeyList = None,
        progress: bool = False,
    ) -> None:
        """Learn one document, or a corpus, which is read once.

        The first corpus gets the constructor's `passes`, and a later one a single pass unless `passes` is given.
        If a document is refused or the corpus raises, those before it stay learned, and the error says how many.
        """
        if passes is None:
            passes = 1 if self._alignment.state.numdocs else self.passes
        if not (passes := passes if passes == 1 else _check_passes(passes)):
            return
        opening = Opening(passes, self._open_priors, self.workers, progress)
        if self.distributed and cluster.is_sharded(corpus):
            cluster.train(self._alignment, corpus, keys, self._client, opening, self._note_opening, PassReporter(self))
            return
        single, corpus = (False, corpus) if self._open_priors is None else sniff(corpus)
        corpus = as_corpus(corpus)
        if single and corpus:
            self._check_chosen()  # A live feed's first document would settle it at two.
        chunksize = self.chunksize if chunksize is None else check_whole("chunksize", chunksize, 1)
        Training(self._alignment, opening, self._note_opening, PassReporter(self)).run(corpus, keys, chunksize)

    def _note_opening(self, opened: Opened) -> None:
        if opened.state.num_topics > 1:
            self._open_priors, self._alignment.vocabulary.max_terms = None, opened.state.max_terms

    def _check_chosen(self) -> None:
        if self._open_priors is not None:
            raise ValueError("num_topics='auto' is chosen from a corpus. Pass one to update() first")

    def observe(self, bow: Bow, key: Hashable = None) -> Step:
        """Learn one document, as the next with this key, and report on it."""
        self._check_chosen()
        chunk = self._alignment.pack(bow, key)
        mixtures, scores = outputs = blank_outputs(1, self._alignment.state.num_topics)
        with self._lock:
            learn_chunk(*self._alignment.align(chunk), ONLY_PASS, 1, outputs)
        return Step(mixtures[0].astype(self.dtype, copy=False), *scores.tolist()[0][:-1])

    def trace(self, corpus: Corpus, keys: KeyList = None, learn: bool = True, *, progress: bool = False) -> Trace:
        """Report on each document in order, as `observe` would.

        With `learn=False` the topics are frozen, the links advance in scratch space, and the model stays as it was.
        """
        self._check_chosen()
        corpus = as_corpus(corpus)
        with self._lock:
            scratch = None if learn else copy(self._alignment.state.keys)
            recorder = Recorder(self._alignment, keys is not None, learn)
        try:
            for chunk in with_progress(self._chunks(corpus, keys), progress, count_documents(corpus), "tracing"):
                outputs = blank_outputs(len(chunk), self.num_topics)
                with self._lock, uninterrupted(chunk):
                    if scratch is None:
                        learn_chunk(*self._alignment.align(chunk), ONLY_PASS, 1, outputs)
                    else:
                        self._alignment.for_reading(chunk.numbering).engine.follow(chunk, scratch, outputs)
                    recorder.add(chunk, *outputs)
        except BaseException as error:
            say_what_was_learned(error, recorder.documents * learn)
            raise
        with self._lock:
            return recorder.finish(self.topic_labels(), self.dtype)

    # Predicting

    def predict_topics(self, given: Bow = (), key: Hashable = None) -> np.ndarray:
        """The mixture of the next document with this key, given the words seen of it so far."""
        chunk = self._alignment.pack(given, key)
        with self._lock:
            state = self._alignment.for_reading(chunk.numbering)
            return state.engine.predict_topics(chunk, state.keys).astype(self.dtype, copy=False)

    def predict_words(self, given: Bow = (), word_ids: Iterable[int] | None = None, key: Hashable = None) -> np.ndarray:
        """The probability that each word, or each of `word_ids`, is the next token of the next document with this key.

        `given` informs the mixture and the dependencies, and never the topics.
        """
        chunk = self._alignment.pack(given, key)
        with self._lock:
            state = self._alignment.current()
            words = np.arange(state.num_terms) if word_ids is None else self._alignment.vocabulary.check_ids(word_ids)
            if not state.num_terms:
                raise ValueError("the model has no words yet, so it can predict none. Train it first")
            probabilities = state.engine.predict_words(chunk, state.keys, words, state.num_terms)
        return probabilities.astype(self.dtype, copy=False)

    def sample_posterior(
        self,
        bow: Bow,
        key: Hashable = None,
        draws: int = 1000,
        *,
        warmup: int = 150,
        thin: int = 3,
        random_state: Any = None,
    ) -> posterior.Posterior:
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
        return posterior.sample(self._alignment, bow, key, draws, warmup, thin, random_state, self.dtype)

    # Describing the topics

    @property
    def stability(self) -> np.ndarray | None:
        """For each topic, from 0 to 1, how well it recurred between the search's runs. None if there was no search.

        It is the overlap of the topic's documents with those of its best match in a run, as a mean over four runs.
        A topic that was given a new theme later has 0.
        """
        return copy(self._alignment.state.stability)

    def topic_labels(self, topn: int = 3) -> list[str]:
        """A short label for each topic, such as `"7: ebola, liberia, outbreak"`, from :meth:`topic_words`.

        A topic that has a name shows that instead, as in `"7: Ebola"`.
        """
        with self._lock:
            texts = dict(enumerate(map(", ".join, self.topic_words(topn)))) | self.topic_names
            return [f"{topic}: {texts[topic]}" if texts[topic] else str(topic) for topic in range(self.num_topics)]

    def topic_words(self, topn: int = 10) -> list[list[str]]:
        """Each topic's words that are both common in it and rare outside it, the most telling first.

        They have the highest p(word | topic) times p(topic | word). A word inside a phrase of the list is left out.
        """
        topn, topics = check_whole("topn", topn, 1), slice(self.num_topics)
        with self._lock:
            state = self._alignment.current()
            tables = state.word_counts, state.long_run[:, topics], state.seeds[:, topics]
            best = distinctive_words(*tables, CANDIDATES_PER_WORD * topn)
            return [without_repeats(map(str, self._alignment.vocabulary.words(ids)), topn) for ids in best]

    def _repr_html_(self) -> str:
        with self._lock:
            size = f"{self.num_topics:,} topics, {self.num_terms:,} words, {self.num_updates:,} documents"
            tokens = self._alignment.current().topic_tokens
            return summary_html(
                type(self).__name__, size, tokens, self.topic_words(8), self.stability, self.topic_names
            )

    @property
    def reseeds(self) -> list[Reseed]:
        """Each time that a topic was emptied for a new theme, oldest first. Otherwise a topic keeps its number."""
        return list(self._alignment.state.reseeds)

    def word_drift(self, topic: int, topn: int = 10) -> drift.WordDrift:
        """The words that a topic has used more, and less, in the last few hundred documents than in the long run."""
        with self._lock:
            self._checked_topics([topic])
            return drift.word_drift(self._alignment.current(), self._alignment.vocabulary, topic, topn)

    def topic_history(self, topic: int, topn: int = 10) -> list[drift.Period]:
        """A topic's top words through the stream, in up to 32 periods of about equal length, with up to 20 words each.

        The history of a reseeded topic starts at its reseeding.
        """
        with self._lock:
            return drift.topic_history(self._alignment.current(), self._alignment.vocabulary, topic, topn)

    # Steering

    @property
    def topic_names(self) -> dict[int, str]:
        """The topics that have names, from `seed_words` or `rename_topics`. Reseeding leaves them alone."""
        return dict(self._alignment.state.steering.names)

    def rename_topics(self, names: Mapping[int, str | None]) -> None:
        """Give these topics names, which show wherever labels do. None takes a name away."""
        self._check_chosen()
        with self._lock:
            state = self._alignment.state
            state.steer(state.steering.renamed(names, state.num_topics))
            state.note_edit()
            self._alignment.hold(state, self._alignment.numbering)  # A renumbered copy would have the old names.

    def topic_distances(self) -> np.ndarray:
        """The distance between each pair of topics, from 0 for the same words to 1 for none in common."""
        with self._lock:
            state = self._alignment.current()
            return similarity.topic_distances(state.word_counts, state.long_run[:, : state.num_topics])

    def suggest_merges(self, max_distance: float = tuning.MERGE_DISTANCE) -> list[list[int]]:
        """Groups of topics that say nearly the same, the most alike first. `merge_topics` takes one group, or all.

        They are the branches of `plots.topic_tree` that join below `max_distance`.
        """
        return similarity.close_groups(self.topic_distances(), max_distance)

    def merge_topics(self, topics: Iterable[int] | Iterable[Iterable[int]]) -> Self:
        """A new model in which these topics are one, or in which each of these lists of topics is.

        A merged topic takes the lowest of its numbers, and the first of its names. The rest keep their order.
        """
        self._check_chosen()
        twin, groups = copy(self), regrouping.merge_groups(topics, self.num_topics)
        return self._regrouped(twin, regrouping.merged(twin.alignment.state, groups))

    def split_topic(self, topic: int, corpus: Corpus) -> Self:
        """A new model in which this topic is two, as the corpus's documents about it divide. It does not learn them.

        The half that has the topic's seed words, or else the larger, keeps its number and name. The other is last.
        """
        self._check_chosen()
        twin, topic = copy(self), check_whole("topic", topic, 0, self.num_topics - 1)
        state = split_topic(twin.alignment, topic, twin._chunks(as_corpus(corpus)), self.workers)
        return self._regrouped(twin, state)

    def _regrouped(self, twin: Self, state: State) -> Self:
        """Give a copy of this model a state with another number of topics."""
        rows, twin._client = twin.alignment, self._client
        rows.hold(state, rows.numbering)
        rows.vocabulary.max_terms = state.max_terms
        return twin

    # Saving

    def _to_record(self, ignore: frozenset[str]) -> Record:
        values, arrays = super()._to_record(ignore)
        return values | {"open_priors": self._open_priors and (*self._open_priors,)}, arrays

    def _restore(self, values: dict[str, Any], arrays: dict[str, Any]) -> None:
        super()._restore(values, arrays)
        if priors := values.get("open_priors"):
            self._open_priors = Priors(*priors)


def _check_passes(passes: Any) -> Passes:
    return "auto" if is_auto(passes) else check_whole("passes", passes, 0)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
