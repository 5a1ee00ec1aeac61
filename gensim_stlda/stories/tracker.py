"""`StoryTracker`."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._core.io.chunk import Chunk
from ..data.corpus import Bow, Corpus, KeyList, as_corpus, count_documents, read_chunks, say_what_was_learned
from ..data.learner import Learner
from ..data.progress import with_progress
from ..data.vocabulary import Vocabulary
from ..errors import DocumentError
from ..limits import check_whole
from ..training.signals import uninterrupted
from .alerts import Alert, make_alert
from .state import StoryState, top_words
from .times import one_time, read_times, to_seconds
from .trace import Batch, StoryStep, StoryTrace


class Story(NamedTuple):
    """A story that the tracker still follows."""

    story: int
    """Its id, which is the position of its first document."""
    size: int
    """Its documents so far."""
    words: list[str]


class StoryTracker(Learner[StoryState]):
    """Sorts a stream's documents into stories in one pass, says which are new, and finds the events.

    It needs no threshold and no number of stories, and its memory is bounded.

    :param id2word: The dictionary, which may grow and be renumbered. Without one, words are named by their ids.

    >>> from gensim.test.utils import common_corpus, common_dictionary
    >>> print(StoryTracker(common_dictionary).trace(common_corpus).story[-4:])
    [5 5 5 5]
    """

    _kind = "StoryTracker"
    _state_class = StoryState

    def __init__(self, id2word: Any = None) -> None:
        super().__init__(StoryState(), Vocabulary(id2word))

    @property
    def num_documents(self) -> int:
        """How many documents it has been given, which is the position of the next."""
        return self._alignment.state.position

    def __str__(self) -> str:
        return f"{type(self).__name__}<documents={self.num_documents}>"

    # Learning

    def observe(self, bow: Bow, time: Any = None, key: Hashable = None) -> StoryStep:
        """Take the next document, and report on it from the past alone.

        :param time: A `datetime`, an ISO 8601 string or Unix seconds.
        :param key: Its source, such as an account. A source that joins the feed or repeats itself is not news.
        """
        return self._follow(self._alignment.pack(bow, key), one_time(time)).step()

    def trace(self, corpus: Corpus, times: Any = None, keys: KeyList = None, *, progress: bool = False) -> StoryTrace:
        """Report on each document in order, as `observe` would. The corpus is read once, and must be oldest first.

        If a document is refused or the corpus raises, those before it stay learned, and the error says how many.
        """
        corpus = as_corpus(corpus)
        times = None if times is None else read_times(times, count_documents(corpus))
        return StoryTrace.gather(self._batches(corpus, times, keys, progress), self._alignment.vocabulary, times)

    def update(self, corpus: Corpus, times: Any = None, keys: KeyList = None, *, progress: bool = False) -> list[Alert]:
        """Learn as `trace` does, but keep and return only the alerts."""
        corpus = as_corpus(corpus)
        times = None if times is None else read_times(times, count_documents(corpus))
        return [alert for batch in self._batches(corpus, times, keys, progress) for alert in batch.alerts]

    def _batches(self, corpus: Any, times: np.ndarray | None, keys: KeyList, progress: bool) -> Iterator[Batch]:
        chunks, learned = read_chunks(corpus, keys, self._alignment.vocabulary, 1), 0
        try:
            for chunk in with_progress(chunks, progress, count_documents(corpus), "tracking"):
                seconds = np.full(len(chunk), np.nan) if times is None else to_seconds(times[learned:][: len(chunk)])
                if len(seconds) < len(chunk):
                    raise DocumentError(f"document {learned + len(seconds)}: the times ran out. Give one for each")
                with self._lock, uninterrupted(chunk):
                    batch = self._follow(chunk, seconds)
                    learned += len(chunk)
                yield batch
            if times is not None and len(times) > learned:
                raise DocumentError(f"there are {len(times):,} times for {learned:,} documents. Give one for each")
        except (Exception, KeyboardInterrupt) as error:
            say_what_was_learned(error, learned)
            raise

    def _follow(self, chunk: Chunk, seconds: np.ndarray) -> Batch:
        rows = self._alignment
        with self._lock:
            state, chunk = rows.align(chunk)
            reports, words, weights, news = state.follow(chunk, seconds)
            name = partial(rows.vocabulary.words, numbering=rows.numbering)
            alerts = [make_alert(is_open, position, row, name) for is_open, position, row in news]
            return Batch(reports, words, weights, rows.numbering, alerts)

    # Reading

    def resolve(self, story: int) -> int:
        """The id that a story has now. When two are merged, the older one's id is kept."""
        with self._lock:
            return self._alignment.state.resolve(check_whole("story", story, 0, self.num_documents - 1))

    def top_stories(self, topn: int = 10, num_words: int = 8) -> list[Story]:
        """The largest of the stories that have not retired."""
        topn, num_words = check_whole("topn", topn, 0), check_whole("num_words", num_words, 0)
        with self._lock:
            rows, name = self._alignment.current().used("stories"), self._alignment.vocabulary.words
            largest = rows[np.lexsort((rows["id"], -rows["documents"]))[:topn]]
            return [
                Story(int(row["id"]), int(row["documents"]), top_words(row["profile"], name, num_words))
                for row in largest[largest["documents"] > 0]
            ]

    def open_events(self) -> list[Alert]:
        """The events that have been announced and not yet closed, as they stand now, oldest first."""
        with self._lock:
            rows, name = self._alignment.current().used("events"), self._alignment.vocabulary.words
            return sorted(make_alert(True, self.num_documents - 1, row.tobytes(), name) for row in rows[rows["id"] > 0])
