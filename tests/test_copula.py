"""CopulaLdaModel against quadrature and planted streams. Run with `-s` to see the figures in docs/models.md."""

from functools import cache

import numpy as np
import pytest
from exact_copula import Quadrature, copula_stream, next_quantiles, separate_topics
from scipy.stats import gamma, spearmanr
from streams import as_bow, numbered_words, with_topics

from gensim_stlda import CopulaLdaModel, StreamingLdaModel
from gensim_stlda.links import frank

LENGTHS = [1, 5, 20, 50, 1000]


@pytest.mark.parametrize(("strength", "expected"), [(0, 0.75), (5, 0.816829), (30, 0.934394)])
def test_known_means(strength, expected):
    """α = 0.5, previous u = (0.9, 0.3), counts (4, 1). The first check vouches for the other tests' quadrature."""
    exact = Quadrature([0.5, 0.5], 1000)
    joint = exact.after_point(strength, (0.9, 0.3)) * exact.likelihood([4, 1])
    assert exact.mean_mixture(joint)[0] == pytest.approx(expected, abs=5e-6)

    model = with_topics(CopulaLdaModel, np.eye(2), alpha=0.5, topic_dependency=strength)
    model.observe([(0, 1)])
    cells = model.alignment.current().keys.rows[0].reshape(len(frank.WIDTHS), -1)
    cells[:] = 1e-9
    cells[np.searchsorted(frank.EDGES, [1 - 0.9, 1 - 0.3]) - 1, [0, 1]] = 1
    assert model.predict_topics([(0, 4), (1, 1)])[0] == pytest.approx(expected, abs=0.03)


def errors_on_a_pair(random, num_topics, length, related):
    """Errors on the second of two documents: the mixture's at a fixed λ and an inferred one, and log(1 + λ)'s."""
    alpha, strength = random.choice([0.05, 0.1, 0.2, 0.5, 1], num_topics), random.choice([4, 15, 60])
    first = random.random(num_topics)
    variables = gamma.ppf([first, next_quantiles(random, strength * related, first)], alpha)
    topics = separate_topics(num_topics, 2000)
    documents = random.multinomial(length, variables / variables.sum(axis=1, keepdims=True) @ topics)
    counts = documents.reshape(2, num_topics, -1).sum(axis=2)

    fixed, inferring = (
        with_topics(CopulaLdaModel, topics, alpha=alpha, topic_dependency=choice) for choice in (strength, "auto")
    )
    exact, grid = Quadrature(alpha, 200 if num_topics == 2 else 48), inferring.alignment.current().settings.strengths
    before, likelihood = exact.independent * exact.likelihood(counts[0]), exact.likelihood(counts[1])
    joints = np.array([exact.after(value, before) * likelihood for value in grid])
    prior = inferring.alignment.current().grid_priors[0, : len(grid)]
    posterior = prior * joints.reshape(len(grid), -1).sum(axis=1)

    fixed, inferred = (model.trace(map(as_bow, documents), learn=False) for model in (fixed, inferring))
    return (
        abs(fixed.topics[1] - exact.mean_mixture(exact.after(strength, before) * likelihood)).sum() / 2,
        abs(inferred.topics[1] - exact.mean_mixture(np.tensordot(prior, joints, 1))).sum() / 2,
        np.log1p(inferred.topic_dependency[1]) - np.average(np.log1p(grid), weights=posterior),
    )


@cache
def errors(length, related=True):
    random = np.random.default_rng(length)
    return np.transpose([errors_on_a_pair(random, 2 + case % 2, length, related) for case in range(30)])


@pytest.mark.parametrize("length", LENGTHS)
def test_the_mixture_matches_quadrature(length):
    for name, distances in zip(("fixed", "inferred"), errors(length)[:2], strict=True):
        print(f"{length} tokens, λ {name}: mean {distances.mean():.3f}, most {distances.max():.3f}")
        assert distances.mean() < 0.015
        assert distances.max() < 0.08


@pytest.mark.parametrize("length", [5, 50])
def test_the_mixture_matches_quadrature_for_unrelated_documents(length):
    fixed, inferred, _ = errors(length, related=False)
    print(f"{length} tokens, unrelated: most {fixed.max():.3f} with λ wrongly fixed, {inferred.max():.3f} inferred")
    assert fixed.mean() < 0.03
    assert inferred.max() < 0.03


@pytest.mark.parametrize(("length", "limit"), list(zip(LENGTHS, [0.05, 0.1, 0.2, 0.6, 1.2], strict=True)))
def test_the_inferred_strength_matches_quadrature(length, limit):
    error = abs(errors(length)[2]).mean()
    print(f"{length} tokens: mean error in log(1 + λ) {error:.2f}")
    assert error < limit


def test_at_zero_it_is_plain_lda(planted):
    options = {"topic_dependency": 0, "word_dependency": 0, "random_state": 1, "passes": 2}
    copula, dirichlet = (
        kind(planted.corpus[:400], 8, planted.id2word, **options) for kind in (CopulaLdaModel, StreamingLdaModel)
    )
    np.testing.assert_array_equal(copula.get_topics(), dirichlet.get_topics())
    np.testing.assert_allclose(copula.predict_topics(), copula.alpha / copula.alpha.sum(), rtol=1e-5)
    step = copula.observe(planted.corpus[399])
    assert step.topic_dependency == step.link == 0


