"""The paper's sampler against exact enumeration, then the fast inference against the sampler."""

import copy
from functools import reduce
from itertools import product

import numpy as np
import pytest
from exact_copula import Quadrature, copula_stream, separate_topics
from scipy import sparse, stats
from streams import assert_same_model, lee_articles, numbered_words, planted_stream, with_topics

from gensim_stlda import CopulaLdaModel, DocumentError, StreamingLdaModel
from gensim_stlda.links import frank
from gensim_stlda.links.dirichlet import log_sequence_probability
from gensim_stlda.tuning import GRID_FLOOR

TOPICS = np.array([[0.5, 0.3, 0.1, 0.1], [0.1, 0.2, 0.6, 0.1], [0.2, 0.1, 0.1, 0.6]])
ALPHA = np.array([0.5, 0.1, 0.25])
DOCUMENT, TOKENS = [(0, 2), (2, 1), (3, 1)], [0, 0, 2, 3]


def distance(a, b):
    return abs(a - b).sum() / 2


def spread_out(grid, weights, points=8):
    """The continuous prior that docs/models.md describes, as (value, weight) pairs for the midpoint rule."""
    logs, weights = np.log(grid[1:]), weights[: len(grid)] + GRID_FLOOR
    middles = (logs[1:] + logs[:-1]) / 2
    edges = [2 * logs[0] - middles[0], *middles, 2 * logs[-1] - middles[-1]]
    nodes = [(0, weights[0])]
    for low, high, weight in zip(edges[:-1], edges[1:], weights[1:], strict=True):
        nodes += [(np.exp(low + (high - low) * (i + 0.5) / points), weight / points) for i in range(points)]
    return nodes


def dirichlet_moments(model, strength, exponents):
    """The prior mean of Π θ^n for each row n, by Pólya's urn."""
    prior = ALPHA + strength * model.alignment.current().keys.rows[0, :3].astype(float)

    def rising(start, steps):
        return np.prod(start + np.arange(steps))

    return [np.prod(list(map(rising, prior, row))) / rising(prior.sum(), sum(row)) for row in exponents]


def copula_moments(model, strength, exponents):
    """The same by quadrature. Each topic's marginal is found on a fine grid, and their product on a coarser one."""
    fine, coarse = Quadrature([1], 800), Quadrature(ALPHA, 40)
    fine_tails = 1 - np.append(0, fine.widths.cumsum())
    marginals = []
    for cells in model.alignment.current().keys.rows[0].reshape(len(frank.WIDTHS), -1).T[:3]:
        before = -np.diff(np.interp(fine_tails, frank.EDGES, np.append(0, cells.cumsum(dtype=float))))
        marginals.append(fine.after(min(strength, 700), before).reshape(40, -1).sum(axis=1))
    joint = reduce(np.multiply.outer, marginals)
    powers = [[share**n for n in range(len(TOKENS) + 2)] for share in coarse.mixtures]
    return [np.vdot(joint * powers[0][a], powers[1][b] * powers[2][c]) for a, b, c in exponents]


def recent_topics(model):
    twin = copy.deepcopy(model)
    twin.alignment.current().settings.word_dependency = 0.5
    twin.alpha = ALPHA  # Setting α makes the engine read the settings again.
    return 2 * twin.get_topics(current=True).astype(float) - twin.get_topics()


