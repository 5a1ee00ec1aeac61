"""Our models inside gensim's tools and pyLDAvis, and gensim's models inside ours."""

import inspect
import logging
import pickle
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from gensim import matutils, similarities
from gensim.corpora import Dictionary, HashDictionary, MmCorpus
from gensim.models import CoherenceModel, EnsembleLda, LdaModel, LdaMulticore, LdaSeqModel, TfidfModel, callbacks
from gensim.test.utils import common_corpus, common_dictionary
from streams import assert_same_model, lee_articles

from gensim_stlda import ModelFileError


@pytest.fixture
def model(model_class, lee):
    return model_class(lee[1], 8, lee[0], passes=5, random_state=0)


@pytest.fixture(scope="module")
def trained_lda():
    dictionary, corpus, _ = lee_articles()
    return LdaModel(corpus, 6, dictionary, passes=3, alpha="asymmetric", eta=0.05, eval_every=None, random_state=0)


@pytest.fixture
def lda(trained_lda):
    return deepcopy(trained_lda)


def top_words(model, topn=10):
    return [[word for word, _ in model.show_topic(topic, topn)] for topic in range(model.num_topics)]


# Arguments


@pytest.mark.parametrize("method", [name for name, member in vars(LdaModel).items() if inspect.isfunction(member)])
def test_methods_take_gensims_arguments_in_its_order(model_class, method):
    theirs, ours = (inspect.signature(getattr(cls, method)).parameters for cls in (LdaModel, model_class))
    named = [name for name, parameter in theirs.items() if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]
    if "args" in ours:
        with pytest.raises(NotImplementedError, match="Use update"):
            getattr(model_class(), method)(*named[1:])
        return
    assert list(ours)[: len(named)] == named
    changed = {name for name in named if ours[name].default != theirs[name].default}
    assert changed <= {"alpha", "eta", "passes", "ignore"}


def test_it_takes_every_keyword_of_lda_multicore(model_class):
    options = {name: parameter.default for name, parameter in inspect.signature(LdaMulticore).parameters.items()}
    model = model_class(**options | {"corpus": common_corpus, "id2word": common_dictionary, "num_topics": 2})
    assert model.num_updates == len(common_corpus)


def test_it_has_every_attribute_of_an_lda_model(model, lda):
    assert [name for name in vars(lda) if not hasattr(model, name)] == []


def test_the_docs_table_names_every_argument(model_class):
    page = (Path(__file__).parents[1] / "docs/from-gensim.md").read_text(encoding="utf-8")
    named = "".join(line.split("|")[1] for line in page.splitlines() if line.startswith("|"))
    arguments = {*inspect.signature(model_class).parameters, *inspect.signature(model_class().update).parameters}
    assert [name for name in arguments if f"`{name}`" not in named] == []


@pytest.mark.parametrize(
    "option",
    [{"decay": 0.9}, {"offset": 64}, {"update_every": 0}, {"eval_every": 1}, {"gamma_threshold": 1}, {"chunksize": 7}],
    ids=str,
)
def test_arguments_documented_as_idle_change_nothing(model_class, lee, option):
    dictionary, corpus, _ = lee
    plain = model_class(corpus, 4, dictionary, random_state=0)
    model = model_class(num_topics=4, id2word=dictionary, random_state=0, ns_conf={}, batch=True, **option)
    model.update(corpus, chunks_as_numpy=True, iterations=1, **option)
    assert_same_model(model, plain)
    assert all(getattr(model, name) == value for name, value in option.items())


@pytest.mark.parametrize("seeded", [int, np.int64, np.random.RandomState, np.random.default_rng])
def test_every_kind_of_random_state_repeats(model_class, seeded):
    a, b, other = (model_class(common_corpus, 2, common_dictionary, random_state=seeded(seed)) for seed in (1, 1, 2))
    assert_same_model(a, b)
    assert not np.array_equal(a.get_topics(), other.get_topics())


def test_numpy_numbers_serve_as_arguments(model_class):
    options = {"num_topics": 3, "passes": 2, "chunksize": 4, "iterations": 9, "random_state": 5}
    model = model_class(common_corpus, **{name: np.int32(value) for name, value in options.items()})
    assert_same_model(model, model_class(common_corpus, **options))
    assert model.show_topic(np.int64(1), np.int64(3)) == model.show_topic(1, 3)


