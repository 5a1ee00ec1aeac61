"""Corpora and timers for the benchmarks. Import it first: it holds NumPy's BLAS to one thread."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import json
import logging
import re
import time

import numpy as np
import smart_open
from gensim.corpora import Dictionary
from gensim.matutils import Sparse2Corpus, corpus2csc
from gensim.parsing.preprocessing import STOPWORDS

from gensim_stlda import Vectorizer
from gensim_stlda.experiments import stream

logging.getLogger("gensim").setLevel(logging.ERROR)
WORD = re.compile(r"[^\W\d_]{3,}")
SHAPES = {"tweets": 8, "news": 70, "papers": 1200}  # Tokens a document.


def state_of_the_union():
    """The paragraphs as (corpus, dictionary)."""
    vectorizer = Vectorizer(phrases=False)
    counts = vectorizer.fit_transform(stream.state_of_the_union().texts)
    return [bow for bow in Sparse2Corpus(counts, documents_columns=False) if len(bow) >= 3], vectorizer.dictionary


def labelled(path):
    """A JSON Lines file as (corpus, dictionary, each document's label number or -1 unless it has just one).

    The words are as a plain gensim script would count them, and a document needs two.
    """
    with smart_open.open(path, encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    texts = [[word for word in WORD.findall(row["text"].lower()) if word not in STOPWORDS] for row in rows]
    dictionary = Dictionary(texts)
    dictionary.filter_extremes(3, 0.5, None)
    kept = [
        (bow, row["labels"]) for text, row in zip(texts, rows, strict=True) if len(bow := dictionary.doc2bow(text)) > 1
    ]
    numbers = {}
    labels = [numbers.setdefault(names[0], len(numbers)) if len(names) == 1 else -1 for _, names in kept]
    return [bow for bow, _ in kept], dictionary, np.array(labels)


def synthetic(shape, num_terms, tokens, themes=200, seed=0):
    """Documents on up to four themes each, with a Zipf law of words, as (corpus, id2word)."""
    random, length = np.random.default_rng(seed), SHAPES[shape]
    documents = tokens // length
    ranks = (num_terms ** random.random((documents, length))).astype(int) - 1
    theme = np.take_along_axis(random.integers(themes, size=(documents, 4)), random.geometric(0.6, ranks.shape) % 4, 1)
    # A third of the tokens are common to every theme, and each theme ranks the vocabulary its own way for the rest.
    words = np.where(random.random(ranks.shape) < 1 / 3, ranks, (ranks + theme * (num_terms // themes)) % num_terms)
    corpus = [list(zip(*(part.tolist() for part in np.unique(row, return_counts=True)), strict=True)) for row in words]
    return corpus, {i: f"w{i}" for i in range(num_terms)}


def as_matrix(corpus, num_terms):
    return corpus2csc(corpus, num_terms, np.float32).T.tocsr()


def as_tokens(bow):
    return [str(word) for word, count in bow for _ in range(int(count))]


def timed(call):
    """The call's result and its seconds."""
    start = time.perf_counter()
    result = call()
    return result, time.perf_counter() - start


def best_seconds(call, budget=0.3, at_least=1):
    """The fastest of as many runs as fit the budget. Under a second, one run may be mostly a garbage collection."""
    times = []
    while len(times) < max(at_least, 2 * (sum(times) < 1)) or (sum(times) < budget and len(times) < 20):
        times.append(timed(call)[1])
    return min(times)


def readable(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"
