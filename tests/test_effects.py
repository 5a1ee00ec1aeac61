"""Comparisons between groups. `python tests/test_effects.py` prints the planted figures of docs/comparing.md."""

from dataclasses import replace
from datetime import date
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import linalg, optimize, sparse, stats
from statsmodels.stats.multitest import multipletests
from streams import as_bow, numbered_words, with_topics
from themes import THEMES, TOPICS, WORDS, documents_on, random_themes, trace_of

from gensim_stlda import StreamingLdaModel
from gensim_stlda.analysis.regression import ClusteredRegression
from gensim_stlda.state.history import Reseed

SHIFTS = np.array([0.8, -0.8, 0.5, -0.5, 0, 0, 0, 0])  # Of the second group's log weights.


def author_means(groups, random):
    weights = np.exp(groups[:, None] * SHIFTS + 0.4 * random.normal(size=(len(groups), len(SHIFTS))))
    return weights / weights.sum(axis=1, keepdims=True)


GROUP_MEANS = np.array([author_means(np.full(200_000, g), np.random.default_rng(0)).mean(axis=0) for g in (0, 1)])


def planted_trace(length, authors, seed, trained=False):
    """Authors of unequal output in two groups, on topics that overlap. Also each document's group."""
    random, common = np.random.default_rng(seed), 1 / np.arange(1, 401)
    topics = 0.8 * random.dirichlet(np.full(400, 0.05), len(SHIFTS)) + 0.2 * common / common.sum()
    keys = random.permutation(np.repeat(np.arange(authors), random.integers(10, 80, authors)))
    mixtures = random.gamma(author_means(np.arange(authors) % 2, random)[keys]) + 1e-99
    corpus = sparse.csr_array(random.multinomial(length, mixtures / mixtures.sum(axis=1, keepdims=True) @ topics))
    if trained:
        model = StreamingLdaModel(corpus, len(topics), numbered_words(400), random_state=seed)
    else:
        model = with_topics(StreamingLdaModel, topics, alpha=1 / len(SHIFTS))
    trace = model.trace(corpus, keys.tolist(), learn=False)
    order = optimize.linear_sum_assignment(np.sqrt(topics) @ np.sqrt(model.get_topics()).T, maximize=True)[1]
    return replace(trace, topics=trace.topics[:, order], prior_tokens=trace.prior_tokens[order]), keys % 2


def coverage(length, authors, streams, trained=False):
    """How often intervals hold the true effect, and how much of it the estimates keep, corrected and not."""
    truth, covered, kept = GROUP_MEANS[1] - GROUP_MEANS[0], [], []
    for seed in range(streams):
        trace, groups = planted_trace(length, authors, seed, trained)
        effects = trace.effects(groups)
        covered.append((effects.low <= truth) & (truth <= effects.high))
        plain = trace.topics[groups == 1].mean(axis=0) - trace.topics[groups == 0].mean(axis=0)
        kept.append(np.array([effects.estimate, plain]) @ truth / (truth @ truth))
    return np.mean(covered), *np.mean(kept, axis=0)


@pytest.fixture(scope="module")
def trace():
    return trace_of(documents_on(random_themes(240)), np.arange(240) // 12)


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {"side": np.repeat(list("bacab") * 4, 12), "my age": random.normal(50, 9, 240)}, range(240, 0, -1)
    )


# The regression


def test_errors_and_freedom_match_their_definitions():
    random = np.random.default_rng(0)
    clusters = random.permutation(np.repeat([3, 9, 4, 0, 7, 8], [1, 2, 5, 9, 13, 30]))
    design, outcomes = np.c_[np.ones(60), clusters % 2, random.integers(4, size=60)], random.normal(size=(60, 2))
    found, weights = ClusteredRegression(design, clusters).fit(outcomes), np.linalg.pinv(design)
    residual = np.eye(60) - design @ weights
    for term, row in enumerate(weights):
        rows = [clusters == cluster for cluster in set(clusters)]
        sums = np.array([row[r] @ linalg.inv(linalg.sqrtm(residual[r][:, r])) @ residual[r] for r in rows])
        eigenvalues = np.linalg.eigvalsh(sums @ sums.T)
        np.testing.assert_allclose(found.value[term], row @ outcomes)
        np.testing.assert_allclose(found.variance[term], np.square(sums @ outcomes).sum(axis=0))
        np.testing.assert_allclose(found.freedom[term], eigenvalues.sum() ** 2 / np.square(eigenvalues).sum())


def test_equal_clusters_give_the_t_test_of_their_means(trace):
    plain, groups = replace(trace, prior_tokens=None), np.arange(240) // 12 % 2
    means = trace.topics.reshape(10, 2, 12, THEMES).mean(axis=2, dtype=float)
    expected, effects = stats.ttest_ind(means[:, 1], means[:, 0]), plain.effects(groups, level=0.9)
    np.testing.assert_allclose(effects[["low", "high"]].T, expected.confidence_interval(0.9))
    np.testing.assert_allclose(effects.p_value, expected.pvalue)
    np.testing.assert_allclose(effects.q_value, multipletests(expected.pvalue, method="fdr_bh")[1])


