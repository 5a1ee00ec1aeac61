"""`passes="auto"` and `num_topics="auto"`, on corpora whose themes are known."""

import io
import logging
import signal
from copy import copy
from itertools import combinations

import numpy as np
import pytest
from gensim.models.callbacks import DiffMetric, Metric
from scipy import sparse
from streams import assert_same_model, numbered_words, planted_stream

from gensim_stlda import CopulaLdaModel, StreamingLdaModel, TmLdaModel, plots, tuning
from gensim_stlda._core import kernel
from gensim_stlda._core.algorithms.agglomeration import merged
from gensim_stlda.evaluation import compare_num_topics
from gensim_stlda.training import opening
from gensim_stlda.training.search import clustering

TERMS = 1500


def themed(themes, length=8, seed=0):
    """Documents that each draw on one theme and on common words, and the themes' distributions."""
    common = 1 / np.arange(1, TERMS + 1)
    topics = 0.7 * np.random.default_rng(0).dirichlet(np.full(TERMS, 0.01), max(themes) + 1)
    topics += 0.3 * common / common.sum()
    edges = (topics.cumsum(axis=1) + np.arange(len(topics))[:, None]).ravel()
    draws = edges.searchsorted(themes[:, None] + 0.999999 * np.random.default_rng(seed).random((len(themes), length)))
    cells = np.repeat(np.arange(len(themes)), length), draws.ravel() % TERMS
    return sparse.csr_array((np.ones(draws.size), cells), (len(themes), TERMS)), topics


def overlaps(model, topics):
    """How much of each theme its best topic has."""
    return np.minimum(model.get_topics()[:, None], topics).sum(axis=2).max(axis=0)


def fit(corpus, num_topics, model_class=StreamingLdaModel, **options):
    return model_class(corpus, num_topics, numbered_words(TERMS), **{"random_state": 0} | options)


@pytest.mark.parametrize("length", [6, 60])
def test_sorted_themes_of_unequal_size_each_get_one_topic(model_class, length):
    corpus, topics = themed(np.repeat(np.arange(12), np.geomspace(100, 1000, 12).astype(int)), length)
    model = fit(corpus, 12, model_class)
    assert overlaps(model, topics).min() > 0.7
    assert model.stability.min() > 0.7 and not model.reseeds


def test_short_texts_about_one_thing_keep_their_words_together():
    corpus, _ = themed(np.arange(3000) % 10, length=6)
    counts = fit(corpus, 10).state.sstats
    np.testing.assert_allclose(counts, counts.round(), atol=1e-3)


def test_short_texts_that_mix_topics_are_found_to():
    stream = planted_stream(documents=6000, length=14, alpha=0.3, strengths=(0,))
    model = StreamingLdaModel(stream.corpus, 8, stream.id2word, random_state=0)
    assert overlaps(model, stream.topics).min() > 0.78
    assert np.abs(model.state.sstats - model.state.sstats.round()).max() > 0.4


@pytest.mark.parametrize("length", [6, 60])
def test_threads_and_chunks_change_nothing(length):
    corpus, _ = themed(np.arange(3000) % 10, length)
    alone, together = fit(corpus, 10), fit(corpus, 10, workers=3, chunksize=7)
    assert_same_model(alone, together)
    np.testing.assert_array_equal(alone.stability, together.stability)


def test_stability_tells_a_theme_from_an_arbitrary_part_of_one():
    themes = np.r_[np.repeat(np.arange(4), 100), np.full(2600, 4)]
    corpus, _ = themed(themes, length=20)
    model = fit(corpus, 10)
    main = model.inference(corpus)[0].argmax(axis=1)
    whole = [np.bincount(main[themes == theme]).argmax() for theme in range(4)]
    assert model.stability[whole].min() > 0.8 > np.delete(model.stability, whole).max()
    assert "stability" in model._repr_html_()


def test_stability_is_saved_and_is_none_without_a_search():
    corpus, _ = themed(np.arange(400) % 4)
    model, file = fit(corpus, 4), io.BytesIO()
    model.save(file)
    np.testing.assert_array_equal(StreamingLdaModel.load(io.BytesIO(file.getvalue())).stability, model.stability)
    assert fit(corpus, 4, passes=3).stability is None and fit(corpus[:5], 4).stability is None


def test_stability_and_names_go_with_an_assigned_state():
    corpus = themed(np.arange(300) % 3)[0]
    searched, plain = fit(corpus, 4), fit(corpus, 4, passes=1)
    searched.rename_topics({1: "kept"})
    model, copula = fit(None, 4), fit(corpus, 4, CopulaLdaModel)
    copula.rename_topics({2: "replaced"})
    model.state = copula.state = searched.state
    np.testing.assert_array_equal(model.stability, searched.stability)
    assert model.topic_names == copula.topic_names == {1: "kept"} and copula.stability is None
    model.state, searched.state.sstats = plain.state, plain.state.sstats
    assert model.stability is None and searched.stability is None


