"""Seed words, names, merges and splits, on planted themes."""

import io
import warnings
from copy import deepcopy

import numpy as np
import pytest
from gensim.corpora import Dictionary, HashDictionary
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaModel
from streams import assert_same_model
from test_new_themes import TERMS, THEMES, WORDS, documents, joined, mixed, with_themes

from gensim_stlda import StreamingLdaModel


def own_words(theme, count=2):
    """The words that best mark a theme."""
    return [WORDS[i] for i in np.argsort(-(THEMES[theme] ** 3 / THEMES.sum(axis=0) ** 2))[:count]]


def overlap(model, topic, theme):
    return np.minimum(model.get_topics()[topic], THEMES[theme]).sum()


def texts_of(matrix):
    return [[WORDS[i] for i in matrix.indices[a:b]] for a, b in zip(matrix.indptr, matrix.indptr[1:], strict=False)]


def reloaded(model):
    model.save(file := io.BytesIO())
    return type(model).load(io.BytesIO(file.getvalue()))


SEEDS = {"five": own_words(5), "two": own_words(2)}


# Seed words


@pytest.mark.parametrize("passes", ["auto", 1, 5])
def test_the_first_topics_gather_the_seeded_themes(model_class, passes):
    model = model_class(mixed(2000), 8, WORDS, passes=passes, seed_words=SEEDS, random_state=0)
    assert min(overlap(model, 0, 5), overlap(model, 1, 2)) > 0.75
    assert model.topic_names == {0: "five", 1: "two"}
    assert model.topic_labels()[:2] == ["0: five", "1: two"]
    state = model.alignment.state
    assert model.eta.ndim == 1 and not state.seeds.size and state.eta_per_count > 0


def test_seeds_reach_topics_beyond_a_shortlist():
    model = StreamingLdaModel(mixed(2000), 200, WORDS, passes=1, seed_words=SEEDS, random_state=0)
    assert min(overlap(model, 0, 5), overlap(model, 1, 2)) > 0.7


def test_a_chosen_number_of_topics_has_room_for_the_seeds():
    seeds = {str(theme): own_words(theme) for theme in range(6)}
    model = reloaded(StreamingLdaModel(None, "auto", WORDS, seed_words=seeds, random_state=0))
    assert model.topic_labels() == ["0: 0"]
    model.update(mixed(1000, themes=3))
    assert model.num_topics >= 7
    assert min(overlap(model, theme, theme) for theme in range(3)) > 0.75


def test_an_eta_table_steers_the_search():
    eta = np.full((8, TERMS), 0.01)
    eta[6, np.argsort(-THEMES[1])[:2]] = 50
    assert overlap(StreamingLdaModel(mixed(2000), 8, WORDS, eta=eta, random_state=0), 6, 1) > 0.75


@pytest.mark.parametrize("passes", ["auto", 1])
def test_a_topic_waits_for_a_seed_that_arrives_later(passes):
    texts = texts_of(joined(mixed(1500), mixed(1800, 9)))
    seed = own_words(8)[0]
    texts[1500:] = [["novel" if word == seed else word for word in text] for text in texts[1500:]]
    words = Dictionary()
    first = [words.doc2bow(text, allow_update=True) for text in texts[:1500]]
    with pytest.warns(UserWarning, match="'Novel'") as caught:
        model = StreamingLdaModel(first, 9, words, passes=passes, seed_words={"late": ["Novel"]}, random_state=0)
    assert caught[0].filename == __file__
    assert model.state.sstats[0].sum() < 0.001 * model.state.sstats.sum()

    twin = reloaded(model)
    for text in texts[1500:]:
        model.observe(words.doc2bow(text, allow_update=True))
    theme = [words.doc2bow(text) for text in texts_of(documents(np.full(50, 8)))]
    assert (model.inference(theme)[0].argmax(axis=1) == 0).all()
    assert "novel" in dict(model.show_topic(0, 5))
    twin.update(twin.id2word.doc2bow(text, allow_update=True) for text in texts[1500:])
    assert_same_model(model, twin)


