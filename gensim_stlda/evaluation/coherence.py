"""How topics read: whether each one's top words go together, and whether the topics differ."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import sparse

from ..compat.snapshot import topics_of
from ..data.corpus import Corpus, as_corpus, read_chunks
from ..data.vocabulary import Vocabulary
from ..state.settings import check_whole


def npmi(model: Any, corpus: Corpus, topn: int = 10) -> np.ndarray:
    """Each topic's coherence: the mean normalised pointwise mutual information of the pairs of its top words.

    A pair scores -1 if no document has both words, 0 if they are independent, and 1 if they only occur together.

    :param model: Any model with `get_topics()`, or an array of topics by words.
    :param corpus: The documents in which to count. It is read once.

    >>> npmi([[0.5, 0.4, 0.1], [0.5, 0.1, 0.4]], [[(0, 1), (1, 1)], [(2, 1)]], topn=2).tolist()
    [1.0, -1.0]
    """
    top, num_terms = _top_words(model, check_whole("topn", topn, 2))
    if num_terms < 2:
        raise ValueError("coherence is about pairs of words, and these topics have only one word")
    words, places = np.unique(top, return_inverse=True)
    first, second = (places.reshape(top.shape)[:, side].ravel() for side in np.triu_indices(top.shape[1], 1))
    alone, together, documents = np.zeros(len(words)), np.zeros(len(first)), 0
    for chunk in read_chunks(as_corpus(corpus), None, Vocabulary.of_ids(num_terms), 1):
        ends, ids, counts = chunk.arrays()
        present = (sparse.csr_array((counts, ids, ends), (len(chunk), num_terms))[:, words] > 0).tocsc()
        alone += present.sum(axis=0)
        together += present[:, first].multiply(present[:, second]).sum(axis=0)
        documents += int(np.count_nonzero(np.diff(ends)))
    if not documents:
        raise ValueError("coherence is counted in documents, and this corpus has none with words")
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.log(together * documents / (alone[first] * alone[second])) / np.log(documents / together)
    return np.select([together == 0, together == documents], [-1, 1], scores).reshape(len(top), -1).mean(axis=1)


def diversity(model: Any, topn: int = 10) -> float:
    """The share of all the topics' top words that are distinct: 1 if no two topics have one in common.

    :param model: Any model with `get_topics()`, or an array of topics by words.

    >>> diversity([[0.5, 0.4, 0.1], [0.5, 0.1, 0.4]], topn=2)
    0.75
    """
    top, _ = _top_words(model, check_whole("topn", topn, 1))
    return len(np.unique(top)) / top.size


def _top_words(model: Any, topn: int) -> tuple[np.ndarray, int]:
    """Each topic's most probable word ids, in no order, and the size of the vocabulary."""
    topics = topics_of(SimpleNamespace(get_topics=lambda: model) if isinstance(model, np.ndarray | list) else model)
    topn = min(topn, topics.shape[1])
    return np.array([np.argpartition(-topic, topn - 1)[:topn].copy() for topic in topics]), topics.shape[1]
