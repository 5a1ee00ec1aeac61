"""A dictionary that grows, is pruned, or is replaced."""

import copy
import io
import tracemalloc

import numpy as np
import pytest
from gensim.corpora import Dictionary, UciCorpus
from gensim.models import CoherenceModel
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st
from streams import assert_same_model

from gensim_stlda import CopulaLdaModel, DocumentError, StreamingLdaModel


@pytest.fixture
def texts(lee):
    return lee[2]


@pytest.fixture
def model(model_class, texts):
    """It has grown its dictionary from nothing."""
    model = model_class(num_topics=5, id2word=Dictionary(), random_state=0)
    model.update(feed(model, texts[:60]))
    return model


def feed(model, texts, prune_every=None):
    for number, text in enumerate(texts, 1):
        yield model.id2word.doc2bow(text, allow_update=True)
        if prune_every and number % prune_every == 0:
            model.id2word.filter_extremes(no_below=2, no_above=1)


def counts_by_word(model):
    counts = np.array(model.state.sstats).T
    return {word: counts[i] for i, word in model.id2word.items()}


def assert_words_kept(model, before):
    for word, counts in counts_by_word(model).items():
        np.testing.assert_array_equal(counts, before.get(word, 0), err_msg=word)


def reloaded(model):
    file = io.BytesIO()
    model.save(file)
    return type(model).load(io.BytesIO(file.getvalue()))


# Growing


def test_an_empty_dictionary_can_be_read_and_saved(model_class):
    model = reloaded(model_class(num_topics=3, id2word=Dictionary()))
    assert model.get_topics().shape == (3, 0)
    assert model.show_topic(0) == []
    model.update(model.id2word.doc2bow([], allow_update=True))
    model.update(model.id2word.doc2bow(["first"], allow_update=True))
    assert model.show_topic(0) == [("first", pytest.approx(1))]


def test_each_word_keeps_its_true_count(model):
    for word, counts in counts_by_word(model).items():
        assert counts.sum() == pytest.approx(model.id2word.cfs[model.id2word.token2id[word]], rel=1e-4)


def test_a_late_word_becomes_a_top_word(model, texts):
    model.update(feed(model, [["eclipse"] * 5 + text[:10] for text in texts[60:160]]))
    assert "eclipse" in [model.show_topic(topic)[0][0] for topic in range(5)]


def test_a_new_word_costs_a_constant_on_average(model_class):
    model, dictionary = model_class(num_topics=2), Dictionary()
    model.id2word = dictionary
    table, rows_allocated = None, 0
    for number in range(2000):
        model.update(dictionary.doc2bow([f"w{number}"], allow_update=True))
        if number % 100 == 0:
            model.show_topic(0)
        if model.alignment.current().long_run is not table:
            table = model.alignment.current().long_run
            rows_allocated += len(table)
    assert rows_allocated < 5 * 2000
    assert not dictionary.id2token, "gensim rebuilds this whole map when a grown dictionary is indexed"


def test_reads_skip_words_that_are_not_yet_learned(model, texts):
    known = model.id2word.doc2bow(texts[0])
    mixture, before = model[known], copy.deepcopy(model)
    with_new = model.id2word.doc2bow([*texts[0], "zebra", "quagga"], allow_update=True)
    assert model[with_new] == mixture
    assert model.get_topics().shape == (5, len(model.id2word))
    np.testing.assert_allclose(model.get_topics().sum(axis=1), 1, rtol=1e-4)
    assert model.predict_words().sum() == pytest.approx(1, rel=1e-4)
    assert model.get_term_topics("zebra") == []
    assert_same_model(model, before)


def test_a_plain_dict_can_grow_and_repeat_a_word(model_class):
    id2word = {0: "a", 1: "a"}
    model = model_class([[(0, 1), (1, 2)]], 2, id2word)
    with pytest.raises(DocumentError, match="out of range"):
        model.update([(2, 9)])
    id2word[2] = "c"
    model.update([(2, 9)])
    model.id2word = dict(id2word)
    model.update([(2, 1)])
    np.testing.assert_allclose(model.state.sstats.sum(axis=0), [1, 2, 10], rtol=1e-5)
    assert model.get_term_topics("c") == model.get_term_topics(2)


