"""`analyze`, its frames and its tables."""

import csv
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from newsroom import EVENT_DAY, EVENT_WORDS, NAMES, THEMES, newsroom, topic_of
from scipy import sparse

from gensim_stlda import StreamingLdaModel, Vectorizer, analyze
from gensim_stlda.analysis.labels import without_repeats
from gensim_stlda.report.main_topics import main_topics
from gensim_stlda.report.wording import title_words

FEED = newsroom()


@pytest.fixture(scope="module")
def result():
    return analyze(FEED, num_topics=5)


def test_it_finds_the_planted_topics_with_no_settings():
    documents = analyze(FEED).documents.query("theme != 'event'")
    table = pd.crosstab(documents.theme, documents.topic)
    assert table.max(axis=0).sum() > 0.98 * len(documents)
    assert table.idxmax(axis=1).nunique() == len(THEMES)


def test_the_topics_frame_agrees_with_the_documents(result):
    topics, sizes = result.topics, result.documents.topic.value_counts()
    assert topics.documents[topics.documents > 0].to_dict() == sizes.to_dict()
    assert topics.share.is_monotonic_decreasing and topics.share.sum() == pytest.approx(1)
    sport = topic_of(result, "goal")
    typical = result.typical_documents(sport, 3)
    assert list(typical.theme) == ["sport"] * 3 and topics.typical[sport] == typical.text.iloc[0]
    assert set(typical.topic_label) == {topics.label[sport]} == {result.model.topic_labels()[sport]}


def test_the_planted_event_is_the_biggest(result):
    event = result.events[0]
    assert abs(event.start - EVENT_DAY) < pd.Timedelta(days=1)
    assert set(event.words[:3]) <= set(EVENT_WORDS.split())
    assert (FEED.theme.iloc[event.documents] == "event").mean() > 0.9
    assert list(np.flatnonzero(result.documents.event.fillna(-1) == 0)) == event.documents
    assert "11 Apr 2021" in str(result)


def test_shuffled_rows_keep_their_order_and_get_the_same_answers(result):
    shuffled = FEED.sample(frac=1, random_state=0).rename(index="id {}".format)
    other, rows = analyze(shuffled, num_topics=5), shuffled.index.str[3:].astype(int)
    pd.testing.assert_frame_equal(other.documents[FEED.columns], shuffled)
    for name in "topic", "topic_share", "novelty", "event":
        assert other.documents[name].array.equals(result.documents[name].array[rows])
    np.testing.assert_array_equal(rows[other.documents.story], result.documents.story[rows])
    np.testing.assert_array_equal(other.trace.topics, result.trace.topics[rows])
    assert other.trace.keys == list(shuffled.author)
    assert list(rows[other.events[0].documents]) == result.events[0].documents
    assert list(other.topics.typical) == list(result.topics.typical)


def test_every_kind_of_input_gives_the_same_topics(result, tmp_path):
    FEED.assign(date=FEED.date.dt.strftime("%d/%m/%Y %H:%M")).to_csv(tmp_path / "feed.csv", index=False)
    for other in (
        analyze(tmp_path / "feed.csv", num_topics=5, time_format="%d/%m/%Y %H:%M"),
        analyze(pl.from_pandas(FEED), num_topics=5),
    ):
        assert list(other.documents.topic) == list(result.documents.topic)
        np.testing.assert_array_equal(other.times, FEED.date)


def test_rows_without_words_or_times_are_kept():
    feed = FEED.copy()
    feed.loc[[0, 5], "text"], feed.loc[[0, 1, 700], "date"] = [None, "the"], pd.NaT
    documents = analyze(feed, num_topics=5).documents
    assert list(documents.index[documents.topic.isna()]) == [0, 5]
    assert documents.topic_label.isna().sum() == documents.topic_share.isna().sum() == 2


def test_a_column_of_the_users_is_never_overwritten():
    documents = analyze(FEED[:200].rename(columns={"theme": "topic"}), num_topics=4).documents
    assert list(documents.topic_input) == list(FEED.theme[:200]) and documents.topic.dtype == "Int64"


def test_strings_have_events_only_if_their_order_means_something():
    assert "volcano" in analyze(list(FEED.text), num_topics=5).events[0].words
    assert analyze(list(FEED.text.sample(frac=1, random_state=0)), num_topics=5).events == []


