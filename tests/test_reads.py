"""The reads that are shaped like gensim's."""

import pickle
from copy import deepcopy
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from gensim import matutils
from gensim.corpora import MmCorpus
from gensim.models import LdaModel
from scipy import sparse
from scipy.special import digamma, gammaln, logsumexp
from streams import assert_same_model, with_topics

from gensim_stlda._core.algorithms.divergence import cell_terms


@pytest.fixture
def model(model_class, lee):
    return model_class(lee[1], 8, lee[0], passes=3, random_state=0)


def gensim_twin(model):
    """An LdaModel in the same state."""
    lda = LdaModel(None, model.num_topics, model.id2word, alpha=np.array(model.alpha), eta=np.array(model.eta))
    lda.state.sstats[...] = model.state.sstats
    lda.sync_state()
    return lda


def read_everything(model, corpus):
    return [
        *(model[corpus[0]], list(model[corpus]), model.get_document_topics(corpus[1], per_word_topics=True)),
        *(array.tolist() for array in (*model.inference(corpus, True), model.get_topics(), model.expElogbeta)),
        *(model.show_topics(3), model.print_topics(current=True), model.get_term_topics(3, 0)),
        *(model.log_perplexity(corpus), model.top_topics(corpus, topn=3), model.diff(model)[0].tolist()),
    ]


def test_reads_repeat_and_change_nothing(model, lee):
    corpus, unread = lee[1], deepcopy(model)
    assert read_everything(model, corpus[:40]) == read_everything(model, corpus[:40])
    for each in model, unread:
        each.update(corpus[:50])
    assert_same_model(model, unread)


# Documents


@pytest.mark.parametrize("num_topics", [1, 8, 200])
def test_every_route_gives_the_same_mixtures(model_class, lee, num_topics):
    dictionary, corpus, _ = lee
    model = model_class(corpus, num_topics, dictionary, minimum_probability=0, random_state=0)
    mixtures = list(model[corpus])
    assert mixtures == [model[bow] for bow in corpus] == list(model[corpus[::-1]])[::-1]
    gamma, _ = model.inference(corpus)
    np.testing.assert_allclose(matutils.corpus2dense(mixtures, num_topics).T, gamma / gamma.sum(1)[:, None], rtol=1e-5)
    lengths = [sum(count for _, count in bow) for bow in corpus]
    np.testing.assert_allclose(gamma.sum(axis=1) - model.alpha.sum(), lengths, rtol=1e-3)
    model.workers = 2
    assert list(model[corpus]) == mixtures


def test_mixtures_of_planted_documents_are_recovered(model_class, planted):
    gamma, _ = with_topics(model_class, planted.topics, alpha=0.1).inference(planted.corpus)
    assert np.abs(gamma / gamma.sum(axis=1, keepdims=True) - planted.mixtures).sum(axis=1).mean() < 0.25


def test_an_empty_document_gets_the_prior(model):
    np.testing.assert_allclose(matutils.sparse2full(model[[]], 8), model.alpha / model.alpha.sum(), rtol=1e-6)
    assert list(model[[[], []]]) == [model[[]]] * 2
    assert model.get_document_topics([], per_word_topics=True) == (model[[]], [], [])
    assert model.inference([])[0].shape == (0, 8)


def test_minimum_probability_filters(model, lee):
    bow = lee[1][1]
    every = model.get_document_topics(bow, 0)
    likely = [(topic, share) for topic, share in every if share >= 0.1]
    assert 0 < len(likely) < len(every) == 8
    assert model.get_document_topics(bow, 0.1) == model.__getitem__(bow, eps=0.1) == likely
    model.minimum_probability = 0.1
    assert model[bow] == likely


def test_one_calls_options_stay_with_that_call(model, lee):
    before = model[lee[1][0]]
    detailed = model.get_document_topics(lee[1], 0, per_word_topics=True)
    assert model[lee[1][0]] == before
    assert len(detailed[0]) == 3
    assert len(detailed[0][0]) == 8


@pytest.mark.parametrize("num_topics", [8, 200])
def test_word_topics_add_up_to_words_and_to_mixtures(model_class, lee, num_topics):
    dictionary, corpus, _ = lee
    model = model_class(corpus, num_topics, dictionary, per_word_topics=True, minimum_phi_value=0, random_state=0)
    gamma, sstats = model.inference(corpus[:30], collect_sstats=True)
    expected = np.zeros_like(sstats)
    for bow, row, (_, ranked, counts) in zip(corpus[:30], gamma, model[corpus[:30]], strict=True):
        table = matutils.corpus2dense([pairs for _, pairs in counts], num_topics)
        np.testing.assert_allclose(table.sum(axis=0), [count for _, count in bow], rtol=1e-4)
        np.testing.assert_allclose(table.sum(axis=1) + model.alpha, row, atol=1e-3)
        assert all(np.all(np.diff(column[topics]) <= 0) for column, (_, topics) in zip(table.T, ranked, strict=True))
        expected[:, [word for word, _ in bow]] += table
    np.testing.assert_allclose(sstats, expected, atol=1e-4)