def test_training_is_logged_and_recorded(model_class, caplog):
    with caplog.at_level(logging.INFO):
        model = model_class(common_corpus, 2, common_dictionary, passes=2)
        model.print_topics()
        model.log_perplexity(common_corpus)
    for line in "PROGRESS: pass 1, at document #9/9", "topic #1", "per-word bound", "lifecycle event":
        assert line in caplog.text
    assert [event["event"] for event in model.lifecycle_events] == ["created"]


# Tools


@pytest.mark.parametrize("measure", ["u_mass", "c_v", "c_npmi"])
def test_coherence_model_scores_the_top_words(model, lee, measure):
    dictionary, corpus, texts = lee
    options = {"corpus": corpus, "texts": texts[:60], "coherence": measure, "topn": 3, "processes": 1}
    with np.errstate(all="ignore"):
        of_model = CoherenceModel(model, **options).get_coherence_per_topic()
        of_words = CoherenceModel(topics=top_words(model), dictionary=dictionary, **options).get_coherence_per_topic()
    np.testing.assert_allclose(of_model, of_words)
    assert np.isfinite(of_model).any()


def test_top_topics_ranks_every_topic(model, lee):
    topics, scores = zip(*model.top_topics(lee[1], topn=10), strict=True)
    assert sorted([word for _, word in topic] for topic in topics) == sorted(top_words(model))
    assert list(scores) == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    "build",
    [
        lambda topics, _: similarities.MatrixSimilarity(topics),
        lambda topics, _: similarities.SparseMatrixSimilarity(topics, num_features=8),
        lambda topics, prefix: similarities.Similarity(prefix, topics, num_features=8, shardsize=100),
    ],
    ids=["dense", "sparse", "sharded"],
)
def test_similarity_indexes_give_cosines_of_mixtures(model, lee, build, tmp_path):
    corpus = lee[1]
    index = build(model[corpus], str(tmp_path / "shard"))
    expected = [[matutils.cossim(query, other) for other in model[corpus]] for query in model[corpus[:2]]]
    np.testing.assert_allclose(index[model[corpus[0]]], expected[0], atol=1e-5)
    np.testing.assert_allclose(index[model[corpus[:2]]], expected, atol=1e-5)


def test_mixtures_serialize_as_a_corpus(model, lee, tmp_path):
    MmCorpus.serialize(str(tmp_path / "topics.mm"), model[lee[1]])
    stored = matutils.corpus2dense(MmCorpus(str(tmp_path / "topics.mm")), 8)
    np.testing.assert_allclose(stored, matutils.corpus2dense(model[lee[1]], 8), rtol=1e-6)


def test_ensemble_lda_finds_planted_topics(model_class, planted):
    options = {"corpus": planted.corpus, "id2word": planted.id2word, "num_topics": 8, "passes": 5}
    ensemble = EnsembleLda(topic_model_class=model_class, num_models=4, random_state=0, **options)
    model = ensemble.generate_gensim_representation()
    assert type(model) is model_class
    assert model.num_topics >= 6
    assert np.abs(model.get_topics()[:, None] - planted.topics).sum(axis=2).min(axis=1).max() < 0.35
    np.testing.assert_allclose(model.get_topics(), ensemble.get_topics(), atol=1e-3)
    assert ensemble[planted.corpus[0]] == model[planted.corpus[0]]


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")
def test_lda_seq_model_starts_from_our_counts(model_class):
    model = model_class(common_corpus, 2, common_dictionary, passes=50, random_state=0)
    before = deepcopy(model)
    brief = {"em_min_iter": 1, "em_max_iter": 1, "lda_inference_max_iter": 2}
    sequence = LdaSeqModel(
        common_corpus, [4, 5], common_dictionary, num_topics=2, initialize="ldamodel", lda_model=model, **brief
    )
    np.testing.assert_array_equal(sequence.sstats, model.state.sstats.T)
    for topic, words in enumerate(top_words(model, 4)):
        assert sequence.print_topic(topic)[0][0] in words
    assert_same_model(model, before)