def test_a_plain_dict_can_fill_its_gaps_and_leave_new_ones(model_class):
    id2word = {0: "a", 3: "d"}
    model = model_class([[(0, 1), (3, 2)]], 2, id2word)
    for word_id, size in (1, 4), (7, 8), (2, 8), (5, 8):
        id2word[word_id] = f"w{word_id}"
        model.update([(word_id, 1)])
        assert model.get_topics().shape == (2, size)
        with pytest.raises(DocumentError, match="out of range"):
            model.update([(size, 1)])
    del id2word[1]
    id2word |= {8: "i", 9: "j"}
    model.update([(9, 4)])
    assert model.get_term_topics("i") == []
    np.testing.assert_allclose(model.state.sstats.sum(axis=0), [1, 1, 1, 2, 0, 1, 0, 1, 0, 4], rtol=1e-5)


@pytest.mark.parametrize("measure", ["c_v", "u_mass"])
def test_gensims_coherence_sees_the_words_that_the_dictionary_gained(model_class, measure):
    model, seen = model_class(num_topics=2, id2word=Dictionary(), random_state=0), []
    for batch in [["rain", "flood", "river"]] * 20, [["bank", "loan", "rate"]] * 60:
        model.update(feed(model, batch))
        seen += batch
        scores = [
            CoherenceModel(model, texts=seen, dictionary=words, coherence=measure, topn=3, processes=1).get_coherence()
            for words in (None, Dictionary(seen))
        ]
        assert scores[0] == pytest.approx(scores[1])


@pytest.mark.parametrize("plain", [False, True], ids=["Dictionary", "dict"])
def test_words_that_are_bytes_show_and_are_found_as_text(model_class, plain):
    corpus = UciCorpus(datapath("testcorpus.uci"))
    model = model_class(corpus, 2, corpus.id2word if plain else corpus.create_dictionary(), random_state=0)
    for each in model, reloaded(model):
        assert {word for word, _ in each.show_topic(0, 99)} == {word.decode() for word in corpus.id2word.values()}
        assert "b'" not in str([each.topic_labels(), each.print_topics()])
        assert each.get_term_topics(corpus.id2word[3].decode(), 0) == each.get_term_topics(3, 0) != []


# Pruning, and other changes of id

PRUNINGS = {
    "filter_extremes": lambda dictionary: dictionary.filter_extremes(no_below=3, no_above=0.3),
    "filter_tokens": lambda dictionary: dictionary.filter_tokens(bad_ids=range(0, len(dictionary), 2)),
    "most_frequent": lambda dictionary: dictionary.filter_n_most_frequent(20),
    "twice": lambda dictionary: [dictionary.filter_tokens(bad_ids=range(100)) for _ in range(2)],
    "special tokens": lambda dictionary: dictionary.patch_with_special_tokens({"<pad>": 0, "<unk>": 1}),
    "a word made special": lambda dictionary: dictionary.patch_with_special_tokens({"said": 0}),
    "pruned and patched": lambda d: [d.filter_extremes(no_below=3), d.patch_with_special_tokens({"<pad>": 0})],
    "patched and pruned": lambda d: [d.patch_with_special_tokens({"<pad>": 0}), d.filter_tokens(range(5, 500))],
    "everything": lambda dictionary: dictionary.filter_tokens(good_ids=[]),
}


@pytest.mark.parametrize("prune", PRUNINGS.values(), ids=PRUNINGS)
def test_the_model_follows_the_words_and_frees_the_dropped_rows(model, prune):
    before = counts_by_word(model)
    prune(model.id2word)
    assert_words_kept(model, before)
    assert_words_kept(reloaded(model), before)
    model.update(feed(model, [["zebra"]]))
    assert_words_kept(model, before | {"zebra": counts_by_word(model)["zebra"]})
    assert counts_by_word(model)["zebra"].sum() == pytest.approx(1)
    assert len(model.alignment.current().long_run) <= 1.5 * len(model.id2word) + 2
    for current in False, True:
        np.testing.assert_allclose(model.get_topics(current=current).sum(axis=1), 1, rtol=1e-3)


def test_every_model_that_shares_a_dictionary_follows_a_patch_within_a_corpus(model_class):
    dictionary = Dictionary([["a", "b"]])
    learner, other = (model_class([[(0, 1), (1, 2)]], 2, dictionary) for _ in range(2))

    def corpus():
        yield dictionary.doc2bow(["a"] * 10)
        dictionary.patch_with_special_tokens({"b": 0})
        yield dictionary.doc2bow(["a"] * 100)

    learner.update(corpus())
    for model, expected in (learner, {"a": 111, "b": 2}), (other, {"a": 1, "b": 2}):
        assert {word: counts.sum() for word, counts in counts_by_word(model).items()} == pytest.approx(expected)


