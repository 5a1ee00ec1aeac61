import copy
from types import SimpleNamespace

import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import LdaModel
from scipy.stats import mannwhitneyu
from streams import as_bow, assert_same_model, numbered_words, planted_stream, with_topics

from gensim_stlda import DocumentError, StreamingLdaModel, TmLdaModel
from gensim_stlda._core.algorithms.fold_in import fold_in
from gensim_stlda.evaluation import cosine_roc, labelled_pairs, link_roc, perplexity, roc, stream_perplexity

BLOCKS = np.kron(np.eye(2), np.full(10, 0.1))  # Two topics with no word in common.


def fixed(topics, **attributes):
    return SimpleNamespace(get_topics=lambda: topics, **attributes)


# Perplexity


def test_uniform_topics_score_the_vocabulary_size(planted):
    assert perplexity(fixed(np.ones((3, 400))), planted.corpus) == pytest.approx(400, rel=1e-5)


def test_the_score_is_that_of_the_exact_posterior():
    """With n of 12 tokens shown, all from one topic, a hidden one has the probability (n + α) / (n + 2α) / 10."""
    corpus = [[(0, 5), (3, 6), (4, 1)], [(word, 1.5) for word in range(10, 18)]] * 200
    result = stream_perplexity(fixed(BLOCKS, alpha=[0.7, 0.7]), corpus, learn=False)
    shown = 12 - result.tokens
    np.testing.assert_allclose(result.log_likelihood, result.tokens * np.log((shown + 0.7) / (shown + 1.4) / 10), 1e-5)
    assert result.tokens[::2].mean() == pytest.approx(6, abs=0.4)
    assert result.tokens[1::2].mean() == pytest.approx(6, abs=0.4)
    assert result.curve[9] == pytest.approx(np.exp(-result.log_likelihood[:10].sum() / result.tokens[:10].sum()))
    assert perplexity(fixed(BLOCKS), corpus, alpha=0.7) == pytest.approx(result.perplexity)


def test_every_topic_takes_part_and_inference_converges():
    """Against the fixed point of CVB0, found by slow parallel steps, on a document that is about 200 topics."""
    random = np.random.default_rng(0)
    topics = random.dirichlet(np.full(400, 0.1), 200)
    counts = random.multinomial(3000, topics.mean(axis=0))
    words = np.flatnonzero(counts)
    likelihoods, counts, alpha = topics.T[words], counts[words], np.full(200, 0.5)
    responsibilities = np.zeros_like(likelihoods)
    for _ in range(1000):
        responsibilities = likelihoods * (alpha + counts @ responsibilities - responsibilities)
        responsibilities /= responsibilities.sum(axis=1, keepdims=True)
    arrays = np.array([0, len(words)]), words.astype("i4"), counts.astype("f4"), topics.T.astype("f4", order="C")
    (mixture,) = fold_in(*arrays, alpha.astype("f4"), 1e-6, 1000)
    np.testing.assert_allclose(mixture, (alpha + counts @ responsibilities) / 3100, atol=2e-5)


def test_our_models_are_scored_by_their_topics_alone(lee):
    texts, dictionary = lee[2], Dictionary()
    model = StreamingLdaModel([dictionary.doc2bow(text, allow_update=True) for text in texts[:30]], 150, dictionary)
    corpus = [dictionary.doc2bow(text, allow_update=True) for text in texts[30:50]]
    order = np.random.default_rng(0).permutation(150)
    expected = perplexity(fixed(model.get_topics()[order], alpha=model.alpha[order]), corpus)
    assert perplexity(model, corpus) == pytest.approx(expected, rel=1e-4)
    assert perplexity(TmLdaModel(model), corpus) == pytest.approx(expected, rel=1e-4)


def test_noise_never_scores_below_the_vocabulary_size(model_class):
    corpus = [as_bow(counts) for counts in np.random.default_rng(0).multinomial(30, np.full(300, 1 / 300), 1200)]
    model = model_class(corpus[:600], 20, numbered_words(300), passes=3, random_state=0)
    assert perplexity(model, corpus[600:]) >= 300
    assert stream_perplexity(model, corpus[600:]).perplexity >= 300
    assert stream_perplexity(TmLdaModel(model, corpus[:600]), corpus[600:]).perplexity >= 300


def test_the_true_topics_beat_blurred_ones(planted):
    blurred = 0.7 * planted.topics + 0.3 * planted.topics.mean(axis=0)
    assert perplexity(fixed(planted.topics), planted.corpus) < perplexity(fixed(blurred), planted.corpus)


def test_the_corpus_may_come_in_any_form_and_the_seed_picks_the_tokens(planted):
    model, corpus = fixed(planted.topics), planted.corpus[:300]
    score = perplexity(model, corpus)
    assert perplexity(model, (bow for document in corpus for bow in (document, []))) == pytest.approx(score)
    assert stream_perplexity(model, corpus, learn=False, batch_size=7).perplexity == pytest.approx(score)
    assert perplexity(model, corpus, random_state=1) != pytest.approx(score)


def test_an_impossible_word_scores_infinity():
    assert perplexity(fixed(BLOCKS[:1]), [[(0, 20), (15, 20)]]) == np.inf


@pytest.mark.parametrize("learn", [True, False])
def test_a_stream_is_scored_as_a_user_would_score_it(model_class, planted, learn):
    """A document of one token shows nothing when it is scored, so the public calls can give its probability."""
    model = model_class(planted.corpus[:300], 8, planted.id2word, random_state=0)
    before, corpus, keys = copy.deepcopy(model), [[(bow[0][0], 1)] for bow in planted.corpus[300:360]], [0, 1, 2] * 20
    result = stream_perplexity(model, corpus, keys, learn=learn)
    assert_same_model(model, before)
    expected = []
    for bow, key in zip(corpus, keys, strict=True):
        expected.append(np.log(model.predict_words(word_ids=[bow[0][0]], key=key)[0]))
        model.observe(bow, key)
    assert np.allclose(result.log_likelihood, result.tokens * expected, rtol=1e-5) == learn