def test_word_topics_line_up_with_the_document_as_given(model):
    bow = [(9, 1), (2, 0), (5, 2), (9, 1)]
    _, ranked, counts = result = model.get_document_topics(bow, per_word_topics=True, minimum_phi_value=0)
    assert [word for word, _ in ranked] == [word for word, _ in counts] == [9, 2, 5, 9]
    assert [sum(count for _, count in pairs) for _, pairs in counts] == pytest.approx([2, 0, 2, 2], abs=1e-5)
    assert list(model.get_document_topics([bow] * 300, None, 0, True)) == [result] * 300


def test_minimum_phi_value_filters(model, lee):
    _, _, every = model.get_document_topics(lee[1][0], None, 0, True)
    _, _, large = model.get_document_topics(lee[1][0], None, 0.3, True)
    assert large == [(word, [pair for pair in pairs if pair[1] >= 0.3]) for word, pairs in every] != every


@pytest.mark.parametrize("storage", ["list", "disk", "csr", "coo"])
def test_a_transformed_corpus_is_indexed_like_its_source(model, lee, storage, tmp_path):
    corpus, path = lee[1][:20], str(tmp_path / "corpus.mm")
    expected = [model[bow] for bow in corpus]
    if storage == "disk":
        MmCorpus.serialize(path, corpus)
        corpus = MmCorpus(path)
    elif storage != "list":
        corpus = sparse.csr_array(matutils.corpus2csc(corpus).T).asformat(storage)
    topics = model[corpus]
    assert (len(topics), list(topics), list(topics)) == (20, expected, expected)
    assert [topics[3], topics[np.int64(4)], topics[-1]] == [expected[3], expected[4], expected[-1]]
    assert (list(topics[2:9:3]), len(topics[2:9]), list(topics[5:5])) == (expected[2:9:3], 7, [])
    if storage != "list":
        assert list(topics[[7, 1]]) == list(topics[np.array([7, 1])]) == [expected[7], expected[1]]
    with pytest.raises(IndexError):
        topics[20]


def test_a_transformed_corpus_is_lazy_and_picklable(model, lee):
    corpus = lee[1]
    topics = model[corpus]
    model.update(corpus)
    assert topics[0] == model[corpus[0]] == pickle.loads(pickle.dumps(topics))[0]
    assert list(model[iter(corpus)]) == list(topics)
    with pytest.raises(RuntimeError, match="cannot be indexed"):
        model[iter(corpus)][0]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_dtype_casts_what_is_returned(model_class, lee, dtype):
    dictionary, corpus, _ = lee
    model = model_class(corpus, 4, dictionary, dtype=dtype, minimum_probability=0)
    mixture, _, counts = model.get_document_topics(corpus[0], per_word_topics=True)
    arrays = [model.get_topics(), model.alpha, model.eta, model.expElogbeta, *model.inference(corpus, True)]
    pairs = [mixture[0], counts[0][1][0], model.show_topic(0)[0], model.get_term_topics(0)[0]]
    assert {value.dtype for value in arrays + [value for _, value in pairs]} == {np.dtype(dtype)}
    for chances in model.get_topics()[0], np.array(mixture)[:, 1]:
        assert chances.sum(dtype=float) == pytest.approx(1, abs=100 * float(np.finfo(dtype).eps))


# Topics


def test_topic_readers_agree_with_gensims_on_the_same_state(model_class, lee):
    model = model_class(lee[1], 5, lee[0], alpha=0.3, eta=0.07, passes=2, random_state=0)
    lda = gensim_twin(model)
    np.testing.assert_allclose(model.get_topics(), lda.get_topics(), rtol=1e-4)
    np.testing.assert_allclose(model.state.get_lambda(), lda.state.get_lambda(), rtol=1e-4)
    np.testing.assert_allclose(model.expElogbeta, lda.expElogbeta, rtol=1e-3)
    np.testing.assert_allclose(model.get_topic_terms(-1), lda.get_topic_terms(-1), rtol=1e-4)
    for word in "police", 17, np.int64(17), -1:
        np.testing.assert_allclose(model.get_term_topics(word, 1e-5), lda.get_term_topics(word, 1e-5), rtol=1e-3)
    assert model.print_topics(num_words=4) == lda.print_topics(num_words=4)
    assert model.print_topic(2, 4) == lda.print_topic(2, 4)