def test_recent_topics_and_keys_survive_pruning(model, texts):
    model.observe(model.id2word.doc2bow(texts[0]), key="alice")
    mixture, top = model.predict_topics(key="alice"), model.show_topic(0, 5, current=True)
    words = [word for word, _ in top]
    model.id2word.filter_extremes(no_below=2, no_above=1, keep_tokens=words)
    np.testing.assert_array_equal(model.predict_topics(key="alice"), mixture)
    assert [word for word, _ in model.show_topic(0, 5, current=True)] == words


def test_seeds_follow_their_words(model_class):
    dictionary = Dictionary([["a", "b", "c"]])
    model = model_class(num_topics=2, id2word=dictionary, eta=[[1, 1, 50], [1, 50, 1]])
    dictionary.filter_tokens([0])
    model.update(feed(model, [["d"]]))
    assert [model.show_topic(topic)[0][0] for topic in range(2)] == ["c", "b"]


def test_compactifying_a_compact_dictionary_changes_nothing(model, texts):
    twin = copy.deepcopy(model)
    model.id2word.compactify()
    for each in model, twin:
        each.update(feed(each, texts[60:70]))
    assert_same_model(model, twin)


@pytest.mark.parametrize("passes", [1, 3])
def test_a_corpus_may_prune_as_it_is_read(model_class, texts, passes):
    model = model_class(num_topics=5, id2word=Dictionary())
    model.update(feed(model, texts[:100], prune_every=30), passes=passes)
    assert model.num_updates == 100
    counts = counts_by_word(model)
    assert counts["said"].sum() == pytest.approx(sum(text.count("said") for text in texts[:100]), rel=1e-4)


def test_chunking_does_not_decide_which_dropped_words_come_back(model_class, texts):
    texts = [[] if number % 60 == 30 else text for number, text in enumerate(texts[:100])]
    whole, single = (model_class(num_topics=5, id2word=Dictionary(), passes=1, random_state=0) for _ in range(2))
    whole.update(feed(whole, texts, prune_every=30))
    for bow in feed(single, texts, prune_every=30):
        single.update(bow)
    assert_same_model(whole, single)


def test_an_endless_vocabulary_stays_in_bounded_memory(model_class):
    model, sizes = model_class(num_topics=16, id2word=Dictionary(), max_keys=50), []
    tracemalloc.start()
    try:
        for day in range(24):
            texts = [["always", *(f"{day}-{i}-{j}" for j in range(20))] for i in range(50)]
            model.update(feed(model, texts), keys=[(day, i) for i in range(50)])
            model.id2word.filter_extremes(no_below=1, no_above=1, keep_n=1000)
            model.show_topics()
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert sizes[-1] < 1.25 * sizes[3]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from([StreamingLdaModel, CopulaLdaModel]),
    st.lists(
        st.tuples(
            st.sampled_from(["learn", "learn", "name", "drop", "patch", "read", "reload"]),
            st.text("abcdefgh", max_size=5),
        ),
        min_size=8,
        max_size=30,
    ),
)
def test_any_history_gives_each_word_its_count(model_class, steps):
    """Beside a plain dict of counts, and beside a twin that is never read or saved."""
    model, twin = (model_class(num_topics=2, id2word=Dictionary(), random_state=0) for _ in range(2))
    expected = {}
    for action, letters in [*steps, ("learn", "z")]:
        for each in model, twin:
            if action in ("learn", "name"):
                bow = each.id2word.doc2bow(list(letters), allow_update=True)
                each.update(bow if action == "learn" else [])
            elif action == "drop":
                each.id2word.filter_tokens(each.id2word.doc2idx(list(letters)))
            elif action == "patch" and letters and len(each.id2word):
                each.id2word.patch_with_special_tokens({letters[0]: 0})
        if action == "learn" and letters:
            expected = {word: expected.get(word, 0) + letters.count(word) for word in model.id2word.token2id}
        elif action == "read":
            model.show_topics()
        elif action == "reload":
            model = reloaded(model)
    assert {word: counts.sum() for word, counts in counts_by_word(model).items()} == pytest.approx(expected, rel=1e-4)
    assert_same_model(model, twin)


# Assigning id2word


@pytest.mark.parametrize("kind", [lambda dictionary: dictionary, dict], ids=["Dictionary", "dict"])
def test_assigning_id2word_remaps_by_word(model, texts, kind):
    before, other = counts_by_word(model), Dictionary(texts[100:20:-1])
    model.id2word = kind(other)
    assert_words_kept(model, before)
    assert_words_kept(reloaded(model), before)
    model.update([(other.token2id["said"], 3)])
    assert counts_by_word(model)["said"].sum() == pytest.approx(before["said"].sum() + 3)
    assert_words_kept(model, before | {"said": counts_by_word(model)["said"]})


