"""`diff` between two models whose vocabularies need not be the same."""

from typing import Any

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import LdaModel


class _Compared:
    """All that gensim's `diff` asks of a model. It wants two objects of one class."""

    def __init__(self, model: LdaModel) -> None:
        self.topics, self.id2word, self.show_topic = model.get_topics(), model.id2word, model.show_topic

    def get_topics(self) -> np.ndarray:
        return self.topics

    def keep(self, words: np.ndarray) -> None:
        if not np.array_equal(words, np.arange(self.topics.shape[1])):
            self.topics = self.topics[:, words]
            self.topics /= self.topics.sum(axis=1, keepdims=True)


def diff(model: LdaModel, other: LdaModel, distance: str, *options: Any) -> tuple[np.ndarray, np.ndarray | None]:
    if not isinstance(other, LdaModel):
        raise ValueError(f"other must be an LdaModel or one of this library's, not {type(other).__name__}")
    first, second = _Compared(model), _Compared(other)
    if distance != "jaccard":  # It compares sets of words, so ids do not matter.
        first_ids, second_ids = _shared_words(first, second)
        if not len(first_ids):
            raise ValueError("the two models have no word in common")
        first.keep(first_ids)
        second.keep(second_ids)
    return LdaModel.diff(first, second, distance, *options)


def _shared_words(first: _Compared, second: _Compared) -> np.ndarray:
    """Each shared word's id in the first model, above its id in the second."""
    sizes = first.topics.shape[1], second.topics.shape[1]
    named = isinstance(first.id2word, Dictionary) and isinstance(second.id2word, Dictionary)
    if not named or first.id2word is second.id2word:
        return np.tile(np.arange(min(sizes)), (2, 1))
    theirs = second.id2word.token2id
    pairs = np.array([(i, theirs[word]) for word, i in first.id2word.token2id.items() if word in theirs], int)
    pairs = pairs.reshape(-1, 2)
    return pairs[(pairs < sizes).all(axis=1)].T
