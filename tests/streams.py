"""Streams with known answers, and ways to compare models, for every test module."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from gensim.corpora import Dictionary
from gensim.parsing.preprocessing import STOPWORDS
from gensim.test.utils import datapath
from gensim.utils import simple_preprocess


@dataclass
class Planted:
    corpus: list
    id2word: dict
    topics: np.ndarray
    mixtures: np.ndarray
    strengths: np.ndarray


def as_bow(counts):
    return [(int(word), int(counts[word])) for word in np.flatnonzero(counts)]


def numbered_words(num_terms):
    return {i: f"w{i}" for i in range(num_terms)}


def planted_stream(documents=1500, num_topics=8, num_terms=400, length=40, alpha=0.1, strengths=(0, 20), seed=0):
    """Documents drawn from ST-LDA-D, each with a λ chosen from `strengths`."""
    random = np.random.default_rng(seed)
    topics = random.dirichlet(np.full(num_terms, 0.05), num_topics)
    chosen = random.choice(strengths, documents)
    mixtures = [random.dirichlet(np.full(num_topics, alpha))]
    for strength in chosen[1:]:
        mixtures.append(random.dirichlet(alpha + strength * mixtures[-1]))
    corpus = [as_bow(random.multinomial(length, mixture @ topics)) for mixture in mixtures]
    return Planted(corpus, numbered_words(num_terms), topics, np.array(mixtures), chosen)


def with_topics(model_class, topics, tokens_each=1e7, **options):
    """A model that already knows these topics."""
    options = {"eta": 1e-6, "word_dependency": 0, "random_state": 0} | options
    model = model_class(num_topics=len(topics), id2word=numbered_words(topics.shape[1]), **options)
    model.state.sstats = topics * tokens_each
    return model


@cache
def _lee_texts():
    lines = Path(datapath("lee_background.cor")).read_text(encoding="latin-1").splitlines()
    return [[word for word in simple_preprocess(line, min_len=3) if word not in STOPWORDS] for line in lines]


def lee_articles():
    texts = _lee_texts()
    dictionary = Dictionary(texts)
    dictionary.filter_extremes(no_below=3, no_above=0.5)
    return dictionary, [dictionary.doc2bow(text) for text in texts], texts


def assert_same_model(a, b):
    """Bit for bit, in all that is learned."""
    (a_values, a_arrays), (b_values, b_arrays) = a.alignment.current().to_record(), b.alignment.current().to_record()
    assert a_values == b_values
    for name, array in a_arrays.items():
        np.testing.assert_array_equal(array, b_arrays[name], err_msg=name)