def test_seeds_follow_their_words_through_a_pruning():
    texts = texts_of(mixed(2000))
    words = Dictionary(texts)
    model = StreamingLdaModel(None, 8, words, passes=1, seed_words=SEEDS, random_state=0)
    words.filter_extremes(no_below=20, no_above=1)
    model.update([words.doc2bow(text) for text in texts])
    assert set(SEEDS["five"]) <= dict(model.show_topic(0)).keys()


def test_seeds_in_a_hashed_dictionary():
    words = HashDictionary(id_range=5000)
    corpus = [words.doc2bow(text) for text in texts_of(mixed(1000))]
    model = StreamingLdaModel(corpus, 8, words, seed_words=SEEDS, random_state=0)
    assert words.restricted_hash(SEEDS["two"][0]) in dict(model.get_topic_terms(1))


def test_every_topic_may_be_seeded_and_themes_may_share_a_word():
    seeds = {"a": [*own_words(0), WORDS[0]], "b": [*own_words(1), WORDS[0]]}
    model = StreamingLdaModel(mixed(1000, themes=2), 2, WORDS, passes=1, seed_words=seeds, random_state=0)
    assert min(overlap(model, 0, 0), overlap(model, 1, 1)) > 0.85
    assert model.state.sstats.sum() == pytest.approx(30_000, rel=1e-3)


def test_from_lda_takes_seeds_and_keeps_our_own():
    corpus = mixed(2000)
    lda = LdaModel(Sparse2Corpus(corpus[:20], documents_columns=False), 8, WORDS, random_state=0)
    model = StreamingLdaModel.from_lda(lda, seed_words=SEEDS, corpus=corpus, passes=5)
    assert overlap(model, 0, 5) > 0.7
    assert StreamingLdaModel.from_lda(model, half_life=500).alignment.state.steering == model.alignment.state.steering


@pytest.mark.parametrize(
    ("seeds", "id2word", "message"),
    [
        ([["a"]], WORDS, "takes a dict"),
        ({"a": "oil"}, WORDS, "list of one or more words"),
        ({"a": []}, WORDS, "list of one or more words"),
        ({"a": [3]}, WORDS, "list of one or more words"),
        ({0: ["oil"]}, WORDS, "name must be a string"),
        (dict.fromkeys("abc", ("oil",)), WORDS, "3 themes, but there are only 2 topics"),
        ({"a": ["oil"]}, None, "needs id2word"),
    ],
)
def test_bad_seed_words_are_refused(seeds, id2word, message):
    with pytest.raises((TypeError, ValueError), match=message):
        StreamingLdaModel(None, 2, id2word, seed_words=seeds)


def test_known_seeds_give_no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        StreamingLdaModel(None, 2, {0: "white house", 1: "NATO"}, seed_words={"a": ["White  House", "NATO"]})


# Names


def test_names_show_in_labels_and_are_saved(model_class):
    model = with_themes(model_class, [0, 1, 2])
    model.rename_topics({np.int64(2): "<b>oil:", 0: "gone"})
    model.rename_topics({0: None})
    for named in model, reloaded(model), deepcopy(model):
        assert named.topic_names == {2: "<b>oil:"}
        assert named.topic_labels()[2] == named.trace(mixed(5), learn=False).labels[2] == "2: <b>oil:"
        assert "&lt;b&gt;oil:" in named._repr_html_()


@pytest.mark.parametrize("names", [{0: "a", 3: "b"}, {0: "a", -1: "b"}, {0: "a", 1: " "}, {0: 7}, ["a"]])
def test_bad_names_change_nothing(names):
    model = with_themes(StreamingLdaModel, [0, 1, 2])
    with pytest.raises((TypeError, ValueError)):
        model.rename_topics(names)
    assert model.topic_names == {}


@pytest.mark.parametrize(("named", "reseeded"), [([3], [8]), ([8], [3]), ([3, 8], []), (range(9), [])])
def test_only_topics_without_names_are_reseeded(named, reseeded):
    model = with_themes(StreamingLdaModel, [*range(8), 3])
    model.rename_topics(dict.fromkeys(named, "kept"))
    model.update(joined(mixed(2000), mixed(4000, 9)))
    assert [event.topic for event in model.reseeds] == reseeded


