from io import StringIO
from itertools import pairwise
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from gensim.models import LdaModel
from matplotlib import pyplot
from themes import THEMES, WORDS, documents_on, random_themes, trace_of

from gensim_stlda import StreamingLdaModel, TmLdaModel, evaluation, plots

mpl.use("Agg")
MARKUP = r"_$\x$<b>"  # matplotlib would fail to typeset it, and would drop it from a legend.


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def drawings(num_topics):
    themes = random_themes(900)
    themes[500:560] = 3
    corpus, words = documents_on(themes), {i: f"{MARKUP}{i}" for i in range(THEMES * WORDS)}
    model = StreamingLdaModel(num_topics=num_topics, id2word=words, random_state=0)
    trace, times = model.trace(corpus), np.datetime64("2020-01-01") + np.arange(900) // 30
    topic, curve = int(model.alignment.current().topic_tokens.argmax()), evaluation.roc([1, 2, 3], [0, 1, 1])
    return {
        "top_words": lambda ax: plots.top_words(model, topn=3, ax=ax),
        "one topic": lambda ax: plots.top_words(model, topic, ax=ax),
        "prevalence": lambda ax: plots.prevalence(trace, times, topics=None if ax else range(num_topics), ax=ax),
        "bursts": lambda ax: plots.bursts(trace.bursts(times), ax=ax),
        "effects": lambda ax: plots.effects(trace.effects({MARKUP: [MARKUP, "$a"] * 450}), ax=ax),
        "word_drift": lambda ax: plots.word_drift(model, topic, 5, ax=ax),
        "topic_history": lambda ax: plots.topic_history(model, topic, ax=ax),
        "transitions": lambda ax: plots.transitions(TmLdaModel(model, corpus), ax=ax),
        "topic_tree": lambda ax: plots.topic_tree(model, ax=ax),
        "roc": lambda ax: plots.roc({MARKUP: curve}, ax),
        "perplexity": lambda ax: plots.perplexity({MARKUP: evaluation.stream_perplexity(model, corpus[:50])}, ax),
    }


@pytest.fixture(scope="module")
def eighty():
    return drawings(80)


def assert_rows_apart(ax):
    boxes = sorted((label.get_window_extent() for label in ax.get_yticklabels()), key=lambda box: box.y0)
    assert all(upper.y0 >= lower.y1 - 1 for lower, upper in pairwise(boxes))


@pytest.mark.parametrize(
    "name",
    [
        "top_words",
        "one topic",
        "prevalence",
        "bursts",
        "effects",
        "word_drift",
        "topic_history",
        "transitions",
        "roc",
        "perplexity",
    ],
)
def test_words_stay_text_and_fit_the_users_axes(eighty, name):
    ax, page = pyplot.subplots()[1], StringIO()
    assert eighty[name](ax) is ax
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(page, format="svg")
    assert MARKUP in "".join(ElementTree.fromstring(page.getvalue()).itertext())
    assert_rows_apart(ax)


@pytest.mark.parametrize("name", ["top_words", "prevalence", "transitions"])
def test_a_new_figure_has_room_for_eighty_topics(eighty, name):
    ax = eighty[name](None)
    ax.figure.draw_without_rendering()
    assert len(ax.get_yticklabels()) == 80
    assert_rows_apart(ax)


def test_bars_are_the_probabilities_of_any_lda_model(lee):
    model = LdaModel(lee[1][:20], 3, lee[0], random_state=0)
    ax = plots.top_words(model, 1)
    drawn = [(label.get_text(), bar.get_width()) for label, bar in zip(ax.get_yticklabels(), ax.patches, strict=True)]
    assert drawn == model.show_topic(1, 8)
    assert sum(bar.get_width() for bar in plots.top_words(model).patches) == pytest.approx(1)
    with pytest.raises(ValueError, match="from 0 to 2"):
        plots.top_words(model, [3])


