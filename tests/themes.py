"""Streams of documents on themes that share no words, so that every answer about them is known."""

import numpy as np
from streams import as_bow, with_topics

from gensim_stlda import StreamingLdaModel

THEMES, WORDS = 8, 50
TOPICS = np.kron(np.eye(THEMES), np.full(WORDS, 1 / WORDS))


def documents_on(themes, length=30, seed=0):
    random = np.random.default_rng(seed)
    return [as_bow(random.multinomial(length, TOPICS[theme])) for theme in themes]


def random_themes(documents, among=THEMES):
    return np.random.default_rng(1).integers(among, size=documents)


def trace_of(corpus, keys=None, model_class=StreamingLdaModel, **options):
    return with_topics(model_class, TOPICS, **options).trace(corpus, keys, learn=False)


def theme_of(word):
    return int(word.removeprefix("w")) // WORDS