@pytest.mark.parametrize("num_topics", [1, 7, 17, 140])
@pytest.mark.parametrize("current", [False, True])
def test_top_words_are_the_head_of_each_sorted_topic(model_class, lee, num_topics, current):
    model = model_class(lee[1], num_topics, lee[0], random_state=0)
    lee[0].add_documents([["unlearned"] * 2])
    topics = model.get_topics(current=current)
    np.testing.assert_allclose(topics.sum(axis=1), 1, rtol=1e-5)
    for topn in 1, 2, 33, 10**9:
        shown = model.show_topics(-1, topn, formatted=False, current=current)
        for topic in {0, num_topics // 2, num_topics - 1}:
            ids, chances = map(list, zip(*model.get_topic_terms(topic, topn, current=current), strict=True))
            assert len(set(ids)) == min(topn, model.num_terms)
            np.testing.assert_allclose(chances, np.sort(topics[topic])[::-1][:topn], rtol=1e-5)
            np.testing.assert_allclose(chances, topics[topic, ids], rtol=1e-5)
            assert [word for word, _ in shown[topic][1]] == [lee[0][i] for i in ids]


def test_show_topics_picks_the_largest(model):
    sizes = model.state.sstats.sum(axis=1)
    assert model.show_topics(3, 5, formatted=False) == [(k, model.show_topic(k, 5)) for k in np.argsort(-sizes)[:3]]
    assert [topic for topic, _ in model.show_topics(-1)] == list(range(8))
    assert model.show_topics(0) == model.show_topic(0, 0) == []
    assert len(model.show_topic(0, None)) == model.num_terms


def test_a_missing_topic_or_word_is_named(model):
    with pytest.raises(IndexError, match="no topic 8"):
        model.show_topic(8)
    with pytest.raises(IndexError, match="no word 9999"):
        model.get_term_topics(9999)
    with pytest.raises(KeyError, match="aardvark"):
        model.get_term_topics("aardvark")


def test_without_id2word_ids_stand_for_words(model_class, lee):
    model = model_class(lee[1], 4, random_state=0)
    assert model.num_terms == len(model.id2word) == len(lee[0])
    assert model.show_topic(0) == [(str(word), chance) for word, chance in model.get_topic_terms(0)]
    assert model[[(3, 1), (10**6, 5)]] == model[[(3, 1)]]
    assert model.inference([[(3, 1), (10**6, 5)]], True)[1].sum() == pytest.approx(1)


def test_exp_elog_beta_is_kept_until_the_topics_change(model, lee):
    assert model.expElogbeta is model.expElogbeta
    for change in partial(model.update, lee[1][0]), partial(model.id2word.filter_tokens, [0]):
        before = model.expElogbeta
        change()
        assert model.expElogbeta is not before
        np.testing.assert_array_equal(model.expElogbeta, np.exp(model.state.get_Elogbeta()))
    with pytest.raises(AttributeError, match="sstats"):
        model.expElogbeta = before


# The state


def test_counts_written_in_place_become_the_topics(model_class, planted):
    model = model_class(num_topics=8, id2word=planted.id2word, eta=0)
    model.state.sstats[...] = planted.topics * 1000
    model.sync_state()
    np.testing.assert_allclose(model.get_topics(), planted.topics, atol=1e-6)
    model.state.sstats *= 2
    model.state.sstats[3][7] += 500
    np.testing.assert_allclose(model.state.sstats.sum(axis=1), 2000 + 500 * (np.arange(8) == 3), rtol=1e-5)


def test_copies_of_the_counts_are_tied_to_nothing(model):
    before, counts = deepcopy(model), model.state.sstats
    for copy in counts.copy(), counts + 0, counts[[0, 1]], deepcopy(counts), pickle.loads(pickle.dumps(counts)):
        model.update([(0, 1)])
        before.update([(0, 1)])
        copy[0] = 1
        copy *= 2
    assert_same_model(model, before)
    assert type(counts.sum(axis=0)) is np.ndarray
    assert repr(counts).startswith("array(")


def test_an_assigned_state_is_a_copy(model_class, model, lee):
    other, before = model_class(num_topics=8, id2word=lee[0]), deepcopy(model)
    other.state = model.state
    assert_same_model(other, model)
    other.update(lee[1])
    assert_same_model(model, before)
    with pytest.raises(ValueError, match="8 topics"):
        model_class(num_topics=3, id2word=lee[0]).state = model.state
    with pytest.raises(TypeError, match="clear"):
        model.state = None


def test_clear_keeps_the_topics_and_forgets_the_stream(model, lee):
    topics = model.get_topics()
    model.clear()
    np.testing.assert_array_equal(model.get_topics(), topics)
    np.testing.assert_allclose(model.get_topics(current=True), topics, rtol=1e-5)
    assert model.observe(lee[1][-1]).link == 0


# The bound


@pytest.mark.parametrize("eta", [0.02, 5, "vector"])
@pytest.mark.parametrize("grown", [False, True], ids=["", "grown"])
def test_the_bound_is_gensims_on_the_same_state(model_class, lee, eta, grown):
    dictionary, corpus, texts = lee
    eta = np.linspace(0.01, 1, len(dictionary)) if eta == "vector" else eta
    model = model_class(corpus[:200], 6, dictionary, eta=eta, passes=3, random_state=0)
    held_out = [dictionary.doc2bow(text, allow_update=grown) for text in texts[270:]] + [[]]
    lda, (gamma, _) = gensim_twin(model), model.inference(held_out)
    for ratio in 1, 7.5:
        expected = lda.bound(held_out, gamma[:, None], ratio)
        assert model.bound(held_out, gamma, ratio) == pytest.approx(expected, rel=2e-5)
        assert model.bound(held_out, gamma[:, None], ratio) == model.bound(held_out, gamma, ratio)
    assert model.bound(held_out) > model.bound(held_out, gamma)
    for total in None, 1000:
        assert model.log_perplexity(held_out, total) == pytest.approx(lda.log_perplexity(held_out, total), rel=2e-3)


def test_the_bound_is_exact_where_chances_underflow(model_class):
    model = with_topics(model_class, np.eye(2), alpha=1e-4, eta=1e-4, tokens_each=100)
    corpus, gamma = [[(0, 5), (1, 2)]], np.array([[[7, 1e-4]]], np.float32)
    assert model.bound(corpus, gamma) == pytest.approx(gensim_twin(model).bound(corpus, gamma), rel=1e-5)
    assert model.bound(corpus, gamma) < -1e4 < model.bound(corpus)


def dirichlet_divergence(posterior, prior):
    logs = digamma(posterior) - digamma(posterior.sum(axis=1, keepdims=True))
    normalisers = [gammaln(each.sum(axis=1)) - gammaln(each).sum(axis=1) for each in (posterior, prior)]
    return SimpleNamespace(
        logs=logs, total=np.sum(normalisers[0] - normalisers[1]) + np.sum((posterior - prior) * logs)
    )


@pytest.mark.parametrize("eta", ["auto", "table"])
def test_the_bound_is_right_when_each_topic_has_its_own_prior(model_class, lee, eta):
    dictionary, corpus, _ = lee
    eta = np.random.default_rng(0).uniform(0.01, 1, (6, len(dictionary))) if eta == "table" else eta
    model = model_class(corpus, 6, dictionary, eta=eta, half_life=200, random_state=0)
    gamma, posterior = model.inference(corpus)[0].astype(float), model.state.get_lambda().astype(float)
    topics = dirichlet_divergence(posterior, posterior - model.state.sstats)
    mixtures = dirichlet_divergence(gamma, np.tile(model.alpha.astype(float), (len(corpus), 1)))
    words = sum(
        np.array(bow)[:, 1] @ logsumexp(logs[:, None] + topics.logs[:, np.array(bow)[:, 0]], axis=0)
        for bow, logs in zip(corpus, mixtures.logs, strict=True)
    )
    assert model.bound(corpus, gamma) == pytest.approx(words - mixtures.total - topics.total, rel=1e-5)


def test_the_bounds_cell_terms_are_scipys():
    random = np.random.default_rng(0)
    priors = 10 ** random.uniform(-8, 4, 300)
    for prior, count in zip(priors, priors * (10 ** random.uniform(-2, 6, 300) - 0.005), strict=True):
        expected = gammaln(prior + count) - gammaln(prior) - count * digamma(prior + count)
        assert cell_terms(np.array([[count]]), np.array([[prior]])) == pytest.approx(expected, rel=1e-7, abs=1e-7)


def test_the_bound_reads_any_corpus_once(model, lee):
    corpus = lee[1]
    assert model.log_perplexity(iter(corpus)) == model.log_perplexity(corpus)
    assert model.bound(matutils.corpus2csc(corpus).T) == model.bound(corpus)


def test_the_bound_says_what_it_lacks(model_class, model, lee):
    with pytest.raises(ValueError, match="at least one word"):
        model.log_perplexity([[]])
    with pytest.raises(ValueError, match="total_docs"):
        model.log_perplexity(lee[1], 0)
    with pytest.raises(ValueError, match="gamma needs 8"):
        model.bound(lee[1], np.ones((5, 8)))
    with pytest.raises(ValueError, match="no words yet"):
        model_class().bound(lee[1])