def test_single_documents_give_statsmodels_hc2(trace, table):
    effects = replace(trace, prior_tokens=None).effects(table, range(240)).query("topic == 2")
    design = np.c_[np.ones(240), table.side == "b", table.side == "c", table["my age"]]
    expected = sm.OLS(trace.topics[:, 2].astype(float), design).fit(cov_type="HC2", use_t=True)
    assert effects.term.tolist() == ["side[T.b]", "side[T.c]", "my age"]
    assert effects.versus.fillna("").tolist() == ["a", "a", ""]
    np.testing.assert_allclose(effects.estimate, expected.params[1:])
    np.testing.assert_allclose(effects.high - effects.estimate, 1.98 * expected.bse[1:], rtol=0.02)


# Planted effects


@pytest.mark.parametrize(("length", "authors"), [(8, 40), (100, 8)])
def test_intervals_cover_the_truth(length, authors):
    covered, corrected, plain = coverage(length, authors, 40)
    assert 0.9 <= covered <= 0.98
    if length == 8:
        assert plain < 0.85
        assert corrected == pytest.approx(1, abs=0.07)


def test_shorter_documents_are_no_effect():
    themes = [0] * 900 + [1] * 100
    trace = trace_of(documents_on(themes, 3) + documents_on(themes, 100), range(2000), alpha=0.2)
    groups = np.arange(2000) // 1000
    assert trace.topics[1000:, 0].mean() - trace.topics[:1000, 0].mean() > 0.2
    np.testing.assert_allclose(trace.effects(groups).estimate, 0, atol=1e-3)


def test_without_keys_neighbours_are_not_taken_for_independent():
    trace, random = trace_of(documents_on(np.repeat(random_themes(160), 10))), np.random.default_rng(0)
    draws = [np.repeat(random.integers(2, size=160), 10) for _ in range(15)]
    assert np.mean([trace.effects(groups).p_value < 0.05 for groups in draws]) < 0.1
    assert np.mean([trace.effects(groups, range(1600)).p_value < 0.05 for groups in draws]) > 0.3


def test_other_seeds_are_matched_and_widen_the_intervals():
    trace, groups = planted_trace(30, 40, 0)
    moved = trace.topics + np.outer(groups, [0.1, 0, 0, 0, 0, 0, 0, 0])
    moved[:, 5] = np.random.default_rng(0).permutation(moved[:, 5])
    other = replace(trace, topics=moved[:, ::-1])
    alone, widened = trace.effects(groups), trace.effects(groups, other_seeds=[other, other])
    assert widened.recurs.tolist() == [topic != 5 for topic in range(8)]
    np.testing.assert_array_equal(widened.estimate, alone.estimate)
    np.testing.assert_allclose(widened.high[[1, 2, 3, 4, 6, 7]], alone.high[[1, 2, 3, 4, 6, 7]])
    assert widened.high[0] > alone.estimate[0] + 0.2


# Covariates


def test_every_spelling_gives_the_same_effects(trace, table):
    expected = trace.effects(table).estimate
    for covariates in table.to_dict("list"), table.to_dict("records"), table.convert_dtypes(dtype_backend="pyarrow"):
        np.testing.assert_allclose(trace.effects(covariates).estimate, expected)
    np.testing.assert_allclose(trace.effects(table.set_axis([0, 1], axis=1)).estimate, expected)
    with_author = table.assign(author=trace.keys)
    pd.testing.assert_frame_equal(trace.effects(with_author, "author"), trace.effects(table))
    pd.testing.assert_frame_equal(trace.effects(with_author, formula="side"), trace.effects(table.side))


def test_a_formula_may_transform_its_covariates(trace, table):
    curved = trace.effects(table.assign(unused=None), formula="side + poly(`my age`, 2)")
    expected = trace.effects(table.assign(square=table["my age"] ** 2))
    np.testing.assert_allclose(curved.high[: 2 * THEMES], expected.high[: 2 * THEMES])
    turned = trace.effects(table, formula="C(side, contr.treatment('b'))")
    np.testing.assert_allclose(turned.estimate[:THEMES], -trace.effects(table.side).estimate[:THEMES])


def test_times_count_in_years(trace):
    years = np.arange(240) + 1800
    for times in (
        [date(year, 1, 1) for year in years],
        years.astype(str).astype("datetime64[s]"),
        [f"{year}-01-01" for year in years],
    ):
        np.testing.assert_allclose(trace.effects(times).estimate, trace.effects(years).estimate, atol=1e-7)


def test_missing_values_and_empty_documents_are_left_out(table):
    corpus, keys = documents_on(random_themes(240)), list(range(240))
    sides = pd.Categorical(["z", None, " ", *table.side[3:]], ["z", " ", "c", "b", "a"])
    effects = trace_of([[], *corpus[1:]], keys).effects({"side": sides})
    pd.testing.assert_frame_equal(effects, trace_of(corpus[3:], keys[3:]).effects({"side": sides[3:]}))
    assert set(effects.versus) == {"c"}