@pytest.mark.parametrize("kind", ["seed_words", "eta"])
def test_seeded_topics_are_not_reseeded_and_others_are(kind):
    eta = np.full((9, TERMS), 0.01)
    eta[0, THEMES[3].argmax()] = 5
    seeds = {"seed_words": {"three": own_words(3)}, "eta": eta}
    model = with_themes(StreamingLdaModel, [3, *range(8)], [10_000] + [20_000] * 8, **{kind: seeds[kind]})
    model.update(joined(mixed(2000), mixed(4000, 9)))
    assert [event.topic for event in model.reseeds] == [4]
    assert overlap(model, 0, 3) > 0.85


# Merges and splits


@pytest.fixture
def learned(model_class):
    """Topics 1 and 4 are one theme, and so are 2 and 5. Key "a" last wrote on the first of those."""
    model = with_themes(model_class, [0, 1, 2, 3, 1, 2], 5000, reseeding=False, eta=0.01)
    model.update(mixed(600, 4), keys=np.arange(600) % 7)
    model.update(documents(np.full(20, 1)), keys=["a"] * 20)
    return model


def test_merges_are_suggested_for_duplicates_alone(learned):
    assert sorted(learned.suggest_merges()) == [[1, 4], [2, 5]]
    assert learned.suggest_merges(0) == [] and learned.suggest_merges(1) == [list(range(6))]
    weights = np.asarray(learned.state.sstats, float) ** 0.75
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    np.testing.assert_allclose(learned.topic_distances(), 1 - weights @ weights.T, atol=1e-5)
    assert learned.merge_topics(learned.suggest_merges()).suggest_merges() == []
    assert StreamingLdaModel(None, 3, WORDS).suggest_merges() == StreamingLdaModel(None, 1).suggest_merges() == []


def test_a_merge_adds_topics_up_and_leaves_the_rest(learned):
    learned.rename_topics({3: "three", 4: "four", 5: "five"})
    before, counts = deepcopy(learned), np.array(learned.state.sstats)
    merged = learned.merge_topics([4, 1])
    assert_same_model(learned, before)
    assert type(merged) is type(learned) and merged.id2word is learned.id2word
    np.testing.assert_allclose(merged.state.sstats[1], counts[1] + counts[4], rtol=1e-5)
    np.testing.assert_allclose(merged.get_topics()[[0, 2, 3, 4]], learned.get_topics()[[0, 2, 3, 5]], rtol=1e-4)
    assert merged.alpha[1] == pytest.approx(learned.alpha[[1, 4]].sum())
    assert merged.topic_names == {1: "four", 3: "three", 4: "five"}
    assert merged.predict_topics(key="a")[1] == pytest.approx(learned.predict_topics(key="a")[[1, 4]].sum(), abs=0.1)
    assert merged.topic_history(4)[0].words == learned.topic_history(5)[0].words
    for whole, *parts in zip(merged.topic_history(1), learned.topic_history(1), learned.topic_history(4), strict=True):
        assert whole.share == pytest.approx(sum(part.share for part in parts), rel=1e-4)


@pytest.mark.parametrize("topics", [3, "12", [1], [1, 1], [1, 6], [-1, 2], [[0, 1], [1, 2]], [0, [1, 2]], [0.5, 1]])
def test_bad_merges_are_refused(topics):
    with pytest.raises((TypeError, ValueError), match="topic"):
        with_themes(StreamingLdaModel, range(6)).merge_topics(topics)