def enumerate_posterior(model):
    """The joint posterior by (λ, μ, assignment), the values of λ and w, and the mean mixture."""
    settings, priors = model.alignment.current().settings, model.alignment.current().grid_priors
    strengths, odds = [(model.topic_dependency, 1)], [(0.4 / 0.6, 1)]
    if model.topic_dependency == "auto":
        strengths = spread_out(settings.strengths, priors[0], 4)
        odds = spread_out([w / (1 - w) for w in settings.word_weights], priors[1])
    (strengths, strength_prior), (odds, odds_prior) = np.transpose(strengths), np.transpose(odds)
    weights = odds / (1 + odds)

    assignments = np.array(list(product(range(3), repeat=len(TOKENS))))
    counts = np.eye(3, dtype=int)[assignments].sum(axis=1)
    # With one more token in topic k, the moment is the unnormalised mean of θ_k.
    exponents, which = np.unique(
        np.concatenate([counts, *(counts + e for e in np.eye(3, dtype=int))]), axis=0, return_inverse=True
    )
    moments_of = copula_moments if isinstance(model, CopulaLdaModel) else dirichlet_moments
    moments = np.array([moments_of(model, strength, exponents) for strength in strengths])[:, which.reshape(4, -1)]
    long_run, recent = model.get_topics(), recent_topics(model)
    words = np.array([((1 - w) * long_run + w * recent)[assignments, TOKENS].prod(axis=1) for w in weights])
    joint = np.einsum("l,lez,m,mz->elmz", strength_prior, moments, odds_prior, words)
    joint /= joint[0].sum()
    return joint[0], strengths, weights, joint[1:].sum(axis=(1, 2, 3))


def small_model(model_class, strength="auto"):
    """Its recent topics differ from its long-run ones, and its previous document leans to the last topic."""
    weight = "auto" if strength == "auto" else 0.4
    model = with_topics(model_class, TOPICS, alpha=ALPHA, topic_dependency=strength, word_dependency=weight)
    model.update([[(1, 60)], [(2, 30), (1, 30)], [(3, 12), (0, 3)]])
    return model


@pytest.mark.parametrize(("strength", "expected"), [(0, -4.59511985013459), (10, -3.31182706679091)])
def test_known_chances_of_an_assignment(strength, expected):
    prior = 0.5 + strength * np.array([0.7, 0.2, 0.1])
    assert log_sequence_probability(prior, np.array([4, 1, 0])) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("strength", ["auto", 8, 300])
def test_draws_match_exact_enumeration(model_class, strength):
    model = small_model(model_class, strength)
    joint, strengths, weights, mixture = enumerate_posterior(model)
    posterior = model.sample_posterior(DOCUMENT, draws=10_000, warmup=30, thin=1, random_state=0)

    assert posterior.word_ids.tolist() == TOKENS
    seen = np.bincount(np.ravel_multi_index(posterior.assignments.T, [3] * 4), minlength=81) / len(posterior)
    drawn = np.log1p(posterior.topic_dependency)
    assert distance(seen, joint.sum(axis=(0, 1))) < 0.045
    assert distance(posterior.topics.mean(axis=0), mixture) < 0.012
    assert np.mean(drawn == 0) == pytest.approx(joint[strengths == 0].sum(), abs=0.035)
    assert drawn.mean() == pytest.approx(joint.sum(axis=(1, 2)) @ np.log1p(strengths), abs=0.15)
    assert posterior.word_dependency.mean() == pytest.approx(joint.sum(axis=(0, 2)) @ weights, abs=0.02)


def test_the_dependencies_are_continuous(model_class):
    posterior = small_model(model_class).sample_posterior(DOCUMENT, draws=320, warmup=20, random_state=0)
    assert len(set(posterior.topic_dependency)) > 50
    assert len(set(posterior.word_dependency)) > 50


def test_intervals_are_the_betas_quantiles_for_a_new_key(model_class):
    model = with_topics(model_class, np.eye(2), alpha=0.5)
    model.observe([(1, 100)], key="bob")
    posterior = model.sample_posterior([(0, 7), (1, 3)], "alice", 8000, warmup=5, thin=1, random_state=0)
    np.testing.assert_allclose(posterior.interval(0.8)[:, 0], stats.beta.ppf([0.1, 0.9], 7.5, 3.5), atol=0.01)
    assert posterior.interval(of="topic_dependency").tolist() == [0, 0]


