"""Above 128 topics, a document is fitted against the topics that score highest, whatever their numbers."""

import numpy as np
import pytest
from streams import numbered_words

from gensim_stlda import StreamingLdaModel


def with_counts(counts):
    model = StreamingLdaModel(None, len(counts), numbered_words(counts.shape[1]), alpha=0.01, eta=1e-6)
    model.state.sstats = counts
    return model


@pytest.mark.parametrize("num_topics", [129, 256, 1000])
@pytest.mark.parametrize(("words", "size"), [(60, 32), (100, 64)])
@pytest.mark.parametrize("step", [1, 16, None], ids=["neighbours", "one lane", "scattered"])
def test_the_shortlist_is_the_top_of_the_scores(num_topics, words, size, step):
    """Each topic has one word, so a document's counts are its topics' scores."""
    numbers = np.arange(num_topics)
    topics = np.argsort(numbers % step, kind="stable") if step else np.random.default_rng(0).permutation(numbers)
    bow = [(int(topic), 200 - rank) for rank, topic in enumerate(topics[:words])]
    gamma = with_counts(1000 * np.eye(num_topics)).inference([bow])[0][0]
    assert set(np.flatnonzero(gamma > 0.02)) == set(topics[:size])


def test_renumbering_the_topics_only_renumbers_the_mixtures():
    random = np.random.default_rng(0)
    counts, order = random.gamma(0.02, 1000, (300, 600)), random.permutation(300)
    sizes = [1, 5, 30, 100, 400] * 4
    corpus = [[(int(word), 1) for word in random.choice(600, size, replace=False)] for size in sizes]
    first, second = (with_counts(table).inference(corpus)[0] for table in (counts, counts[order]))
    errors = np.abs(first[:, order] - second).sum(axis=1) / sizes
    assert np.median(errors) < 1e-4
    assert errors.max() < 0.03  # Scores within 0.2% of each other tie for the last place.
