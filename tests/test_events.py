from collections import Counter
from datetime import datetime, timedelta
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from feeds import Feed, Post, event, post, routine
from matplotlib import pyplot

from gensim_stlda import StoryTracker, plots
from gensim_stlda.stories import events_frame

ROUTINE = routine()


def trace_of(feed, times=True, keys=True):
    return StoryTracker(feed.id2word).trace(feed.corpus, feed.times if times else None, feed.keys if keys else None)


def labels_of(feed, events):
    return [Counter(feed.labels[one.documents].tolist()).most_common(1)[0][0] for one in events]


def opened(trace):
    return [alert for alert in trace.alerts if alert.is_open]


@pytest.fixture(scope="module")
def news():
    feed = Feed(ROUTINE, event("quake", 50, 80), event("strike", 75, 25))
    return feed, trace_of(feed)


def test_each_event_is_one_entry_with_its_dates_words_and_documents(news):
    feed, trace = news
    quake, strike = events = trace.events(topn=5)
    assert labels_of(feed, events) == ["quake", "strike"] and quake.score > strike.score
    rows = feed.rows("quake")
    assert quake.documents == rows[: len(quake.documents)] and len(quake.documents) > 0.75 * len(rows)
    assert [quake.start, quake.stop] == feed.times[[rows[0], quake.documents[-1]]].tolist()
    assert quake.start <= quake.peak < datetime(2020, 2, 20) + timedelta(2)
    assert [word[:5] for word in quake.words] == ["quake"] * 5
    assert len(quake.typical) == 5 and set(quake.typical) <= set(rows)
    assert quake.story == rows[0]
    assert str(quake).startswith("2020-02-20") and f"{len(quake.documents)} documents: quake" in str(quake)


def test_events_need_no_times(news):
    feed, _ = news
    events = trace_of(feed, times=False).events()
    assert labels_of(feed, events) == ["quake", "strike"]
    assert (events[0].start, events[0].stop) == (feed.rows("quake")[0], events[0].documents[-1])


def test_some_times_may_be_missing(news):
    feed, _ = news
    times = feed.times.copy()
    times[::5] = times[feed.rows("quake")[0]] = "NaT"
    events = StoryTracker(feed.id2word).trace(feed.corpus, times).events()
    assert labels_of(feed, events) == ["quake", "strike"]
    assert abs(events[0].start - datetime(2020, 2, 20)) < timedelta(hours=6)


@pytest.mark.parametrize("per_day", [4, 1e6], ids=["slow", "fast"])
def test_the_window_follows_the_feed(per_day):
    posts = routine(100, 300 if per_day > 100 else 40) + event("quake", 80, 100)
    feed = Feed([one._replace(day=one.day * len(posts) / 100 / per_day) for one in posts])
    trace = trace_of(feed)
    assert labels_of(feed, trace.events())[0] == "quake" and len(trace.events()) <= 2
    assert [alert.words[0][:5] for alert in opened(trace)] == ["quake"]


def test_a_familiar_story_is_an_event_only_while_it_rises():
    feed = Feed(ROUTINE, event("s7_", 60, 70))
    (found,) = trace_of(feed).events()
    assert labels_of(feed, [found]) == ["s7_"]
    assert abs(found.start - datetime(2020, 3, 1)) < timedelta(1) and found.stop < datetime(2020, 3, 12)


def test_a_story_that_returns_is_two_events():
    feed = Feed(ROUTINE, event("quake", 30, 40, 1), event("quake", 80, 41, 1))
    trace = trace_of(feed)
    assert sorted(found.start.strftime("%m-%d") for found in trace.events()) == ["01-31", "03-21"]
    assert len(opened(trace)) == 2


def test_two_events_at_once_stay_apart():
    feed = Feed(ROUTINE, event("quake", 50, 60), event("strike", 50, 50))
    assert [set(feed.labels[found.documents]) for found in trace_of(feed).events()] == [{"quake"}, {"strike"}]


def test_two_sides_of_one_event_are_one_entry():
    sides = event("rescue", 50, 50) + event("damage", 50, 51)
    feed = Feed(ROUTINE, [one._replace(tokens=[*one.tokens[2:], "quake", "city"]) for one in sides])
    (found,) = trace_of(feed).events()
    assert set(feed.labels[found.documents]) == {"rescue", "damage"} and set(found.words[:2]) == {"quake", "city"}