def test_callback_metrics_run_after_each_pass(model_class, lee, tmp_path):
    dictionary, corpus, _ = lee
    metrics = [
        callbacks.PerplexityMetric(corpus, logger="shell"),
        callbacks.CoherenceMetric(corpus, coherence="u_mass"),
        callbacks.DiffMetric(),
        callbacks.ConvergenceMetric(distance="hellinger", normed=False),
    ]
    model = model_class(corpus, 4, dictionary, passes=4, callbacks=metrics, random_state=0)
    assert {name: len(values) for name, values in model.metrics.items()} == dict.fromkeys(map(str, metrics), 4)
    assert model.metrics["Perplexity"][-1] == pytest.approx(2 ** -model.log_perplexity(corpus))
    assert model.metrics["Perplexity"][-1] < model.metrics["Perplexity"][0]
    assert model.metrics["Convergence"][-1] < model.metrics["Convergence"][0]
    assert_same_model(model, model_class(corpus, 4, dictionary, passes=4, random_state=0))
    # The metrics now hold the model that holds them.
    model.save(tmp_path / "model")
    assert_same_model(model_class.load(tmp_path / "model"), model)


def test_tfidf_weights_give_distinct_topics(model_class, planted):
    weighted = TfidfModel(planted.corpus)[planted.corpus]
    model = model_class(weighted, 8, planted.id2word, passes=10, random_state=0)
    assert model.state.sstats.sum() == pytest.approx(sum(weight for bow in weighted for _, weight in bow), rel=1e-4)
    found = np.sqrt(planted.topics) @ np.sqrt(model.get_topics()).T
    assert (found.max(axis=1) > 0.7).sum() >= 6
    assert model[weighted][3] == model[weighted[3]]


@pytest.mark.parametrize("debug", [True, False])
def test_a_hash_dictionary_serves_as_id2word(model_class, lee, debug):
    dictionary = HashDictionary(id_range=4000, debug=debug)
    model = model_class((dictionary.doc2bow(text) for text in lee[2]), 4, dictionary, passes=3, random_state=0)
    assert model.get_topics().shape == (4, 4000)
    said = dictionary.restricted_hash("said")
    assert model.state.sstats.sum(axis=0).argmax() == said
    assert model.get_term_topics("said", 0) == model.get_term_topics(said, 0)
    assert ("said" in str(model.print_topics())) == debug


def test_pyldavis_shows_the_topics(model, lee):
    gensim_models = pytest.importorskip("pyLDAvis.gensim_models")
    dictionary, corpus, _ = lee
    prepared = gensim_models.prepare(model, corpus, dictionary, sort_topics=False, n_jobs=1, lambda_step=0.5)
    shares = model.state.sstats.sum(axis=1) / model.state.sstats.sum()
    np.testing.assert_allclose(prepared.topic_coordinates["Freq"] / 100, shares, atol=0.03)
    for topic, words in enumerate(top_words(model, 1), 1):
        assert words[0] in set(prepared.topic_info.query(f"Category == 'Topic{topic}'")["Term"])
    assert prepared.to_json()


# diff


@pytest.mark.parametrize("distance", ["kullback_leibler", "hellinger", "jaccard", "jensen_shannon"])
def test_diff_works_both_ways_with_an_lda_model(model_class, model, lda, distance):
    twin = model_class.from_lda(lda)
    expected, _ = lda.diff(lda, distance, 10)
    for first, second in (twin, lda), (lda, twin), (twin, twin):
        np.testing.assert_allclose(first.diff(second, distance, 10)[0], expected, atol=1e-3)
    distances, notes = model.diff(lda, distance)
    assert distances.shape == notes.shape == (8, 6)


def test_diff_follows_words_when_the_dictionary_changes(model):
    yesterday = deepcopy(model)
    model.id2word.filter_tokens(bad_ids=range(0, 1000, 7))
    model.id2word.add_documents([["aardvark"]])
    distances, _ = model.diff(yesterday, "hellinger", normed=False)
    assert distances.diagonal().max() < 0.01
    assert distances[0, 1:].min() > 0.3


def test_diff_refuses_what_it_cannot_compare(model, model_class):
    with pytest.raises(ValueError, match="must be an LdaModel"):
        model.diff(TfidfModel(common_corpus))
    with pytest.raises(ValueError, match="no word in common"):
        model.diff(model_class(id2word=Dictionary([["zzz"]]), num_topics=2))