def test_a_model_that_a_callback_keeps_learns_like_the_original():
    class Checkpoint(Metric):
        logger, title, kept = None, "checkpoint", []

        def get_value(self, model, **_):
            self.kept.append(copy(model))

    model = fit(themed(np.arange(300) % 3)[0], 3, callbacks=[Checkpoint()])
    assert_same_model(Checkpoint.kept[-1], model)


@pytest.mark.parametrize(
    "edit",
    [
        lambda model: model.rename_topics({0: "mine"}),
        lambda model: setattr(model, "alpha", 0.3),
        lambda model: setattr(model, "eta", 0.3),
    ],
)
def test_an_edit_during_the_search_is_kept(monkeypatch, edit):
    corpus, search, edits = themed(np.arange(300) % 3)[0], opening.search, [edit]
    model, expected = fit(None, 3), fit(None, 3)
    edit(expected)
    expected.update(corpus)

    def interrupted(*args):
        if edits:
            edits.pop()(model)
        return search(*args)

    monkeypatch.setattr(opening, "search", interrupted)
    model.update(corpus)
    assert_same_model(model, expected)


def test_the_search_does_not_copy_blank_tables():
    state = fit(None, 3).alignment.state
    state.long_run[:] = 1  # A copy that read the table, and so took memory for it, would have these.
    twin = state.blank_copy()
    twin.clock["documents"] = 5
    assert twin.long_run.shape == state.long_run.shape and not twin.long_run.any() and state.numdocs == 0


def test_a_flood_in_the_first_corpus_takes_one_topic():
    corpus, topics = themed(np.arange(2000) % 10, length=12)
    flood = np.zeros((20_000, TERMS), np.int8)
    flood[:, 1000:1012] = 1
    flood[np.arange(10_000), np.random.default_rng(0).integers(TERMS, size=10_000)] = 1
    assert overlaps(fit(sparse.vstack([sparse.csr_array(flood), corpus]), 11), topics).min() > 0.7


@pytest.mark.parametrize("half_life", [None, 10**6])
@pytest.mark.parametrize("length", [6, 40])
def test_a_corpus_larger_than_the_sample_is_counted_once(monkeypatch, length, half_life):
    monkeypatch.setattr(tuning, "SAMPLE_ENTRIES", 1)  # One chunk.
    corpus, topics = themed(np.repeat(np.arange(6), 200_000 // length // 4), length)
    model = fit(corpus, 6, half_life=half_life)
    weights = 0.5 ** (np.arange(corpus.shape[0], 0, -1) / (half_life or np.inf))
    np.testing.assert_allclose(model.state.sstats.sum(axis=0), weights @ corpus, rtol=1e-3)
    assert overlaps(model, topics).min() > 0.8


def test_a_searched_model_goes_on_learning():
    (before, _), (after, topics) = themed(np.arange(600) % 3), themed(np.full(3000, 3), seed=1)
    model = fit(before, 3, reseeding=False)
    model.update(after)
    assert overlaps(model, topics)[3] > 0.6


def test_no_topic_swallows_a_small_corpus(lee):
    dictionary, corpus, _ = lee
    for size in 10, 100:
        model = StreamingLdaModel(corpus, size, dictionary, random_state=0)
        assert np.bincount(model.inference(corpus)[0].argmax(axis=1)).max() < 0.3 * len(corpus)


def test_ctrl_c_during_the_search_leaves_the_model_blank(monkeypatch):
    corpus, _ = themed(np.arange(400) % 4)
    model = fit(None, 4)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(clustering.Documents, "cross", lambda *args: signal.raise_signal(signal.SIGINT))
        model.update(corpus)
    model.update(corpus)
    assert_same_model(model, fit(corpus, 4))


def test_progress_shows_the_search(capsys):
    pytest.importorskip("tqdm")
    fit(themed(np.arange(400) % 4)[0], 4, progress=True)
    assert "searching" in capsys.readouterr().err


@pytest.mark.parametrize("corpus", [[[(0, 1)]] * 50, [[(i, 1)] for i in range(50)], [[], [], []], [[(0, 1)], [(1, 2)]]])
@pytest.mark.parametrize("num_topics", [1, 3, "auto"])
def test_a_corpus_with_nothing_to_find_is_still_learned(corpus, num_topics):
    model = fit(corpus, num_topics)
    assert model.state.sstats.sum() == pytest.approx(sum(count for bow in corpus for _, count in bow))
    assert np.isfinite(model.get_topics()).all()


# The number of topics


@pytest.mark.parametrize("themes", [3, 7, 30])
def test_the_number_of_themes_is_chosen(themes):
    assert fit(themed(np.arange(4000) % themes, length=12)[0], "auto").num_topics == pytest.approx(themes, rel=0.1)


def test_the_choice_waits_for_the_first_corpus_through_a_save():
    corpus, _ = themed(np.arange(1000) % 5, length=12)
    model, file = fit(None, "auto", passes=2, alpha="symmetric"), io.BytesIO()
    with pytest.raises(ValueError, match="chosen from a corpus"):
        model.observe([(0, 1)])
    model.save(file)
    model = StreamingLdaModel.load(io.BytesIO(file.getvalue()))
    model.update(corpus)
    assert model.alpha == pytest.approx([0.2] * 5) and len(model.observe([(0, 1)]).topics) == 5


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.update([(0, 1), (1, 2)]),
        lambda model: setattr(model, "alpha", 0.3),
        lambda model: setattr(model, "eta", 0.3),
        lambda model: setattr(model, "state", fit(None, 1).state),
        CopulaLdaModel.from_lda,
    ],
)
def test_what_would_spoil_the_choice_is_refused(call):
    model = fit(None, "auto")
    with pytest.raises(ValueError, match="num_topics='auto'"):
        call(model)
    model.update([])
    model.update(themed(np.arange(600) % 3, length=12)[0])
    assert model.num_topics == 3