def test_a_long_document_moves_freely_between_twin_topics(model_class):
    """Gibbs steps alone would need about as many sweeps as there are tokens."""
    model = with_topics(model_class, np.full((2, 2), 0.5), alpha=1, topic_dependency=1e-3)
    model.observe([(0, 1)])
    posterior = model.sample_posterior([(0, 5000)], draws=1600, warmup=20, random_state=0)
    np.testing.assert_allclose(posterior.interval(0.8)[:, 0], [0.1, 0.9], atol=0.04)


@pytest.mark.parametrize("strength", [20, 30_000])
def test_an_empty_document_draws_from_the_forecast(model_class, strength):
    model = with_topics(model_class, separate_topics(3, 1), alpha=2, topic_dependency=strength)
    model.observe([(0, 30), (1, 10)])
    posterior = model.sample_posterior([], draws=1600, warmup=10, thin=1, random_state=0)
    assert posterior.assignments.shape == (1600, 0)
    assert distance(posterior.topics.mean(axis=0), model.predict_topics()) < 0.02


def compare_with_the_sampler(model, corpus, **options):
    """The fast inference's mean errors by name, and each document's posterior."""
    errors, posteriors = [], []
    for bow in corpus:
        posterior = model.sample_posterior(bow, random_state=0, **options)
        mean, forecast, step = posterior.topics.mean(axis=0), model.predict_topics(bow), model.observe(bow)
        strength = np.log1p(step.topic_dependency) - np.log1p(posterior.topic_dependency).mean()
        weight = step.word_dependency - posterior.word_dependency.mean()
        errors.append([distance(forecast, mean), distance(step.topics, mean), abs(strength), abs(weight)])
        posteriors.append(posterior)
    names = "predict_topics", "observe", "log(1 + λ)", "w"
    return dict(zip(names, np.mean(errors, axis=0).round(3).tolist(), strict=True)), posteriors


def compare_on_a_planted_stream(model_class, documents, **options):
    """Those errors, and how often a 90% interval holds the planted share of a topic that is in use."""
    shape = {"documents": 300 + documents, "num_topics": 8, "num_terms": 1000, "length": 30, "strengths": (0, 20)}
    stream = (copula_stream if model_class is CopulaLdaModel else planted_stream)(**shape)
    model = with_topics(model_class, stream.topics, alpha=0.1, word_dependency="auto")
    model.update(stream.corpus[:300])
    errors, posteriors = compare_with_the_sampler(model, stream.corpus[300:], **options)
    low, high = np.stack([posterior.interval(0.9) for posterior in posteriors], axis=1)
    in_use = np.array([posterior.topics.mean(axis=0) > 0.05 for posterior in posteriors])
    return errors, ((low <= stream.mixtures[300:]) & (stream.mixtures[300:] <= high))[in_use].mean()


def test_the_fast_inference_agrees_with_the_sampler(model_class):
    errors, coverage = compare_on_a_planted_stream(model_class, 12, draws=480, warmup=30, thin=1)
    np.testing.assert_array_less(list(errors.values()), [0.05, 0.05, 1, 0.03])
    assert coverage > 0.6


def test_it_changes_nothing(model_class):
    model, twin = small_model(model_class), small_model(model_class)
    for each in model, twin:
        each.observe(DOCUMENT, key="later")
    for key in None, "unknown":
        model.sample_posterior(DOCUMENT, key, draws=5, warmup=2)
    assert_same_model(model, twin)
    assert model.random_state.bytes(8) == twin.random_state.bytes(8)


