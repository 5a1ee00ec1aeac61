"""The models find what was planted, and nothing where there is nothing."""

import numpy as np
import pytest
from gensim.models import CoherenceModel, LdaModel
from scipy.optimize import linear_sum_assignment
from scipy.special import gammaln
from scipy.stats import spearmanr
from streams import as_bow, assert_same_model, numbered_words, planted_stream, with_topics

from gensim_stlda import StreamingLdaModel
from gensim_stlda.data import spool
from gensim_stlda.evaluation import perplexity, roc, stream_perplexity


def topic_errors(found, planted):
    """The total variation between each planted topic and the one matched to it."""
    distances = np.abs(found[:, None] - planted).sum(axis=2) / 2
    return distances[linear_sum_assignment(distances)]


@pytest.mark.parametrize("passes", [1, 5])
def test_planted_topics_are_recovered(model_class, planted, passes):
    model = model_class(planted.corpus, 8, planted.id2word, passes=passes, random_state=0)
    assert np.median(topic_errors(model.get_topics(), planted.topics)) < 0.15


def test_topics_are_recovered_when_every_count_is_large(model_class):
    stream = planted_stream(documents=300, num_terms=100, strengths=(0,))
    corpus = [[(word, 50 * count) for word, count in bow] for bow in stream.corpus]
    model = model_class(corpus, 8, stream.id2word, passes=10, random_state=0)
    assert np.median(topic_errors(model.get_topics(), stream.topics)) < 0.2


def test_a_shortlist_recovers_many_topics(model_class):
    stream = planted_stream(documents=6000, num_topics=120, num_terms=3000, alpha=0.005, strengths=(0,))
    model = model_class(stream.corpus, 130, stream.id2word, passes=4, random_state=0)
    assert np.mean(topic_errors(model.get_topics(), stream.topics) < 0.45) > 0.8
    assert model.alignment.current().topic_tokens.min() > 0.02 * model.alignment.current().topic_tokens.mean()


def test_planted_strengths_are_recovered():
    stream = planted_stream(documents=1500, length=150, num_terms=2000, strengths=(0, 4, 150))
    trace = with_topics(StreamingLdaModel, stream.topics, alpha=0.1).trace(stream.corpus)
    found, planted = trace.topic_dependency[500:], stream.strengths[500:]
    assert spearmanr(found, planted).statistic > 0.7
    assert roc(trace.link[500:], planted > 0).auc > 0.9
    assert np.median(found[planted == 0]) < 1 < np.median(found[planted == 4]) < 20 < np.median(found[planted == 150])


@pytest.mark.parametrize(("strength", "expected"), [(0, -4.59511985013459), (10, -3.31182706679091)])
def test_surprise_is_the_dirichlet_multinomial_where_words_name_their_topics(strength, expected):
    topics = np.kron(np.eye(3), np.full(10, 0.1))
    model = with_topics(StreamingLdaModel, topics, 1e12, alpha=0.5, topic_dependency=strength)
    model.observe([(0, 7e5), (10, 2e5), (20, 1e5)])
    trace = model.trace([[(1, 1), (2, 1), (3, 1), (4, 1), (11, 1)]], learn=False)
    prior, counts = 0.5 + strength * np.array([0.7, 0.2, 0.1]), np.array([4, 1, 0])
    exact = gammaln(prior.sum()) - gammaln(prior.sum() + 5) + np.sum(gammaln(prior + counts) - gammaln(prior))
    assert exact == pytest.approx(expected)
    assert -5 * trace.surprise[0] - 5 * np.log(0.1) == pytest.approx(exact, abs=1e-3)
    np.testing.assert_allclose(trace.topics[0], (prior + counts) / (prior.sum() + 5), atol=1e-4)


def test_keys_untangle_interleaved_streams(model_class):
    stream = planted_stream(strengths=(100,), alpha=0.3)
    woven = [stream.corpus[part * 500 + i] for i in range(500) for part in range(3)]
    keyed = with_topics(model_class, stream.topics).trace(woven, keys=[0, 1, 2] * 500)
    unkeyed = with_topics(model_class, stream.topics).trace(woven)
    assert keyed.link[:3].tolist() == [0, 0, 0]
    assert keyed.link[3:].mean() > 1 > unkeyed.link[3:].mean()
    assert keyed.surprise.mean() < unkeyed.surprise.mean()


