import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from gensim.corpora import Dictionary
from streams import numbered_words
from themes import THEMES, WORDS, documents_on, random_themes, theme_of, trace_of

from gensim_stlda import StreamingLdaModel, Trace
from gensim_stlda.analysis.keywords import PER_DOCUMENT
from gensim_stlda.state.history import Reseed


def keywords_of(trace):
    return [[trace.keywords.words[i] for i in row if i >= 0] for row in trace.keywords.table]


def test_the_frame_has_a_row_for_each_document():
    corpus = [*documents_on([3, 5]), []]
    trace = trace_of(corpus, keys=[("a", 1), None, "b"])
    frame = trace.to_frame(["2020-01-01", None, "2020-01-03"])
    assert frame.topic.tolist() == [3, 5, pd.NA]
    assert frame.label.tolist()[:2] == [trace.labels[3], trace.labels[5]]
    assert frame.key.tolist() == [("a", 1), None, "b"]
    assert frame.tokens.tolist() == [30, 30, 0]
    assert frame.time.isna().tolist() == [False, True, False]
    np.testing.assert_array_equal(frame.link, trace.link)
    np.testing.assert_array_equal(frame.filter(regex=r"topic_\d"), trace.topics)


def test_prevalence_is_the_mean_mixture_of_each_period():
    trace = trace_of(documents_on(random_themes(200)), keys=["a", "b", "c", "a"] * 50)
    times = pd.Timestamp("2020") + pd.to_timedelta(np.random.default_rng(0).integers(0, 400, 200), "D")
    mixtures = pd.DataFrame(trace.topics.astype(float), times)
    weekly = trace.prevalence(times, "week")
    expected = mixtures.resample("W-MON", closed="left", label="left").mean()
    assert list(weekly.index) == list(expected.index)
    assert list(weekly.columns) == trace.labels
    assert weekly.isna().any(axis=None)
    np.testing.assert_allclose(weekly, expected, atol=1e-6)
    by_key = trace.prevalence(times, "month", per_key=True).sort_index()
    expected = mixtures.groupby([times.to_period("M").start_time, trace.keys]).mean()
    assert list(by_key.index) == list(expected.index)
    np.testing.assert_allclose(by_key, expected, atol=1e-6)