@pytest.mark.parametrize("size", [8, 16])
def test_a_split_undoes_a_merge(model_class, size):
    """With 16 topics, the rows need another cache line."""
    corpus = mixed(1500, shares=np.array([1, 2, 1, 1, 1, 1, 1, 1]) / 9)
    model = with_themes(model_class, [*range(8), *[8] * (size - 7)], 100, reseeding=False, eta=0.01)
    model.update(corpus)
    merged = model.merge_topics([1, 6])
    merged.rename_topics({1: "both"})
    before = deepcopy(merged)
    split = merged.split_topic(1, iter(Sparse2Corpus(corpus, documents_columns=False)))
    assert_same_model(merged, before)
    assert (split.num_topics, split.num_updates, split.topic_names) == (size + 1, 1500, {1: "both"})
    assert min(overlap(split, 1, 1), overlap(split, size, 6)) > 0.8
    np.testing.assert_allclose(split.state.sstats[[1, size]].sum(axis=0), merged.state.sstats[1], rtol=1e-5)
    np.testing.assert_allclose(split.get_topics()[2:size], merged.get_topics()[2:], rtol=1e-4)
    assert split.predict_topics().sum() == pytest.approx(1)
    assert split.topic_history(size)[-1].words[0][0] in dict(split.show_topic(size, 5))
    assert_same_model(split, merged.split_topic(1, corpus))


def test_seeds_and_stability_go_through_edits():
    corpus = mixed(2000, shares=np.array([1, 1, 1, 1, 1, 1, 1, 3]) / 10)
    model = StreamingLdaModel(corpus, 8, WORDS, seed_words=SEEDS, random_state=0)
    largest = int(model.state.sstats.sum(axis=1).argmax())
    merged = model.merge_topics([1, largest])
    np.testing.assert_allclose(np.delete(merged.stability, 1), np.delete(model.stability, [1, largest]))
    split = reloaded(merged.split_topic(1, corpus))
    assert min(overlap(split, 1, 2), overlap(split, 7, 7)) > 0.8  # The seeds' half stays, though it is the smaller.
    assert split.stability[7] == pytest.approx(merged.stability[1])


def test_reseeds_follow_their_topics():
    model = with_themes(StreamingLdaModel, [*range(8), 3])
    model.rename_topics({3: "kept"})
    model.update(corpus := joined(mixed(2000), mixed(4000, 9)))
    (event,) = model.reseeds
    assert [moved[:2] for moved in model.merge_topics([0, 1]).reseeds] == [(7, event.document)]
    assert model.merge_topics([0, 8]).reseeds == []
    assert [moved.topic for moved in model.split_topic(8, corpus).reseeds] == [8, 9]


def test_edits_after_a_pruning_keep_the_words(model_class):
    texts = texts_of(mixed(1000))
    words = Dictionary(texts)
    model = model_class([words.doc2bow(text) for text in texts], 8, words, seed_words=SEEDS, random_state=0)
    words.filter_extremes(no_below=20, no_above=1)
    assert model.topic_labels()[2] != "2: named"
    model.rename_topics({2: "named"})
    corpus = [words.doc2bow(text) for text in texts]
    for edited in model.merge_topics([6, 7]), model.split_topic(7, corpus):
        edited.update(corpus[:50])
        assert edited.topic_labels()[2] == "2: named"
        assert dict(edited.show_topic(0, 3)).keys() == dict(model.show_topic(0, 3)).keys()


def test_an_empty_topic_cannot_be_split():
    with pytest.raises(ValueError, match="learned nothing"):
        with_themes(StreamingLdaModel, [0, 1], [100, 0]).split_topic(1, mixed(100))


def test_an_edited_model_goes_on_learning(learned):
    for edited in learned.merge_topics([[1, 4], [2, 5]]), learned.split_topic(0, mixed(600, 4)):
        twin, tokens = reloaded(edited), edited.state.sstats.sum()
        for model in edited, twin:
            model.update(mixed(500, 4), keys=np.arange(500) % 9)
        assert_same_model(edited, twin)
        assert edited.state.sstats.sum() == pytest.approx(tokens + 500 * 30, rel=1e-4)
        assert overlap(edited, 3, 3) > 0.85


@pytest.mark.parametrize("corpus", [[], documents(np.full(2, 0)), [[]] * 10], ids=["none", "two", "empty"])
def test_a_split_needs_documents(corpus):
    with pytest.raises(ValueError, match="too few"):
        with_themes(StreamingLdaModel, [0, 1]).split_topic(0, corpus)