def test_links_help_where_they_are_planted_and_only_under_the_right_keys(model_class):
    stream = planted_stream(600, length=10, strengths=(50,))
    model = with_topics(model_class, stream.topics, alpha=0.1)
    linked = stream_perplexity(model, stream.corpus, learn=False).perplexity
    apart = stream_perplexity(model, stream.corpus, range(600), learn=False).perplexity
    assert linked < 0.95 * apart
    assert apart == pytest.approx(perplexity(model, stream.corpus), rel=0.01)


def test_a_forecast_is_the_mean_of_the_prior():
    corpus = [[(0, 2)], [(10, 2)]] * 100
    model = TmLdaModel(fixed(BLOCKS, alpha=1.5), corpus)
    result = stream_perplexity(model, corpus, learn=False)
    shown, forecast = 2 - result.tokens, model.predict_topics()[0]
    expected = result.tokens * np.log((shown + 3 * forecast) / (shown + 3) / 10)
    np.testing.assert_allclose(result.log_likelihood, expected, rtol=2e-3)
    assert forecast > 0.65
    assert model.num_pairs == 199


def test_gensims_model_learns_in_batches_on_a_copy(planted):
    lda = LdaModel(planted.corpus[:20], 8, planted.id2word, eval_every=None, random_state=0)
    topics, corpus = lda.get_topics(), planted.corpus[20:420]
    learning, frozen = (stream_perplexity(lda, corpus, learn=learn, batch_size=50) for learn in (True, False))
    np.testing.assert_array_equal(lda.get_topics(), topics)
    np.testing.assert_array_equal(learning.curve[:50], frozen.curve[:50])
    assert learning.perplexity < 0.9 * frozen.perplexity


def test_the_corpus_may_grow_the_dictionary(lee):
    texts, dictionary = lee[2][:80], Dictionary()
    model = StreamingLdaModel(num_topics=4, id2word=dictionary, random_state=0)
    result = stream_perplexity(model, (dictionary.doc2bow(text, allow_update=True) for text in texts))
    assert result.curve[0] == pytest.approx(len(dictionary), rel=1e-3)
    assert np.isfinite(result.curve).all()
    assert model.num_updates == 0


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: perplexity(BLOCKS, [[(0, 9)]]), TypeError, "get_topics"),
        (lambda: perplexity(fixed(-BLOCKS), [[(0, 9)]]), ValueError, "not distributions"),
        (lambda: perplexity(fixed(BLOCKS), [[], []]), ValueError, "nothing to score"),
        (lambda: perplexity(fixed(BLOCKS), [[(0, 9)], [(20, 1)]]), DocumentError, "document 1.*out of range"),
        (lambda: stream_perplexity(fixed(BLOCKS), [], learn=False), ValueError, "nothing to score"),
        (lambda: stream_perplexity(fixed(BLOCKS), [[(0, 9)]]), TypeError, "learn=False"),
        (lambda: roc([1, 2], [True]), ValueError, "one label for each"),
        (lambda: roc([1, np.nan], [True, False]), ValueError, "score 1 is NaN"),
        (lambda: roc([1, 2], ["oil", "gas"]), ValueError, "true or false"),
        (lambda: roc([1, 2], [1, 1]), ValueError, "2 of 2 are positive"),
        (lambda: cosine_roc(np.eye(3), ["a", "b"]), ValueError, "labels for 2 documents"),
        (lambda: link_roc([0.5, 2], ["a", "b"]), TypeError, "trace"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


# ROC


def test_the_curve_and_its_area_match_their_definitions():
    random = np.random.default_rng(0)
    labels = random.random(500) < 0.3
    scores = np.round(random.normal(labels), 1)  # With many ties.
    curve = roc(scores, labels)
    assert curve.auc == pytest.approx(mannwhitneyu(scores[labels], scores[~labels])[0] / labels.sum() / (~labels).sum())
    reached = scores >= curve.thresholds[:, None]
    np.testing.assert_allclose(curve.true_positive_rate, reached[:, labels].mean(axis=1))
    np.testing.assert_allclose(curve.false_positive_rate, reached[:, ~labels].mean(axis=1))


def test_pairs_follow_keys_and_skip_missing_labels():
    labels = ["oil", ["tin"], {"oil", "gas"}, "gas", np.nan, "gas", [], 0, 0]
    keys = ["a", "b", "a", "b", "a", "a", "b", None, np.nan]
    assert [part.tolist() for part in labelled_pairs(labels, keys)] == [[0, 1, 7], [2, 3, 8], [True, False, True]]


def test_links_and_cosines_find_planted_threads(model_class):
    random = np.random.default_rng(0)
    labels, keys = random.integers(2, size=300).tolist(), random.integers(3, size=300).tolist()
    corpus = [as_bow(random.multinomial(20, BLOCKS[label])) for label in labels]
    corpus[100] = []  # It has a label, but the next link passes over it.
    model = with_topics(model_class, BLOCKS, alpha=0.1)
    trace = model.trace(corpus, keys, learn=False)
    assert link_roc(trace, labels).auc == link_roc(trace, labels, "topic_dependency").auc == pytest.approx(1)
    assert cosine_roc(trace, labels).auc == pytest.approx(1)
    assert cosine_roc(model.inference(corpus)[0], labels, keys).auc > 0.99
    assert link_roc(trace, random.permutation(labels)).auc == pytest.approx(0.5, abs=0.12)