def test_the_least_recently_used_key_is_forgotten(model_class, planted):
    model = model_class(planted.corpus, 8, planted.id2word, max_keys=2, random_state=0)
    for key in "ann", "bo", "ann", "cy":
        model.observe(planted.corpus[0], key)
    np.testing.assert_array_equal(model.predict_topics(key="bo"), model.predict_topics(key="a stranger"))
    assert not np.allclose(model.predict_topics(key="ann"), model.predict_topics(key="a stranger"))


def test_fixed_dependencies_are_reported_as_given(model_class, planted):
    model = model_class(planted.corpus[:100], 8, planted.id2word, topic_dependency=7, word_dependency=0.25)
    step = model.observe(planted.corpus[100])
    assert (step.topic_dependency, step.word_dependency) == pytest.approx((7, 0.25))


def test_new_words_is_the_share_of_unseen_tokens(model_class):
    model = model_class([[(0, 2), (1, 1)]], 2, numbered_words(5))
    assert model.observe([(1, 1), (4, 3)]).new_words == 0.75
    assert model.observe([(1, 1), (4, 3)]).new_words == 0


def gain_from_dependencies(model_class, corpus, id2word):
    linked, plain = (
        stream_perplexity(model_class(corpus[:1000], 8, id2word, passes=5, random_state=0, **off), corpus[1000:])
        for off in ({}, {"topic_dependency": 0, "word_dependency": 0})
    )
    return 1 - linked.perplexity / plain.perplexity


def test_dependencies_help_in_order_and_cost_little_when_shuffled(model_class):
    stream = planted_stream(documents=2500, length=16, strengths=(30,), alpha=0.2)
    shuffled = [stream.corpus[i] for i in np.random.default_rng(0).permutation(2500)]
    assert gain_from_dependencies(model_class, stream.corpus, stream.id2word) > 0.03
    assert gain_from_dependencies(model_class, shuffled, stream.id2word) > -0.01


@pytest.mark.parametrize("num_topics", [10, 200])
def test_noise_cannot_be_predicted(model_class, num_topics):
    random = np.random.default_rng(0)
    noise = [as_bow(random.multinomial(30, np.full(500, 1 / 500))) for _ in range(2000)]
    model = model_class(noise[:1000], num_topics, numbered_words(500), passes=3, random_state=0)
    assert stream_perplexity(model, noise[1000:]).perplexity >= 500
    assert np.exp(model.trace(noise[1000:]).surprise.mean()) >= 500


def test_half_life_halves_a_documents_weight(model_class):
    model = model_class([[(0, 1000)], *[[(1, 1)]] * 99], 2, numbered_words(2), half_life=50)
    assert model.state.sstats[:, 0].sum() == pytest.approx(250, rel=1e-4)


@pytest.mark.parametrize("passes", [1, 5])
def test_lee_articles_beat_gensim_at_equal_passes(model_class, lee, passes):
    dictionary, corpus, texts = lee
    train, test = [bow for i, bow in enumerate(corpus) if i % 10], corpus[::10]
    ours, theirs = (cls(train, 20, dictionary, passes=passes, random_state=0) for cls in (model_class, LdaModel))
    assert perplexity(ours, test) < 0.9 * perplexity(theirs, test)
    coherence = [CoherenceModel(m, texts=texts, coherence="c_npmi", topn=10, processes=1) for m in (ours, theirs)]
    assert coherence[0].get_coherence() > coherence[1].get_coherence()


def test_no_topic_is_dead_or_a_duplicate(model_class, lee):
    dictionary, corpus, _ = lee
    model = model_class(corpus, 20, dictionary, passes=5, random_state=0)
    tokens = model.state.sstats.sum(axis=1)
    assert tokens.min() > 0.1 * tokens.mean()
    tops = [{word for word, _ in model.show_topic(topic)} for topic in range(20)]
    assert max(len(a & b) for i, a in enumerate(tops) for b in tops[:i]) < 8


def test_a_spool_that_outgrows_memory_gives_the_same_model(model_class, monkeypatch):
    corpus = [[(i % 7, 1), (7 + i % 11, 2), (20 + i % 13, 1)] for i in range(10_000)]
    expected = model_class(corpus, 4, passes=2, random_state=0)
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 200_000)  # One chunk fits.
    assert_same_model(model_class(corpus, 4, passes=2, random_state=0), expected)