def test_a_shuffled_feed_has_next_to_none(news):
    feed, _ = news
    orders = [np.random.default_rng(seed).permutation(len(feed.corpus)) for seed in range(8)]
    traces = [StoryTracker().trace([feed.corpus[row] for row in order], feed.times) for order in orders]
    assert sum(len(trace.events()) + len(opened(trace)) for trace in traces) < len(traces)


def test_copies_count_once_and_are_listed_with_their_event():
    spam = [Post(50 + i / 100, ["buy", "cheap", "pills", "now"], f"bot{i}", "spam") for i in range(200)]
    quake = event("quake", 70, 30)
    feed = Feed(ROUTINE, spam, quake, [quake[0]._replace(day=min(quake).day + 0.5, label="copy")] * 5)
    trace = trace_of(feed)
    (found,) = trace.events()
    assert set(feed.labels[found.documents]) == {"quake", "copy"} and len(opened(trace)) == 1
    assert found.score == pytest.approx(trace_of(Feed(ROUTINE, quake)).events()[0].score, rel=0.1)


def joining():
    random = np.random.default_rng(1)
    return ROUTINE + [post(random, day, "recipe", "cook") for day in random.uniform(60, 100, 500)]


def leaving():
    random = np.random.default_rng(1)
    return ROUTINE + [post(random, day, f"wire{int(day * 1e4) % 50}_", "wire") for day in random.uniform(0, 60, 12000)]


def repeating():
    return ROUTINE + event("chat", 60, 60, 0.1, "desk3")


@pytest.mark.parametrize("posts", [joining, leaving, repeating])
def test_what_one_source_does_is_not_news(posts):
    feed = Feed(posts(), event("quake", 85, 40))
    trace = trace_of(feed)
    assert labels_of(feed, trace.events()) == ["quake"]
    assert [alert.words[0][:5] for alert in opened(trace)] == ["quake"]


def test_a_source_that_leaves_is_not_news_even_without_keys():
    trace = trace_of(Feed(leaving()), keys=False)
    assert [found for found in trace.events() if found.stop >= datetime(2020, 3, 1)] == trace.alerts == []