def test_a_dictionary_assigned_only_for_reading_loses_nothing(model, texts):
    own, twin = model.id2word, copy.deepcopy(model)
    model.id2word = Dictionary(texts[:1])
    assert model.get_topics().shape == (5, len(model.id2word))
    model.id2word = own
    assert_same_model(model, twin)


def test_a_loaded_model_rejoins_the_live_dictionary_bit_for_bit(model, texts):
    twin = reloaded(model)
    bows = list(feed(model, texts[60:70]))
    twin.id2word = model.id2word
    model.update(bows)
    twin.update(bows)
    assert_same_model(twin, model)


def test_other_words_for_the_same_ids_need_none_in_between(model):
    top, capitals = model.show_topic(0), {i: word.upper() for i, word in model.id2word.items()}
    with pytest.raises(ValueError, match="assign None first"):
        model.id2word = capitals
    model.id2word = None
    with pytest.raises(ValueError, match="this id2word only 1"):
        model.id2word = {0: "short"}
    model.id2word = capitals
    assert model.show_topic(0) == [(word.upper(), chance) for word, chance in top]


@pytest.mark.parametrize("wrong", [["a", "b"], {"a": 0, "b": 1}])
def test_what_is_no_id2word_is_refused(model, wrong):
    own = model.id2word
    with pytest.raises(TypeError, match="id2word must"):
        model.id2word = wrong
    assert model.id2word is own


def test_counts_edited_just_after_a_pruning_are_kept(model_class, lee):
    dictionary, corpus, _ = lee
    model = model_class(corpus, 4, dictionary, random_state=0)
    dictionary.filter_extremes(no_below=5)
    model.state.sstats[0] = 0
    assert copy.deepcopy(model).state.sstats[0].sum() == 0
    model.update(dictionary.doc2bow(["unheard"], allow_update=True))
    assert model.state.sstats[0].sum() < 1.01


def test_an_earlier_read_does_not_hide_a_word_that_comes_back(model_class, lee):
    dictionary, corpus, _ = lee
    model = model_class(corpus, 4, dictionary, random_state=0)
    dictionary.filter_tokens([dictionary.token2id["palestinian"]])
    model.get_topics()
    bow = dictionary.doc2bow(["palestinian"], allow_update=True)
    assert model[bow] == copy.deepcopy(model)[bow] != model[[]]


def test_reads_that_meet_returning_words_copy_the_tables_rarely_and_change_nothing(model_class, lee):
    dictionary, corpus, _ = lee
    model = model_class(corpus, 4, dictionary, passes=1, random_state=0)
    dropped = [word for word, _ in model.show_topic(0, 30)]
    dictionary.filter_tokens(dictionary.doc2idx(dropped))
    unread, tables = copy.deepcopy(model), []
    for word in dropped:
        bow = dictionary.doc2bow([word, f"new {word}"], allow_update=True)
        unread.id2word.doc2bow([word, f"new {word}"], allow_update=True)
        model[bow]
        tables.append(model.alignment.current().long_run)
    assert len(set(map(id, tables))) <= 2
    for current in False, True:
        np.testing.assert_allclose(model.get_topics(current=current), unread.get_topics(current=current), rtol=1e-5)
    assert str(model.topic_history(0)) == str(unread.topic_history(0))
    for each in model, unread:
        each.update([(0, 1)])
    assert_same_model(model, unread)


def test_a_model_with_no_words_yet_says_so(model_class):
    with pytest.raises(ValueError, match="Train it first"):
        model_class(num_topics=3).predict_words(word_ids=[0, 5])
    model = model_class(num_topics=4, id2word=Dictionary())
    model.id2word.doc2bow(["first"], allow_update=True)
    assert model.get_term_topics("first") == []


@pytest.mark.parametrize("passes", [1, 2])
def test_a_pruned_word_that_the_corpus_brings_back_starts_from_nothing(model_class, passes):
    dictionary = Dictionary([["a", "b", "c"]])
    model = model_class([[(0, 1), (1, 100), (2, 1)]] * 10, 2, dictionary)
    dictionary.filter_tokens([dictionary.token2id["b"]])
    model.update((dictionary.doc2bow(text, allow_update=True) for text in (["a", "c"], ["a", "b"])), passes=passes)
    assert model.alignment.current().word_counts[dictionary.token2id["b"]] == 1