# Starting from an LdaModel


def test_from_lda_keeps_topics_priors_and_settings(model_class, lda, lee):
    lda.minimum_probability = 0.2
    model = model_class.from_lda(lda, half_life=500)
    np.testing.assert_allclose(model.get_topics(), lda.get_topics(), rtol=1e-4)
    np.testing.assert_array_equal(model.alpha, lda.alpha)
    np.testing.assert_array_equal(model.eta, lda.eta)
    assert (model.id2word, model.minimum_probability, model.half_life, model.num_updates) == (lee[0], 0.2, 500, 300)
    assert [event["event"] for event in model.lifecycle_events] == ["created", "created"]
    ours, theirs = (each.inference(lee[1])[0].argmax(axis=1) for each in (model, lda))
    assert np.mean(ours == theirs) > 0.9


def test_topics_keep_their_numbers_as_learning_goes_on(model_class, lda, lee):
    model = model_class.from_lda(lda, corpus=lee[1])
    assert model.num_updates == 600
    assert model.diff(lda, "hellinger")[0].argmin(axis=1).tolist() == list(range(6))


def test_from_lda_takes_a_dictionary_that_has_grown(model_class, lda):
    expected = top_words(lda)
    bow = lda.id2word.doc2bow(["aardvark"] * 500, allow_update=True)
    model = model_class.from_lda(lda)
    assert top_words(model) == expected
    model.update(bow)
    assert "aardvark" in [words[0] for words in top_words(model)]


def test_from_lda_follows_words_into_another_dictionary(model_class, lda, lee):
    assert top_words(model_class.from_lda(lda, id2word=Dictionary(lee[2]))) == top_words(lda)


def test_from_lda_keeps_seeds_and_needs_no_dictionary(model_class):
    seeds = np.random.default_rng(0).uniform(0.1, 3, (2, 12))
    lda = LdaModel(common_corpus, 2, eta=seeds, random_state=0, dtype=np.float64)
    model = model_class.from_lda(lda)
    np.testing.assert_allclose(model.get_topics(), lda.get_topics(), rtol=1e-5)
    assert model.get_topics().dtype == np.float64
    model.update([(20, 1)])
    assert model.num_terms == 21


def test_from_lda_learns_even_if_that_model_had_no_passes(model_class):
    model = model_class.from_lda(LdaModel(None, 2, common_dictionary, passes=0))
    model.update(common_corpus)
    assert model.num_updates == len(common_corpus)


def test_from_lda_says_what_it_cannot_do(model_class, lda):
    with pytest.raises(TypeError, match="use load"):
        model_class.from_lda("news.lda")
    with pytest.raises(ValueError, match="has 6 topics"):
        model_class.from_lda(lda, num_topics=7)
    lda.clear()
    with pytest.raises(TypeError, match="no state"):
        model_class.from_lda(lda)


@pytest.mark.parametrize("name", ["lda", "lda.gz", "lda.bz2"])
@pytest.mark.parametrize("lda_class", [LdaModel, LdaMulticore])
def test_load_converts_a_saved_gensim_model(model_class, lda_class, name, tmp_path):
    lda = lda_class(num_topics=3, id2word=common_dictionary, random_state=0)
    lda.save(str(tmp_path / name))
    model = model_class.load(tmp_path / name)
    assert type(model) is model_class
    np.testing.assert_allclose(model.get_topics(), lda.get_topics(), rtol=1e-5)
    assert top_words(model) == top_words(lda)


@pytest.mark.parametrize("lost", [".state", ".expElogbeta.npy"])
def test_load_names_the_file_that_was_left_behind(model_class, lda, lost, tmp_path):
    lda.save(str(tmp_path / "lda"))
    (tmp_path / f"lda{lost}").unlink()
    with pytest.raises(ModelFileError, match=f"{lost}.*missing"):
        model_class.load(tmp_path / "lda")


def test_load_reads_plain_pickles_of_either_library(model_class, model, lda, tmp_path):
    for name, each in {"ours": model, "theirs": lda}.items():
        (tmp_path / name).write_bytes(pickle.dumps(each))
    assert_same_model(model_class.load(tmp_path / "ours"), model)
    assert top_words(model_class.load(tmp_path / "theirs")) == top_words(lda)