def test_a_group_of_one_cluster_has_no_interval(trace):
    effects = trace.effects(["a"] * 120 + ["b"] * 108 + ["c"] * 12)
    assert effects.estimate.notna().all()
    assert (effects.low.isna() == effects.q_value.isna()).all()
    assert (effects.low.isna() == (effects.term == "x[T.c]")).all()


def test_a_reseeded_topic_counts_from_its_birth(trace, table):
    ages = table["my age"].to_numpy()
    late = replace(trace, reseeds=[Reseed(2, 100, 0), Reseed(3, 240, 0)]).effects(ages).set_index("topic")
    pd.testing.assert_series_equal(
        late.loc[2, "estimate":"high"], trace.effects(np.r_[[np.nan] * 100, ages[100:]]).loc[2, "estimate":"high"]
    )
    assert late.estimate[1] == pytest.approx(trace.effects(ages).estimate[1])
    assert np.isnan(late.estimate[3])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"covariates": [1, 2]}, "2 values for 240 documents"),
        ({"covariates": "side"}, "one value for each document"),
        ({"covariates": {}}, "one or more columns"),
        ({"covariates": ["a"] * 240}, "nothing to compare"),
        ({"covariates": [None] * 240}, "no document has"),
        ({"covariates": [0] * 239 + [np.inf]}, "inf for document 239"),
        ({"covariates": {"a": range(240), "b": range(0, 480, 2)}}, "b follows from"),
        ({"covariates": (np.arange(240) // 12).astype(str)}, "single cluster"),
        ({"formula": "side + sid"}, "sid"),
        ({"formula": "side * C(`my age`)"}, "720 terms"),
        ({"formula": "party"}, "names none"),
        ({"formula": "share ~ side"}, "left side"),
        ({"clusters": [1]}, "clusters has 1 values"),
        ({"other_seeds": [None]}, "other_seeds"),
        ({"level": 95}, "0.95"),
    ],
)
def test_bad_input_is_named(trace, table, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        trace.effects(**{"covariates": table} | arguments)


# Prevalence


def test_prevalence_intervals_are_those_of_the_clusters_means(trace):
    years = [2020] * 120 + [2022] * 108 + [2023] * 12
    shares, (low, high) = trace.prevalence(years, "year"), trace.prevalence_intervals(years, "year")
    means = trace.topics[:120].reshape(10, 12, THEMES).mean(axis=1, dtype=float)
    share = shares.iloc[0].to_numpy()
    margin = stats.t.ppf(0.975, 9) * stats.sem(means) / (share * (1 - share))
    np.testing.assert_allclose(high.iloc[0], 1 / (1 + (1 / share - 1) * np.exp(-margin)), rtol=1e-5)
    assert ((low < shares) & (shares < high)).all(axis=1).tolist() == [True, False, True, False]
    assert low.isna().all(axis=1).tolist() == [False, True, False, True]


# Words


def test_group_words_are_the_groups_own_within_the_topic():
    """In topic 0, group b favours word 1, and one of its authors word 2. It also favours a word of topic 1."""
    random, keys = np.random.default_rng(0), np.arange(600) % 20
    rates = np.tile(TOPICS[:2].sum(axis=0), (600, 1))
    rates[keys >= 10, 1] *= 3
    rates[keys == 10, 2] *= 40
    rates[keys >= 10, WORDS] *= 9
    corpus, model = [as_bow(counts) for counts in random.poisson(20 * rates)], with_topics(StreamingLdaModel, TOPICS)
    trace, groups = model.trace(corpus, keys, learn=False), np.where(keys < 10, "a", "b")
    words = trace.group_words(model, iter(corpus), groups, 0, topn=WORDS).query("group == 'b'").set_index("word")
    assert words.index[0] == "w1"
    assert words.score["w1"] > 5 > 2 > words.score["w2"]
    assert f"w{WORDS}" not in words.index
    counts = np.array([[dict(bow).get(word, 0) for word in range(WORDS)] for bow in corpus])
    expected = [counts[groups == group, 1].sum() / counts[groups == group].sum() for group in "ba"]
    np.testing.assert_allclose(words[["probability", "elsewhere"]].iloc[0], expected, rtol=1e-4)
    for wrong in corpus[1:], corpus * 2:
        with pytest.raises(ValueError, match="corpus that was traced"):
            trace.group_words(model, wrong, groups, 0)
    with pytest.raises(ValueError, match="two different values"):
        trace.group_words(model, corpus, ["a"] * 600, 0)


if __name__ == "__main__":
    for trained, length, authors in product((False, True), (8, 100), (8, 60)):
        figures = coverage(length, authors, 50, trained)
        print(
            f"{trained=} {length=} {authors=}: covered {figures[0]:.1%}, kept {figures[1]:.0%}, plain {figures[2]:.0%}"
        )