@pytest.mark.parametrize(
    "source", [lambda row: "wire", lambda row: row, lambda row: row // 1150], ids=["one", "each its own", "in turn"]
)
def test_any_number_of_sources_can_report_news(news, source):
    feed, _ = news
    trace = StoryTracker(feed.id2word).trace(feed.corpus, feed.times, map(source, range(len(feed.corpus))))
    assert labels_of(feed, trace.events()) == ["quake", "strike"] and len(opened(trace)) == 2


def test_a_word_that_is_in_season_is_not_an_event():
    feed = Feed(
        [
            one._replace(tokens=one.tokens + ["march"] * int(60 < one.day < 64 and i % 4 == 0))
            for i, one in enumerate(ROUTINE)
        ]
    )
    trace = trace_of(feed)
    assert [found for found in trace.events() if "march" in found.words[:1]] == trace.alerts == []


def test_a_table_ranks_below_smaller_news():
    random = np.random.default_rng(0)
    cells = [[f"cell{cell}" for cell in random.choice(14, 8, replace=False)] for _ in range(150)]
    tables = [Post(50 + i / 200, tokens, f"desk{i % 8}", "table") for i, tokens in enumerate(cells)]
    feed = Feed(ROUTINE, tables, event("quake", 75, 25))
    assert labels_of(feed, trace_of(feed).events())[0] == "quake"


def test_a_day_of_many_small_tables_is_discounted_as_a_whole():
    random = np.random.default_rng(0)
    posts = [post(random, 50 + i / 400, f"table{i % 6}_") for i in range(180)]
    tables = [
        one._replace(tokens=one.tokens[:5] + [f"cell{cell}" for cell in random.choice(100, 5, False)], label="table")
        for one in posts
    ]
    feed = Feed(routine(per_day=100), tables, event("quake", 75, 30))
    quake, table = events = trace_of(feed).events()
    assert labels_of(feed, events) == ["quake", "table"] and table.score < 0.4 * quake.score


def test_a_slight_swell_of_a_common_subject_ranks_below_small_news():
    random = np.random.default_rng(0)
    days = np.r_[random.uniform(0, 100, 2000), random.uniform(60, 68, 300)]
    posts = [post(random, day, "crash") for day in days]
    feed = Feed(routine(per_day=100), posts, event("quake", 85, 12, 1))
    assert labels_of(feed, trace_of(feed).events())[0] == "quake"


def test_an_event_names_its_topics(news):
    feed, trace = news
    mixtures = np.where(feed.labels[:, None] == "quake", [0.05, 0.25, 0.7], [1, 0, 0])
    assert trace.events(mixtures)[0].topics == [(2, pytest.approx(0.7)), (1, pytest.approx(0.25))]
    assert trace.events()[0].topics == []
    with pytest.raises(ValueError, match="a row for each of the"):
        trace.events(mixtures[1:])


def test_a_later_trace_counts_rows_from_its_own_start(news):
    feed, _ = news
    tracker = StoryTracker(feed.id2word)
    tracker.update(feed.corpus[:1000], feed.times[:1000])
    trace = tracker.trace(feed.corpus[1000:], feed.times[1000:])
    first = trace.events()[0].documents[0]
    assert trace.positions[first] == first + 1000 == feed.rows("quake")[0]


def test_an_alert_comes_early_keeps_its_id_and_closes(news):
    feed, trace = news
    tracker, rows, steps = StoryTracker(feed.id2word), feed.rows("quake"), []
    for row, document in enumerate(zip(feed.corpus, feed.times, feed.keys, strict=True)):
        steps.append(tracker.observe(*document))
        if row == rows[30]:
            (growing,) = tracker.open_events()
    assert [alert for step in steps for alert in step.alerts] == trace.alerts
    opening, closing, *_ = trace.alerts
    assert [(alert.event, alert.is_open) for alert in trace.alerts] == [(1, True), (1, False), (2, True), (2, False)]
    assert opening.position in rows[2:12] and opening.first in rows[:3] and opening.story == rows[0]
    assert {word[:5] for word in opening.words[:3]} == {"quake"}
    assert growing.event == 1 and opening.size < growing.size <= 31
    members = [row for row, step in enumerate(steps) if step.event == 1]
    assert members == rows[rows.index(opening.position) :][: len(members)] and closing.size > 60
    assert str(closing).startswith(f"event 1 closes with {closing.size} documents: quake")
    assert tracker.open_events() == []


def test_frames(news):
    feed, trace = news
    events = trace.events(np.ones((len(trace), 1)))
    frame = events_frame(events)
    assert frame["size"].tolist() == [len(found.documents) for found in events]
    assert frame.loc[0, ["first", "topic"]].tolist() == [feed.rows("quake")[0], 0]
    assert events_frame([]).columns.tolist() == frame.columns.tolist()
    documents = trace.to_frame()
    assert documents["time"].to_numpy().tolist() == feed.times.tolist()
    assert documents["story"].tolist() == trace.merged_story.tolist()
    assert documents["earlier"].fillna(-1).tolist() == trace.earlier[:, 0].tolist()


@pytest.mark.parametrize("times", [True, False])
def test_the_timeline_has_a_row_for_each_event_and_keeps_words_as_text(times, tmp_path):
    mpl.use("Agg")
    feed = Feed(ROUTINE, event(r"$\x$<b>", 50, 25), event("quake", 75, 80))
    ax = plots.events(trace_of(feed, times).events())
    assert [label.get_text()[:4] for label in ax.get_yticklabels()] == [r"$\x$", "quak"]
    ax.figure.savefig(tmp_path / "events.svg")
    ElementTree.parse(tmp_path / "events.svg")
    plots.events([]).figure.savefig(tmp_path / "none.png")
    pyplot.close("all")


def test_a_word_is_not_shown_beside_its_phrase():
    posts = [one._replace(tokens=[*one.tokens, "port", "port strike"]) for one in event("dock", 50, 40)]
    trace = trace_of(Feed(ROUTINE, posts))
    for found in trace.events()[0], trace.alerts[0]:
        assert "port strike" in found.words and "port" not in found.words


def test_a_copy_is_part_of_an_announced_event_only_while_it_is_open(news):
    feed, trace = news
    tracker, (opening, closing) = StoryTracker(feed.id2word), trace.alerts[:2]
    for alert, expected in (opening, 1), (closing, None):
        rows = slice(tracker.num_documents, alert.position + 20)
        tracker.update(feed.corpus[rows], feed.times[rows])
        original = max(row for row in feed.rows("quake")[:60] if row < rows.stop)
        step = tracker.observe(feed.corpus[original])
        assert (step.earlier[0], step.event) == (original, expected)