@pytest.mark.parametrize("strength", [0, 1e-300, 1e-3])
def test_a_vanishing_strength_gives_ldas_posterior(strength):
    alpha = np.array([0.05, 0.3, 2])
    model = with_topics(CopulaLdaModel, np.eye(3), alpha=alpha, topic_dependency=strength)
    model.observe([(0, 50)])
    expected = alpha + np.array([0, 4, 1])
    np.testing.assert_allclose(model.observe([(1, 4), (2, 1)]).topics, expected / expected.sum(), atol=1e-4)


def test_it_remembers_how_much_the_previous_document_said():
    """A Dirichlet link keeps only a mixture, which is (½, ½) after either document."""
    forecasts = []
    for length in 1, 200:
        model = with_topics(CopulaLdaModel, np.eye(2), alpha=1, topic_dependency=100)
        model.observe([(0, length), (1, length)])
        forecasts.append(model.predict_topics([(0, 5)])[0])
    assert forecasts[0] > forecasts[1] + 0.1


@pytest.mark.parametrize("length", [10, 40, 400])
def test_inferred_strengths_rank_the_planted_ones(length):
    planted = (0, 5, 20, 100)
    stream = copula_stream(length=length, strengths=planted)
    inferred = with_topics(CopulaLdaModel, stream.topics, alpha=0.1).trace(stream.corpus).topic_dependency[500:]
    medians = [np.median(inferred[stream.strengths[500:] == strength]) for strength in planted]
    correlation = spearmanr(inferred, stream.strengths[500:]).statistic
    print(f"{length} tokens: medians {np.round(medians)}, rank correlation {correlation:.2f}")
    assert np.all(np.diff(medians) > 0)
    assert correlation > (0.5 if length == 10 else 0.75)


def completion_perplexity(model, corpus):
    """Predict half of each document from the other half, then learn it."""
    random = np.random.default_rng(0)
    log_chance = tokens = 0
    for bow in corpus:
        words, counts = np.transpose(bow)
        given = random.binomial(counts, 0.5)
        seen = [(word, count) for word, count in zip(words.tolist(), given.tolist(), strict=True) if count]
        log_chance += (counts - given) @ np.log(model.predict_words(seen, words))
        tokens += (counts - given).sum()
        model.update(bow)
    return np.exp(-log_chance / tokens)


@pytest.mark.parametrize(
    ("length", "strength", "least_gain"), [(10, 20, 0.05), (10, 100, 0.05), (40, 20, 0.015), (40, 100, 0.015)]
)
def test_it_predicts_its_own_streams_better_than_the_dirichlet_model(length, strength, least_gain):
    stream = copula_stream(3000, length=length, strengths=(strength,))
    scores = []
    for kind in CopulaLdaModel, StreamingLdaModel:
        model = with_topics(kind, stream.topics, alpha=0.1)
        model.update(stream.corpus[:1000])
        scores.append(completion_perplexity(model, stream.corpus[1000:]))
    gain = 1 - scores[0] / scores[1]
    print(f"{length} tokens, λ = {strength}: perplexity {scores[0]:.0f} against {scores[1]:.0f}, {gain:.1%} lower")
    assert gain > least_gain


@pytest.mark.parametrize("num_topics", [1, 2, 17, 1000])
@pytest.mark.parametrize("strength", ["auto", 1e-6, 400, 30_000])
@pytest.mark.parametrize("alpha", ["auto", "asymmetric", 1e-8, 1e4, "wild"])
def test_extremes_stay_finite(num_topics, strength, alpha):
    """The longest documents pass 2^24 tokens a topic, where float32 can no longer add 1."""
    random = np.random.default_rng(0)
    if alpha == "wild":
        alpha = 10.0 ** random.integers(-8, 4, num_topics)
    model = CopulaLdaModel(None, num_topics, numbered_words(60), alpha=alpha, topic_dependency=strength, random_state=0)
    shapes = [(1, 1), (10**6, 1), (20_000, 50), (1, 1), (3, 10), (3 * 10**8, 3), (1, 5)] * 2
    corpus = [[(word, count) for word in random.choice(60, size, replace=False).tolist()] for count, size in shapes]
    trace = model.trace(corpus)
    assert np.isfinite([trace.topic_dependency, trace.word_dependency, trace.link, trace.surprise]).all()
    assert trace.topics.min() >= 0
    np.testing.assert_allclose(trace.topics.sum(axis=1), 1, rtol=1e-4)
    cells = model.alignment.current().keys.rows[0].reshape(len(frank.WIDTHS), -1)[:, :num_topics]
    np.testing.assert_allclose(cells.sum(axis=0), 1, rtol=1e-4)
    assert model.predict_words(corpus[0]).sum() == pytest.approx(1, rel=1e-4)