def test_prevalence_shows_the_topics_that_change():
    trace = trace_of(documents_on(np.r_[random_themes(300, 4), [6] * 50, [5] * 50]))
    ax = plots.prevalence(trace, ax=pyplot.subplots(figsize=(6, 0.45))[1])
    assert [label.get_text() for label in ax.get_yticklabels()] == [trace.labels[6], trace.labels[5]]


def test_a_peak_that_is_cut_off_is_marked_and_given_in_full():
    trace, years = trace_of(documents_on(np.r_[[0, 1] * 100, 0]), range(201)), [2020] * 200 + [2021]
    ax, (usual, peak) = plots.prevalence(trace, years, "year", topics=[0]), trace.prevalence(years, "year").iloc[:, 0]
    assert ax.texts[0].get_text() == f"{peak:.1%}, cut at {usual:.1%}"
    assert len(ax.lines[0].get_xdata()) == 1


def test_effects_are_drawn_in_order_with_their_intervals():
    themes = random_themes(400)
    trace, groups = trace_of(documents_on(themes)), np.where((themes == 2) | (np.arange(400) % 3 == 0), "yes", "no")
    frame = trace.effects({"year": range(400), "vote": groups}).assign(recurs=lambda rows: rows.topic != 2)
    ax, rows = plots.effects(frame, "vote[T.yes]", [5, 2]), frame.set_index(["term", "topic"]).loc["vote[T.yes]"]
    assert [label.get_text() for label in ax.get_yticklabels()] == [f"{trace.labels[2]} †", trace.labels[5]]
    np.testing.assert_allclose(np.array(ax.collections[0].get_segments())[..., 0] / 100, rows.loc[[2, 5], "low":"high"])
    assert ax.get_xlabel().startswith("yes minus no")
    assert "unit of year" in plots.effects(frame).get_xlabel()
    with pytest.raises(ValueError, match="'year'"):
        plots.effects(frame, "vote")


def test_prevalence_draws_the_intervals_of_its_own_periods():
    trace = trace_of(documents_on(random_themes(400, 2)))
    low, high = trace.prevalence_intervals(by=200)
    (band,) = plots.prevalence(trace, by=200, topics=[1], intervals=(low, high)).collections
    ends = (
        (0.45 - np.unique(band.get_paths()[0].vertices[:, 1])) / 0.9 * 1.5 * trace.prevalence(by=200).iloc[:, 1].max()
    )
    np.testing.assert_allclose(ends[::-1], np.sort([*low.iloc[:, 1], *high.iloc[:, 1]]))
    with pytest.raises(ValueError, match="other periods"):
        plots.prevalence(trace, by=100, intervals=(low, high))


def test_the_timeline_marks_segments_and_bins_long_traces():
    trace = trace_of(documents_on(np.repeat(np.arange(40) % THEMES, 100)), ["a", "b"] * 2000)
    (cuts,) = plots.dependency(trace, start=150, stop=350, key="a").collections
    assert [line[0, 0] for line in cuts.get_segments()] == [24.5, 74.5]
    assert len(plots.dependency(trace).lines[0].get_xdata()) <= 300
    with pytest.raises(ValueError, match="has that key"):
        plots.dependency(trace, key="c")


def test_the_tree_marks_the_suggested_merges_and_shows_names():
    model = StreamingLdaModel(num_topics=3, id2word={0: "a", 1: "b", 2: "c"})
    model.state.sstats = [[9, 1, 0], [0, 0, 5], [8, 2, 0]]
    model.rename_topics({2: "twin"})
    ax = plots.topic_tree(model)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["1: c", "0: a, b", "2: twin"]
    close, far, _ = ax.lines
    assert (list(close.get_ydata()), max(far.get_xdata())) == ([1, 1, 2, 2], 1)
    assert close.get_color() != far.get_color()
    assert plots.top_words(model, 2).get_title("left") == "Topic 2 (twin)"