@pytest.mark.parametrize("authors", [1, 3])
def test_keys_that_take_turns_have_events(authors):
    feed = FEED.assign(author=np.arange(len(FEED)) * authors // len(FEED))
    assert "volcano" in analyze(feed, num_topics=5).events[0].words


def test_the_main_topic_is_the_large_one_that_explains_every_word():
    topics = np.array([[0.9, 0.001, 0.099], [0.3, 0.3, 0.4], [0.5, 0.5, 0]])
    counts = sparse.csr_array([[1, 1, 0], [1, 0, 0], [0, 0, 0]])
    assert list(main_topics(counts, topics, np.tile([0.6, 0.35, 0.05], (3, 1)))) == [1, 0, -1]


def test_very_short_texts_get_no_phrases():
    def words(others):
        return analyze([f"Hong Kong {name}" for name in NAMES[:40]] + others, num_topics=4).model.id2word.token2id

    assert "hong kong" in words(list(FEED.text[:300])) and "hong kong" not in words(NAMES * 3)


def test_options_reach_the_model_and_the_vectorizer_is_saved_with_it(tmp_path):
    result = analyze(FEED, num_topics=3, passes=2, vectorizer=Vectorizer(extra_stop_words=["goal"]))
    result.model.save(tmp_path / "model")
    model = StreamingLdaModel.load(tmp_path / "model")
    assert model.passes == 2 and result.topics.stability.isna().all()
    assert model.vectorizer.tokenize("goal keeper") == ["keeper"]


def test_names_show_in_the_frames_and_on_the_page():
    result = analyze(FEED, num_topics=5, covariates="desk", seed_words={"Football": ["goal", "keeper"]})
    assert result.topics.label[0] == "0: Football"
    result.documents["mine"], space = 1, topic_of(result, "rocket")
    result.model.rename_topics({space: "Sky & stars"})
    labels = result.documents.topic_label[result.documents.topic == space]
    assert {*labels, result.topics.label[space], result.effects.label[space]} == {f"{space}: Sky & stars"}
    assert "mine" in result.documents and ">Sky &amp; stars<" in result.to_html() and "Football" in str(result)


def test_two_groups_are_compared_with_each_other():
    result = analyze(FEED.sample(frac=1, random_state=0), num_topics=5, covariates="Desk")
    effect = result.effects.set_index("topic").loc[topic_of(result, "goal")]
    truth = (FEED.theme == "sport").groupby(FEED.desk).mean().diff().iloc[1]
    assert (effect.term, effect.versus) == ("desk[T.south]", "north")
    assert effect.low < truth < effect.high < 0


def test_each_of_many_groups_is_compared_with_the_rest_and_numbers_are_numbers():
    feed = FEED.assign(noise=(np.arange(len(FEED)) % 7).astype(str))
    result = analyze(feed, num_topics=5, covariates=["author", "noise", "date"])
    effects = result.effects[result.effects.topic == topic_of(result, "goal")].set_index("term")
    assert set(effects.index) == {"noise", "date", *(f"author[T.writer {number}]" for number in range(12))}
    signs = [np.sign(effects.estimate[f"author[T.writer {number}]"]) for number in range(12)]
    assert signs == [1] * 6 + [-1] * 6 and effects.low.notna().all()


def test_numbers_written_as_text_may_be_missing_but_not_unclear():
    ages = [str(age) for age in range(20, 70)] * 4
    with_gaps = analyze(FEED[:200].assign(age=["NA", " ", *ages[2:]]), num_topics=4, covariates="age").effects
    clean = analyze(FEED[:200], num_topics=4, covariates={"age": [None, None, *map(int, ages[2:])]}).effects
    pd.testing.assert_frame_equal(with_gaps, clean)
    with pytest.raises(ValueError, match="age holds numbers, but also '1,234'"):
        analyze(FEED[:200].assign(age=["1,234", *ages[1:]]), covariates="age")


def test_covariates_may_be_a_table_of_their_own():
    by_name = analyze(FEED, num_topics=5, covariates=["desk"]).effects
    pd.testing.assert_frame_equal(analyze(FEED, num_topics=5, covariates={"desk": list(FEED.desk)}).effects, by_name)
    with pytest.raises(ValueError, match="no column is called that"):
        analyze(FEED, covariates=["party"])
    with pytest.raises(ValueError, match="3 values for 1,600 documents"):
        analyze(FEED, covariates={"desk": [1, 2, 3]})


def test_no_cell_becomes_a_formula(tmp_path):
    notes = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =A1", "\t1", "-3.5", "plain; =1", "café"]
    feed = FEED[:180].assign(text="=" + FEED.text[:180], **{"=head": notes * 20}).rename(index="@{}".format)
    analyze(feed, num_topics=4, covariates="desk").save_tables(tmp_path / "new")
    tables = {}
    for name in "topics", "documents", "events", "effects":
        with open(tmp_path / "new" / f"{name}.csv", encoding="utf-8-sig", newline="") as file:
            tables[name] = list(csv.DictReader(file))
    rows = tables["documents"]
    assert [row["'=head"] for row in rows[:9]] == [f"'{note}" for note in notes[:6]] + notes[6:]
    assert rows[0]["index"] == "'@0" and rows[0]["text"] == f"'={FEED.text[0]}"
    assert all(row["typical"].startswith("'=") for row in tables["topics"])
    assert len(rows) == 180 and len(tables["effects"]) == 4


def test_a_label_skips_a_word_inside_a_phrase_that_it_shows():
    assert without_repeats(["house", "tax", "white", "white house", "house", "veto"], 4) == [
        "white house",
        "tax",
        "veto",
    ]
    assert without_repeats(["art", "party line", "line"], 3) == ["art", "party line"]
    model = StreamingLdaModel(
        [[(0, 9), (1, 8), (2, 7), (3, 1)]], 1, dict(enumerate(["oil", "oil price", "price", "gas"]))
    )
    assert model.topic_labels(2) == ["0: oil price, gas"]


def test_a_title_skips_other_forms_of_a_word():
    words = ["ukraine", "ukrainian", "doses", "dose", "war", "warm", "b1170", "b1171"]
    assert title_words(["heart attack", "heart attacks", "heart disease"], 3) == ["heart attack", "heart disease"]
    assert title_words(words, 9) == ["ukraine", "doses", "war", "warm", "b1170", "b1171"]


def test_importing_the_package_needs_no_extra():
    script = "import sys, gensim_stlda.report.command; print({'pandas', 'jinja2', 'duckdb'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
