"""`alpha` and `eta`, in every form."""

import numpy as np
import pytest
from gensim.models import LdaModel
from gensim.test.utils import common_corpus, common_dictionary
from streams import as_bow, assert_same_model, numbered_words

ALPHAS = [None, "symmetric", "asymmetric", 0.3, 2, np.float32(0.1), np.int64(1), [0.1, 0.2, 3], np.arange(1, 4)]
ETAS = [None, "symmetric", 0.01, 2, np.float64(0.1), [0.5] * 12, np.linspace(0.1, 1, 12), np.eye(3, 12) + 0.1]


@pytest.mark.parametrize(("name", "value"), [*(("alpha", a) for a in ALPHAS), *(("eta", e) for e in ETAS)])
@pytest.mark.parametrize("id2word", [common_dictionary, None], ids=["named", "nameless"])
def test_a_given_prior_means_what_it_means_in_gensim(model_class, name, value, id2word):
    model = model_class(common_corpus * 10, 3, id2word, **{name: value})
    lda = LdaModel(None, 3, common_dictionary, **{name: value})
    np.testing.assert_allclose(getattr(model, name), getattr(lda, name), rtol=1e-6)
    assert getattr(model, name).shape == getattr(lda, name).shape
    assert getattr(model, name).dtype == getattr(lda, name).dtype
    assert not getattr(model, f"optimize_{name}")


@pytest.mark.parametrize("eta", ETAS)
def test_topics_are_counts_plus_eta(model_class, eta):
    model = model_class(common_corpus, 3, common_dictionary, eta=eta, passes=3)
    expected = model.state.sstats + model.eta
    np.testing.assert_allclose(model.get_topics(), expected / expected.sum(axis=1, keepdims=True), rtol=1e-5)


def test_omitted_priors_are_automatic(model_class):
    model = model_class(common_corpus, 3, random_state=0)
    assert (model.optimize_alpha, model.optimize_eta) == (True, True)
    assert_same_model(model, model_class(common_corpus, 3, alpha="auto", eta="auto", random_state=0))


def test_automatic_alpha_follows_how_often_topics_are_used(model_class):
    random = np.random.default_rng(0)
    themes = np.kron(np.eye(3), np.full(20, 1 / 20))
    corpus = [as_bow(random.multinomial(30, themes[k])) for k in random.choice(3, 1000, p=[0.5, 0.35, 0.15])]
    model = model_class(corpus, 3, eta=themes + 0.01, random_state=0)
    assert model.alpha[0] > model.alpha[1] > model.alpha[2]


def test_a_larger_alpha_flattens_mixtures(model_class, planted):
    def peak(alpha):
        gamma, _ = model_class(planted.corpus, 8, alpha=alpha, random_state=0).inference(planted.corpus)
        return np.mean(gamma.max(axis=1) / gamma.sum(axis=1))

    assert peak(0.05) > peak(1) > peak(20)


@pytest.mark.parametrize("passes", [1, 5])
def test_seed_words_put_themes_in_the_topics_asked_for(model_class, planted, passes):
    places = np.random.default_rng(0).permutation(8)
    eta = np.full((8, 400), 0.01)
    for place, topic in zip(places, planted.topics, strict=True):
        eta[place, np.argsort(topic)[-3:]] = 30
    model = model_class(planted.corpus, 8, planted.id2word, eta=eta, passes=passes, random_state=0)
    # Only the words that were not seeded count as evidence.
    learned = np.where((eta > 1).any(axis=0), 0, model.state.sstats)
    assert (planted.topics @ learned.T).argmax(axis=1).tolist() == places.tolist()


@pytest.mark.parametrize("strength", [30, 1000])
def test_seeded_topics_gather_their_themes_among_free_ones(model_class, lee, strength):
    dictionary, corpus, _ = lee
    seeds = [["cricket", "test"], ["israeli", "palestinian"], ["qantas", "union"], ["firefighters", "fires"]]
    eta = np.full((20, len(dictionary)), 0.02)
    for topic, words in enumerate(seeds):
        eta[topic, dictionary.doc2idx(words)] = strength
    model = model_class(corpus, 20, dictionary, eta=eta, passes=10, random_state=0)
    related = dictionary.doc2idx(["match", "arafat", "maintenance", "blaze"])
    assert model.state.sstats[:, related].argmax(axis=0).tolist() == [0, 1, 2, 3]


def test_seeds_guide_reads_before_any_training(model_class):
    model = model_class(num_topics=2, id2word=numbered_words(4), eta=[[9, 9, 0, 0], [0, 0, 9, 9]], alpha=0.01)
    assert [topic for topic, _ in model[[(2, 5)]]] == [1]


def test_the_model_keeps_its_own_copy_of_a_prior(model_class):
    alpha, eta = np.ones(3, np.float32), np.ones((3, 12), np.float32)
    model = model_class(None, 3, common_dictionary, alpha=alpha, eta=eta)
    alpha[:], eta[:] = 5, 5
    assert model.alpha.max() == model.eta.max() == 1


@pytest.mark.parametrize(("name", "value"), [("alpha", "asymmetric"), ("eta", 0.3), ("eta", ETAS[-1])])
def test_assigning_a_prior_is_like_passing_it(model_class, name, value):
    given = model_class(common_corpus, 3, common_dictionary, random_state=0, **{name: value})
    assigned = model_class(None, 3, common_dictionary, random_state=0)
    setattr(assigned, name, value)
    assigned.update(common_corpus)
    assert_same_model(assigned, given)


def test_priors_can_be_edited_in_place(model_class):
    model = model_class(common_corpus, 3, common_dictionary, alpha=1, eta=np.ones((3, 12)))
    model.alpha[0] = 4
    model.alpha *= 2
    model.eta[1, common_dictionary.token2id["minors"]] = 1000
    assert dict(model[[]]) == pytest.approx({0: 8 / 12, 1: 2 / 12, 2: 2 / 12})
    assert model.show_topic(1)[0][0] == "minors"
    with pytest.raises(ValueError, match="alpha"):
        model.alpha[0] = -1
    assert model.alpha.tolist() == [8, 2, 2]


@pytest.mark.parametrize("name", ["alpha", "eta"])
def test_optimising_can_be_switched_off_and_on(model_class, planted, name):
    model = model_class(planted.corpus[:20], 8, planted.id2word, random_state=0)
    before = getattr(model, name)
    for wanted in False, True:
        setattr(model, f"optimize_{name}", wanted)
        model.update(planted.corpus)
        assert np.array_equal(getattr(model, name), before) != wanted


@pytest.mark.parametrize("name", ["alpha", "eta"])
@pytest.mark.parametrize("value", [-1, np.nan, np.inf, 1e10, "flat", "0.1", {0: 1}, [1, 2], np.ones((12, 3)), []])
def test_a_bad_prior_is_refused_by_name(model_class, name, value):
    with pytest.raises(ValueError, match=name):
        model_class(None, 3, common_dictionary, **{name: value})
