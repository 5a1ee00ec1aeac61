import copy
import math
import pickle
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from gensim.corpora import Dictionary
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from gensim_stlda import StreamingLdaModel, Vectorizer, tuning
from gensim_stlda.errors import DocumentError
from gensim_stlda.text import tokenizing

ENGLISH = ["The war is over, and the men have come home.", "A man of the world was in the war for a year."]
GERMAN = [
    "Der Mann war in der Stadt, und die Kinder sind nicht mit ihm.",
    "Die Stadt hat auch einen Hafen, der alt ist.",
]


def news(size=600):
    """Random words, among which four phrases are planted. "white" and "house" also occur alone."""
    random, filler = np.random.default_rng(0), [f"word{i}" for i in range(300)] + ["white"] * 10 + ["house"]
    phrases = ["the White House", "Hong Kong", "Bank of England", "vitamin D", "Hong Kong Stock Exchange"]
    return [f"{' '.join(random.choice(filler, 8))} and {phrases[i % 5]} in word{i % 300}" for i in range(size)]


def bags(counts):
    return [list(zip(row.indices.tolist(), row.data.tolist(), strict=True)) for row in sparse.csr_matrix(counts)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("CAFE\u0301 Café ｃａｆé ﬁn", "café café café fin"),
        ("STRASSE Straße ΟΔΌΣ οδός İstanbul", "strasse strasse οδός οδός istanbul"),
        ("भारत की हिन्दी, مَدْرَسَة", "भारत की हिन्दी مَدْرَسَة"),
        ("hy\u00adphen\u200e zero\u200bwidth \ufeffmark", "hyphen zero width mark"),
        ("see https://t.co/a?b=c, WWW.x.org bit.ly/ab pic.twitter.com/Ab or ann.lee@x.org", "see or"),
        ("and/or U.S./Japan end.Start note:this", "and or u.s. japan end start note this"),
        ("RT @some_one: #Ebola #flu_shot 😷", "rt ebola flu_shot"),
        ("fish &amp; chips &amp;amp; caf&eacute; caf&#233;&nbsp;bar &notes", "fish chips café café bar notes"),
        ('<p class="x">one<br/>two</p> <IBM> up <3', "one two ibm up"),
        ("L’État d'abord Obama's don’t O'Brien 'quoted'", "état abord obama don't o'brien quoted"),
        ("5G H1N1 covid-19 1980s 3.5bn 1,000 x", "5g h1n1 covid"),
        ("C++ C# U.S.A. e-mail", "c++ c# u.s.a. mail"),
        ("北京大学iPhone手机", "北京 京大 大学 iphone 手机"),
        ("がん コンピュータとｺﾝﾋﾟｭｰﾀを使用します", "がん コンピュータ コンピュータ 使用"),
        ("น้ำดื่มเย็น", "น้ำดื่ม ดื่มเ มเย็ เย็น"),
        ("물 " + unicodedata.normalize("NFD", "한국"), "물 한국"),
        ("nul\0byte \ud800 " + "z" * 65, "nul byte"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_what_is_a_word(text, words):
    assert Vectorizer(stop_words=None).tokenize(text) == words.split()


def test_counts_and_statistics_are_those_of_gensim():
    texts = news()
    vectorizer = Vectorizer(False, stop_words=None, min_df=10, max_df=0.3)
    counts, ours = vectorizer.fit_transform(iter(texts)), vectorizer.dictionary
    tokens = [[word for word in text.lower().split() if len(word) > 1] for text in texts]
    theirs = Dictionary(tokens)
    theirs.filter_extremes(10, 0.3)
    assert isinstance(counts, sparse.csr_array) and counts.has_canonical_format
    assert ours.token2id.keys() == theirs.token2id.keys()
    for word, i in theirs.token2id.items():
        assert (ours.dfs[ours.token2id[word]], ours.cfs[ours.token2id[word]]) == (theirs.dfs[i], theirs.cfs[i])
    assert bags(counts) == [ours.doc2bow(words) for words in tokens]
    assert (ours.num_docs, ours.num_pos, ours.num_nnz) == (len(texts), counts.sum(), counts.nnz)


def test_planted_phrases_are_found_and_no_others():
    vectorizer = Vectorizer().fit(news())
    phrases = {word for word in vectorizer.dictionary.token2id if " " in word}
    assert phrases - {"stock exchange"} == {
        "white house",
        "hong kong",
        "bank of england",
        "vitamin d",
        "hong kong stock exchange",
    }
    # A word that is mostly outside its phrase still counts.
    assert vectorizer.tokenize("Hong Kong and the White House") == ["hong kong", "white house", "white"]
    assert vectorizer.tokenize("Hong. Kong") == ["hong", "kong"]
    assert "vitamin d" not in Vectorizer(extra_stop_words=["Vitamin D"]).fit(news()).dictionary.token2id


def test_very_short_texts_need_stronger_phrases():
    # With "house" as common as "white", the NPMI of the two is about 0.6.
    texts = news() + ["house"] * 150
    assert "white house" in Vectorizer().fit(texts).dictionary.token2id
    pieces = [piece for text in texts for piece in text.split(" and ")] + ["word2"] * 900
    assert {"white house", "hong kong"} & Vectorizer().fit(pieces).dictionary.token2id.keys() == {"hong kong"}


@pytest.mark.parametrize(
    ("texts", "languages", "dropped", "kept"),
    [
        (ENGLISH, ["en"], "the and", "war world men"),
        (GERMAN, ["de"], "der war", "stadt kinder"),
        (ENGLISH * 9 + GERMAN, ["en", "de"], "the der nicht", "war man stadt"),
        (ENGLISH * 9 + GERMAN + ["Salz und Brot"] * 5, ["en", "de"], "und", "salz"),
        (["Это была война, и Россия не могла её забыть, но он жил."], ["ru"], "это была", "война россия"),
        (["Le prix du pain est plus élevé qu'en été, et il monte."], ["fr"], "le est en", "prix pain"),
        (["我们的经济已经增长，但是他们没有发展。"], ["zh"], "我们 们的 的经 但是", "经济 发展"),
    ],
)
def test_stop_words_are_those_of_the_texts_own_language(texts, languages, dropped, kept):
    vectorizer = Vectorizer(False, min_df=1, max_df=1.0).fit(texts)
    assert vectorizer.languages == languages
    assert vectorizer.dictionary.token2id.keys() >= set(kept.split())
    assert vectorizer.dictionary.token2id.keys().isdisjoint(dropped.split())


def test_stop_words_of_the_users_choice():
    def words(**options):
        return " ".join(Vectorizer(**options).tokenize("Why is der Plan B not good"))

    assert words(stop_words="de") == "why is plan not good"
    assert words(stop_words=["WHY", "is"]) == "der plan not good"
    assert words(stop_words="en", extra_stop_words={"Der"}, keep_words=["not", "B"]) == "plan b not good"


def test_own_tokenizer():
    vectorizer = Vectorizer(tokenizer=lambda text: text.split("|"), stop_words="en")
    counts = vectorizer.fit_transform(["New York|the|,|42|x|😷", None, "new york| "])
    assert vectorizer.get_feature_names_out().tolist() == ["new york", "42", "x", "😷"]
    assert counts.toarray().tolist() == [[1, 1, 1, 1], [0, 0, 0, 0], [1, 0, 0, 0]]


def test_every_token_is_counted_or_reported():
    texts = [
        f"The report on {['oil', 'gas', 'tin'][i % 3]} word{i % 5} word{i % 7}, by @ann: 5 www.x.org" for i in range(30)
    ]
    vectorizer = Vectorizer(False)
    counts = vectorizer.fit_transform([*texts, "zebra zebra yak"])
    assert counts.sum() == 90
    assert vectorizer.dropped == {
        "stop words": (90, 3, [("the", 30), ("on", 30), ("by", 30)]),
        "common words": (30, 1, [("report", 30)]),
        "rare words": (3, 2, [("zebra", 2), ("yak", 1)]),
    } | dict.fromkeys(["links", "mentions", "numbers"], (30, 0, []))
    assert vectorizer.doc2bow("the report", allow_update=True) == []


@pytest.mark.parametrize("texts", [["apple pear", "plum fig"], ["apple pear plum fig"] * 50])
def test_pruning_leaves_a_small_or_uniform_corpus_its_words(texts):
    assert Vectorizer(False).fit_transform(texts).shape == (len(texts), 4)


def test_missing_values_are_empty_rows():
    counts = Vectorizer().fit_transform([None, math.nan, pd.NA, pd.NaT, "", 7, np.str_("apple")])
    assert counts.toarray().tolist() == [[0]] * 6 + [[1]]


def test_a_corpus_that_goes_to_disk_gives_the_same_counts(monkeypatch):
    whole = Vectorizer(False).fit_transform(news())
    monkeypatch.setattr(tuning, "BLOCK_TOKENS", 500)
    monkeypatch.setattr(tuning, "MAX_SPELLINGS", 10)
    vectorizer = Vectorizer(False)
    assert bags(vectorizer.fit_transform(iter(news()))) == bags(vectorizer.transform(news())) == bags(whole)
    assert "hong kong" in Vectorizer().fit(news()).tokenize("Hong Kong")


def test_columns_follow_a_dictionary_that_the_user_prunes():
    vectorizer = Vectorizer().fit(news())
    vectorizer.dictionary.filter_extremes(100, 1.0)
    counts = vectorizer.transform(["word1 Hong Kong"])
    assert counts.shape[1] == len(vectorizer.dictionary) < 10
    assert [vectorizer.dictionary[i] for i in counts.indices] == ["hong kong"]


def test_a_dictionary_in_use_is_filled_but_never_rewritten():
    vectorizer = Vectorizer()
    first = vectorizer.dictionary
    assert vectorizer.fit(["apple"]).dictionary is first
    assert vectorizer.fit(["pear"]).dictionary.token2id == {"pear": 0}
    assert first.token2id == {"apple": 0}


def test_a_live_feed_needs_no_fitting():
    vectorizer = Vectorizer()
    for text in GERMAN:
        vectorizer.doc2bow(text, allow_update=True)
    assert vectorizer.languages == ["de"]
    assert set(vectorizer.dictionary.token2id) == {"mann", "stadt", "kinder", "hafen", "alt"}
    assert vectorizer.doc2bow("Stadt, Land, Stadt") == [(vectorizer.dictionary.token2id["stadt"], 2)]


def test_an_endless_feed_takes_bounded_memory_and_stays_open_to_news(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_WAITING_WORDS", 100)
    monkeypatch.setattr(tuning, "MAX_SPELLINGS", 100)
    vectorizer, sizes = Vectorizer(max_words=50), []
    for i in range(4000):
        vectorizer.doc2bow(f"the once{i} twice{i // 2}", allow_update=True)
        if i in (1999, 3999):
            sizes.append(len(pickle.dumps(vectorizer)))
    assert sizes[1] < 1.2 * sizes[0]
    assert len(vectorizer.dictionary) == 75  # A word needs three sightings from here on.
    assert vectorizer.dictionary.token2id["once0"] == 0
    assert [vectorizer.doc2bow("quake", allow_update=True) for _ in range(3)] == [[], [], [(75, 1)]]


@pytest.mark.parametrize("fitted", [False, True])
def test_it_is_saved_with_its_model(tmp_path, fitted):
    def follow(model, texts):
        model.update([model.vectorizer.doc2bow(text, allow_update=True) for text in texts])

    vectorizer = Vectorizer(max_words=200, keep_words={"in"})
    if fitted:
        vectorizer.fit(news())
    model = StreamingLdaModel(None, 3, vectorizer.dictionary, passes=1, random_state=0)
    model.vectorizer = vectorizer
    follow(model, news()[:50])
    model.save(tmp_path / "model")
    twins = StreamingLdaModel.load(tmp_path / "model"), copy.deepcopy(model), pickle.loads(pickle.dumps(model))
    for each in model, *twins:
        follow(each, news()[50:] + GERMAN)
        assert each.vectorizer.dictionary is each.id2word
        assert (each.id2word.token2id, each.vectorizer.dropped) == (model.id2word.token2id, vectorizer.dropped)
        np.testing.assert_array_equal(each.get_topics(), model.get_topics())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Vectorizer().fit("one text"), TypeError, r"write \[text\]"),
        (lambda: Vectorizer().fit(pd.DataFrame({"text": ["a"]})), TypeError, "Give the column"),
        (lambda: Vectorizer().fit(["a", b"b"]), DocumentError, "text 1 is of type bytes"),
        (lambda: Vectorizer().doc2bow(["a", "b"]), DocumentError, "Give whole texts"),
        (lambda: Vectorizer().fit([]), ValueError, "no texts"),
        (lambda: Vectorizer().fit(["the 12", None]), ValueError, "only 1 stop words, 1 numbers"),
        (lambda: Vectorizer().transform(["a"]), ValueError, "Call fit"),
        (lambda: Vectorizer(stop_words="klingon"), ValueError, "one of these languages"),
        (lambda: Vectorizer(keep_words="not"), TypeError, "list of words"),
        (lambda: Vectorizer(max_df=1.5), ValueError, "max_df must be"),
        (lambda: Vectorizer().set_params(ngrams=2), ValueError, "no parameter 'ngrams'"),
        (lambda: Vectorizer(tokenizer=str.lower).fit(["a"]), TypeError, "list of strings"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_refused_corpus_changes_nothing(monkeypatch):
    monkeypatch.setattr(tokenizing, "MAX_TEXT_LENGTH", 10)
    vectorizer = Vectorizer().fit(["apple"])
    with pytest.raises(DocumentError, match="text 1 has 15 characters"):
        vectorizer.fit(["pear", "plum " * 3])
    assert vectorizer.dictionary.token2id == {"apple": 0}


PIECES = [
    *"aBéİß中文の字ア゙น้한\u0301\u200d\u00ad\ud800\0'’_-.,:/@#+&;<> \n5",
    "www",
    "http://",
    "&amp;",
    "<br>",
    " the ",
    "oil ",
]
FUZZ = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=30).map("".join)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(FUZZ | st.none(), max_size=6), st.booleans(), st.sampled_from([None, str.split]))
def test_fuzz_every_path_gives_the_same_counts(texts, phrases, tokenizer):
    texts = [*texts, "anchor"] * 5
    vectorizer = Vectorizer(phrases, min_df=1, max_df=1.0, tokenizer=tokenizer)
    counts = vectorizer.fit_transform(texts)
    counts.check_format()
    assert bags(counts) == bags(vectorizer.transform(texts)) == [vectorizer.doc2bow(text) for text in texts]
    for text, bag in zip(texts, bags(counts), strict=True):
        assert Counter(vectorizer.tokenize(text)) == {vectorizer.dictionary[i]: count for i, count in bag}


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text("aZéÑöДйΩάहि्中文アガ한 .,-'", max_size=30))
def test_fuzz_letter_case_and_normal_form_do_not_matter(text):
    tokenize = Vectorizer(stop_words=None).tokenize
    assert tokenize(text) == tokenize(text.upper()) == tokenize(unicodedata.normalize("NFD", text))