@pytest.mark.parametrize("seeded", [int, np.random.default_rng, np.random.RandomState])
def test_a_seed_repeats_the_draws(model_class, seeded):
    model = small_model(model_class)
    a, b, c = (model.sample_posterior(DOCUMENT, draws=21, warmup=2, random_state=seeded(seed)) for seed in (1, 1, 2))
    np.testing.assert_equal(vars(a), vars(b))
    assert len(a) == len(a.assignments) == len(a.chain) == 21
    assert not np.array_equal(a.topics, c.topics)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("num_topics", "alpha", "strength"),
    [(1, "auto", "auto"), (2, 1e-8, 30_000), (3, 1e4, 30_000), (200, "asymmetric", "auto"), (5, 1e-3, 1e-300)],
)
@pytest.mark.parametrize("bow", [[], [(0, 1)], [(1, 10**6), (9, 1)]], ids=["empty", "token", "million"])
def test_extremes_stay_finite(model_class, num_topics, alpha, strength, bow):
    model = model_class([[(0, 500), (1, 1)]], num_topics, numbered_words(10), alpha=alpha, topic_dependency=strength)
    posterior = model.sample_posterior(bow, draws=2, warmup=10, random_state=0)
    np.testing.assert_allclose(posterior.topics.sum(axis=1), 1, rtol=1e-5)
    assert np.isfinite([posterior.topic_dependency, posterior.word_dependency]).all()
    assert posterior.assignments.shape == (2, sum(count for _, count in bow))


def test_an_untrained_model_takes_a_sparse_row_of_new_words(model_class):
    posterior = model_class(num_topics=4).sample_posterior(sparse.csr_array([[0, 2, 1]]), warmup=20, random_state=0)
    assert posterior.word_ids.tolist() == [1, 1, 2]
    np.testing.assert_allclose(posterior.topics.mean(axis=0), 0.25, atol=0.06)


def test_it_follows_a_renumbered_dictionary(model_class, lee):
    dictionary, corpus, texts = lee
    model = model_class(corpus, 5, dictionary, passes=3, random_state=0)
    kept = [(word, count) for word, count in corpus[0] if word % 7]
    before = model.sample_posterior(kept, draws=160, warmup=40, random_state=0)
    dictionary.filter_tokens(bad_ids=range(0, 2000, 7))
    after = model.sample_posterior(dictionary.doc2bow(texts[0]), draws=160, warmup=40, random_state=0)
    assert after.word_ids.tolist() != before.word_ids.tolist()
    assert distance(after.topics.mean(axis=0), before.topics.mean(axis=0)) < 0.06


@pytest.mark.parametrize(
    ("bow", "options", "error", "message"),
    [
        ([(2, 0.5)], {}, DocumentError, "word 2 has a count of 0.5"),
        ([(9, 1)], {}, DocumentError, "id2word has 4 words"),
        (DOCUMENT, {"draws": 0}, ValueError, "draws must be"),
        (DOCUMENT, {"thin": 0}, ValueError, "thin must be"),
        (DOCUMENT, {"warmup": -1}, ValueError, "warmup must be"),
        ([(0, 10**6)], {}, ValueError, "at most 536"),
    ],
)
def test_bad_input_is_named(bow, options, error, message):
    with pytest.raises(error, match=message):
        small_model(StreamingLdaModel).sample_posterior(bow, **options)


def test_too_many_words_are_refused():
    with pytest.raises(DocumentError, match="at most 4,194 different words"):
        StreamingLdaModel(num_topics=1000).sample_posterior([(word, 1) for word in range(5000)])


@pytest.mark.parametrize("options", [{"level": 95}, {"of": "assignments"}])
def test_a_bad_interval_is_named(options):
    posterior = small_model(StreamingLdaModel).sample_posterior(DOCUMENT, draws=2, warmup=0)
    with pytest.raises(ValueError, match=f"{next(iter(options))} must"):
        posterior.interval(**options)


if __name__ == "__main__":  # The figures in docs/models.md.
    dictionary, articles, _ = lee_articles()
    for kind in StreamingLdaModel, CopulaLdaModel:
        print(kind.__name__, "planted", *compare_on_a_planted_stream(kind, 100, warmup=60, thin=1))
        trained = kind(articles[:280], 20, dictionary, passes=5, random_state=0)
        print(kind.__name__, "Lee", compare_with_the_sampler(trained, articles[280:])[0])