def test_prevalence_leaves_out_empty_and_undated_documents():
    trace = trace_of([*documents_on([0, 1]), []])
    np.testing.assert_allclose(trace.prevalence([2020, None, 2020]), trace.topics[:1])
    np.testing.assert_allclose(trace.prevalence(by=1), trace.topics[:2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"by": "week"}, "needs times"),
        ({"times": "week"}, "A period goes in by="),
        ({"times": [2020, 2021], "by": "W"}, "'week'"),
        ({"times": [1000, 2021], "by": "minute"}, "longer period"),
        ({"per_key": True}, "trace with keys"),
    ],
)
def test_prevalence_says_what_to_change(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        trace_of(documents_on([0, 1])).prevalence(**arguments)


@pytest.mark.parametrize("corpus", [[], [[], []], [[(0, 1)], []]])
def test_tiny_traces_have_answers(model_class, corpus):
    trace = model_class(num_topics=3).trace(corpus, keys=[0] * len(corpus))
    times = [2020] * len(corpus)
    assert len(trace.to_frame(times)) == len(corpus)
    assert len(trace.prevalence(times)) == len(trace.prevalence(per_key=True)) == any(corpus)
    assert len(trace.segments()) == bool(corpus)
    assert trace.bursts() == trace.bursts(times) == []


def test_keywords_are_the_rare_and_repeated_words():
    model = StreamingLdaModel([[(word, 1) for word in range(30)]] * 200, 2, numbered_words(40))
    document = [(word, 1 + 9 * (word == 29)) for word in range(35)]
    (words,) = keywords_of(model.trace([document], learn=False))
    assert len(words) == PER_DOCUMENT
    assert set(words[:6]) == {f"w{word}" for word in range(29, 35)}


def test_keywords_survive_renumbering():
    dictionary, texts = Dictionary(), [[f"a{i}", f"b{i % 7}"] for i in range(60)]

    def feed():
        for i, text in enumerate(texts):
            if i % 25 == 24:
                dictionary.filter_extremes(no_below=2, no_above=1.0)
            yield dictionary.doc2bow(text, allow_update=True)

    trace = StreamingLdaModel(num_topics=2, id2word=dictionary).trace(feed())
    assert [sorted(words) for words in keywords_of(pickle.loads(pickle.dumps(trace)))] == texts


def reseeding_at(model, event):
    """Stands in for the model's own decision, which its tests cover."""
    align = model.alignment.align

    def note_and_align(chunk):
        after = model.num_updates + np.count_nonzero(np.diff(chunk.arrays()[0]))
        if after > event.document and event not in model.reseeds:
            model.alignment.state.reseeds = [*model.reseeds, event]
        return align(chunk)

    model.alignment.align = note_and_align
    return model


def test_a_reseed_is_placed_among_empty_documents():
    corpus = [bow for document in documents_on(random_themes(1500)) for bow in (document, [])]
    model = reseeding_at(StreamingLdaModel(corpus[:200], THEMES, random_state=0), Reseed(2, 1300, 5))
    trace = model.trace(corpus[200:])
    # Of these 2,800, the 1,200 with words before position 2,400 bring the model's count to 1,300.
    assert Reseed(2, 2399, 5) in trace.reseeds
    assert model.trace(corpus, learn=False).reseeds == []


def test_documents_before_a_reseed_never_take_the_new_label():
    trace = replace(trace_of(documents_on([2] * 30)), reseeds=[Reseed(2, 15, 0)])
    assert trace.to_frame().label.tolist() == ["2 (before reseeding)"] * 15 + [trace.labels[2]] * 15
    shares = trace.prevalence(by=10)
    np.testing.assert_allclose(
        shares.iloc[:, 2], [np.nan, trace.topics[15:20, 2].sum() / 10, trace.topics[20:, 2].mean()], 1e-5
    )
    assert shares.sum(axis=1).max() <= 1 + 1e-6
    assert shares.drop(columns=trace.labels[2]).notna().all(axis=None)


def test_batches_join_into_the_whole():
    corpus, keys = documents_on(random_themes(90), length=10), list("abc") * 30
    whole = StreamingLdaModel(num_topics=4, id2word=numbered_words(400), random_state=0).trace(corpus, keys)
    model = StreamingLdaModel(num_topics=4, id2word=numbered_words(400), random_state=0)
    joined = Trace.concatenate(model.trace(corpus[i : i + 30], keys[i : i + 30]) for i in (0, 30, 60))
    pd.testing.assert_frame_equal(joined.to_frame(), whole.to_frame())
    assert list(map(set, keywords_of(joined))) == list(map(set, keywords_of(whole)))


def test_joining_records_reseeds_within_and_between_batches():
    corpus = documents_on(random_themes(10))
    model = reseeding_at(reseeding_at(StreamingLdaModel(num_topics=4), Reseed(1, 15, 0)), Reseed(2, 23, 0))
    first = model.trace(corpus)
    model.update(corpus)
    assert Trace.concatenate([first, model.trace(corpus)]).reseeds == [Reseed(1, 10, 0), Reseed(2, 13, 0)]


def test_a_trace_keeps_little_of_a_long_record_of_reseeds():
    model, corpus = StreamingLdaModel(documents_on(random_themes(3000), length=2), 4, passes=1), documents_on([0])
    model.alignment.state.reseeds = [Reseed(document % 4, document, 0) for document in range(3000)]
    batches = [model.trace(corpus) for _ in range(3)]
    assert len(pickle.dumps(batches[0])) < 5000
    assert Trace.concatenate(batches).reseeds == []


def test_topics_may_have_the_same_name():
    trace = replace(trace_of(documents_on([0, 1, 2])), labels=["war", "war", *"abcdef"])
    assert trace.to_frame().label.tolist() == ["war", "war", "a"]


def test_typical_documents_are_pure_long_enough_and_not_copies():
    pure, oddity = documents_on([3] * 4, length=12), [(3 * WORDS, 1)]
    mixed = [a + b for a, b in zip(documents_on([3] * 20, 9, 1), documents_on([4] * 20, 9), strict=True)]
    near_copies = [pure[0][:place] + pure[0][place + 1 :] for place in range(8)] * 30
    trace = trace_of([*mixed, oddity, [], *pure, *near_copies], range(266), alpha=0.01)
    first, *others = trace.typical_documents(3, 4)
    assert first == 22 or first > 25
    assert sorted(others) == [23, 24, 25]
    assert min(replace(trace, reseeds=[Reseed(3, 24, 0)]).typical_documents(3, 99)) == 24
    assert trace_of([[]]).typical_documents(0) == trace_of([]).typical_documents(0) == []
    with pytest.raises(ValueError, match="from 0 to 7"):
        trace.typical_documents(8)


def test_labels_are_those_of_the_topics():
    for topic, label in enumerate(trace_of([]).labels):
        number, words = label.split(": ")
        assert [int(number), *map(theme_of, words.split(", "))] == [topic] * 4


def test_the_extra_is_imported_only_when_needed():
    script = """
import sys
sys.modules.update(pandas=None, matplotlib=None, tqdm=None)
from gensim_stlda import StreamingLdaModel, plots
model, corpus = StreamingLdaModel(num_topics=2), [[(0, 1)], [(1, 1)]]
trace = model.trace(corpus)
trace.segments(), trace.bursts(by=1), model._repr_html_()
for call in trace.to_frame, lambda: plots.top_words(model), lambda: model.update(corpus, progress=True):
    try:
        call()
    except ImportError as error:
        print(error)
"""
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert lines.count("pip install 'gensim_stlda[analysis]'") == 3


@pytest.mark.parametrize("known", [True, False])
def test_progress_counts_documents(capsys, known):
    corpus = documents_on([0] * 120)
    StreamingLdaModel(num_topics=2).trace(corpus if known else iter(corpus), progress=True)
    assert ("120/120" if known else "tracing: 120 docs") in capsys.readouterr().err