def test_a_theme_that_is_yet_to_come_gets_a_topic_beside_those_chosen():
    corpus, topics = themed(np.arange(600) % 3, length=12)
    with pytest.warns(UserWarning, match="unheard"):
        model = fit(corpus, "auto", seed_words={"later": ["unheard"]})
    assert model.num_topics == 4 and overlaps(model, topics).min() > 0.7


def test_metrics_that_compare_passes_survive_the_choice():
    model = fit(themed(np.arange(300) % 3)[0], "auto", passes=2, callbacks=[DiffMetric()])
    assert np.shape(model.metrics["Diff"]) == (2, model.num_topics)


def test_clusters_in_common_are_counted_once():
    table = clustering.contingency(np.array([0, 0, 1, -1]), np.array([1, 1, 0, 0]))
    assert sorted(zip(table.row, table.col, table.data, strict=True)) == [(0, 1, 2), (1, 0, 1)]


def test_the_table_peaks_at_the_number_of_themes():
    pytest.importorskip("matplotlib")
    pytest.importorskip("pandas")
    table = compare_num_topics(themed(np.arange(1500) % 6, length=12)[0], [3, 6, 12])
    assert table.score.idxmax() == table.stability.idxmax() == 6
    assert table.perplexity[3] > table.perplexity[6] and table.diversity[6] > table.diversity[12]
    assert "6 topics" in plots.num_topics(table).get_title("left")


# The parts, against plain arithmetic


def test_a_sweep_moves_a_document_to_its_best_cluster():
    present = (themed(np.arange(300) % 5)[0] > 0).astype(np.float32)
    dense, labels = present.toarray(), np.random.default_rng(0).integers(5, size=300).astype(np.intc)
    labels[:200] = np.arange(200) % 5
    for last in range(280, 300):
        rows, expected = dense[: last + 1], labels[: last + 1].copy()
        counts, holders = np.eye(5)[expected].T @ rows, rows.sum(axis=0)
        weights = np.linalg.norm(counts, axis=0) / (holders + 5)
        counts[expected[-1]] -= rows[-1]
        ratios = counts / (counts.sum(axis=1, keepdims=True) + 0.1 * rows.sum() / 5) * rows.sum() / holders.clip(1)
        kernel.Clusters(present[: last + 1], expected, 5, 5, 0.1).sweep(last, 0, 1, 0, 0)
        assert expected[-1] == (np.log1p(ratios) @ (weights * rows[-1])).argmax()


def test_merging_is_greedy():
    random = np.random.default_rng(0)
    vectors, sizes = random.random((12, 6)) ** 4, random.integers(1, 50, 12)
    groups = [[k] for k in range(12)]

    def cost(pair):
        (a, b), (m, n) = (vectors[group].sum(axis=0) for group in pair), (sizes[group].sum() for group in pair)
        return (1 - a @ b / np.linalg.norm(a) / np.linalg.norm(b)) ** 2 * m * n / (m + n)

    while len(groups) > 3:
        a, b = min(combinations(groups, 2), key=cost)
        groups = [group for group in groups if group not in (a, b)] + [a + b]
        labels = merged(vectors @ vectors.T, sizes, len(groups))
        assert sorted(np.flatnonzero(labels == k).tolist() for k in set(labels)) == sorted(map(sorted, groups))


# Keys


def test_a_large_panel_of_authors_keeps_its_links():
    corpus, keys = themed(np.arange(30_000) % 3)[0], list(range(15_000)) * 2
    model = fit(corpus[:600], 3)
    assert TmLdaModel(model, corpus, keys).num_pairs == 15_000
    assert np.all(model.trace(corpus, keys).link[15_000:] != 0)


def test_the_first_lost_link_is_logged_once(caplog):
    corpus, _ = themed(np.arange(300) % 3)
    model = fit(corpus, 3, keys=range(300), max_keys=50)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]
    model.update(corpus, keys=range(300))
    assert caplog.text.count("Raise max_keys") == 1
