import copy
import io
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from feeds import Feed, event, routine
from gensim.corpora import Dictionary, HashDictionary
from gensim.matutils import corpus2csc
from scipy import sparse

from gensim_stlda import StoryTracker, StreamingLdaModel, tuning
from gensim_stlda.errors import DocumentError, ModelFileError
from gensim_stlda.stories import state


@pytest.fixture(scope="module")
def feed():
    return Feed(routine(40), event("quake", 25, 40, 1))


@pytest.fixture(scope="module")
def whole(feed):
    tracker = StoryTracker(feed.id2word)
    return tracker, tracker.trace(feed.corpus, feed.times, feed.keys)


def words(*ids):
    return [(word, 1) for word in ids]


def converging():
    apart = [words(0, 1, 2, 3), words(4, 5, 6, 7)] * 2
    return apart + [words(0, 1, 2, 4, 5, 6), words(1, 2, 3, 5, 6, 7), words(0, 1, 4, 5, 6, 7)] * 4


def assert_same_state(tracker, other):
    (values, arrays), (other_values, other_arrays) = (one.alignment.state.to_record() for one in (tracker, other))
    assert values == other_values
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, other_arrays[name], name)


def reloaded(tracker):
    file = io.BytesIO()
    tracker.save(file)
    file.seek(0)
    return StoryTracker.load(file)


def test_planted_stories_are_found_and_named_by_their_first_documents(feed, whole):
    tracker, trace = whole
    stories, firsts, sizes = np.unique(trace.merged_story, return_index=True, return_counts=True)
    assert (stories == firsts).all() and (feed.labels[trace.merged_story] == feed.labels).all()
    assert np.count_nonzero(sizes > 2) == len(set(feed.labels))
    largest = tracker.top_stories(1, 5)[0]
    assert largest.size == np.bincount(trace.merged_story).max()
    assert all(word.startswith(feed.labels[largest.story]) for word in largest.words)


def test_novelty_marks_first_documents(feed, whole):
    novelty, firsts = whole[1].novelty, np.unique(feed.labels, return_index=True)[1]
    assert novelty[firsts].min() > np.quantile(np.delete(novelty, firsts), 0.95)
    assert novelty.sum() == pytest.approx(len(firsts), rel=0.5)


def test_earlier_documents_are_the_closest_of_the_story():
    tracker = StoryTracker()
    tracker.update([words(0, 1, 2, 3), words(20, 21, 22), words(0, 1, 2, 4, 5), words(0, 1, 6, 7)])
    step = tracker.observe(words(0, 1, 2, 4, 5, 8))
    assert (step.story, step.earlier) == (0, [2, 0, 3])
    assert tracker.observe(words(30, 31)).earlier == []


def test_the_novelty_follows_from_the_stated_similarity():
    tracker = StoryTracker()
    tracker.observe([(0, 4), (1, 1)])
    first = np.array([2, 1, 0]) / np.sqrt(5)
    second = np.log((2 + tuning.IDF_PRIOR_DOCUMENTS) / np.array([2, 2, 1]))
    terms = first * second / np.linalg.norm(second)
    recency = tuning.RECENCY_FLOOR + (1 - tuning.RECENCY_FLOOR) / (1 + 1 / 560 / tuning.RECENCY_WINDOWS)
    similarity = (terms.sum() - tuning.BEST_WORD_DISCOUNT * terms.max()) / (1 + tuning.PROFILE_SHRINKAGE) * recency
    logit = tuning.NOVELTY_INTERCEPT + tuning.NOVELTY_SLOPE * np.log(similarity + tuning.NOVELTY_OFFSET)
    logit += tuning.NOVELTY_BIRTH_SLOPE * np.log(3)  # One birth in one document, after a prior of a half.
    assert tracker.observe(words(0, 1, 2)).novelty == pytest.approx(1 / (1 + np.exp(-logit)), rel=1e-4)


def test_stories_that_grow_alike_are_merged_and_the_old_id_leads_on():
    tracker = StoryTracker()
    trace = tracker.trace(converging())
    assert trace.story[:4].tolist() == [0, 1, 0, 1]
    assert set(trace.merged_story) == {0} and tracker.resolve(1) == reloaded(tracker).resolve(1) == 0
    assert [story[:2] for story in tracker.top_stories()] == [(0, 16)]
    with pytest.raises(ValueError, match="story"):
        tracker.resolve(16)


def test_a_story_that_has_been_idle_attracts_less():
    def story_after(days):
        times = np.datetime64("2020-01-01") + np.r_[0, np.arange(days * 20) // 20, days]
        return (
            StoryTracker().trace([words(0, 1, 2, 3, 4), *[words(9)] * (days * 20), words(0, 1, 5, 6)], times).story[-1]
        )

    assert (story_after(2), story_after(200)) == (0, 4001)


def test_an_empty_document_is_a_story_of_its_own_and_not_new():
    trace = StoryTracker().trace([words(0, 1), [], words(0, 1)], keys=["a", "b", "a"])
    assert (trace.story.tolist(), trace.novelty[1], trace.earlier[2, 0]) == ([0, 1, 0], 0, 0)


@pytest.mark.parametrize("corpus", [[], [[], []], [words(0)] * 300], ids=["none", "empty", "all the same"])
def test_a_corpus_with_nothing_in_it(corpus):
    trace = StoryTracker().trace(corpus)
    assert trace.events() == [] and len(trace) == len(trace.to_frame()) == len(corpus)


def test_one_at_a_time_gives_the_same(feed, whole):
    tracker, trace = StoryTracker(feed.id2word), whole[1]
    steps = list(map(tracker.observe, feed.corpus, feed.times.tolist(), feed.keys))
    assert [step[:2] for step in steps] == list(zip(trace.story.tolist(), trace.novelty.tolist(), strict=True))
    assert [step.earlier for step in steps] == [[d for d in row if d >= 0] for row in trace.earlier.tolist()]
    assert_same_state(tracker, whole[0])


@pytest.mark.parametrize("twin", [reloaded, copy.deepcopy, lambda tracker: pickle.loads(pickle.dumps(tracker))])
def test_a_copy_or_a_file_resumes_exactly(feed, whole, twin):
    tracker, traces = StoryTracker(feed.id2word), []
    cuts = [0, 0, 7, feed.rows("quake")[15], len(feed.corpus)]
    for part in map(slice, cuts, cuts[1:]):
        tracker = twin(tracker)
        traces.append(tracker.trace(iter(feed.corpus[part]), iter(feed.times[part]), iter(feed.keys[part])))
        tracker.top_stories(), tracker.open_events()
    for name in "story", "novelty", "earlier":
        np.testing.assert_array_equal(np.concatenate([getattr(one, name) for one in traces]), getattr(whole[1], name))
    assert [alert for one in traces for alert in one.alerts] == whole[1].alerts != []
    assert_same_state(tracker, whole[0])


def test_a_matrix_gives_the_same_and_a_trace_can_be_pickled(feed, whole):
    trace = StoryTracker(feed.id2word).trace(corpus2csc(feed.corpus).T.tocsr(), feed.times, feed.keys)
    assert pickle.loads(pickle.dumps(trace)).events() == whole[1].events() != []


@pytest.mark.parametrize(
    "form",
    [
        datetime.isoformat,
        np.datetime64,
        lambda time: time.replace(tzinfo=UTC).timestamp(),
        lambda time: time.replace(tzinfo=UTC).astimezone(timezone(timedelta(hours=time.day % 3))),
        lambda time: time.strftime("%d %B %Y %H:%M:%S"),
    ],
)
def test_a_time_may_come_in_any_form(feed, whole, form):
    times = [form(time) for time in feed.times[:60].tolist()]
    steps = map(StoryTracker().observe, feed.corpus, times)
    assert [step.novelty for step in steps] == whole[1].novelty[:60].tolist()
    assert StoryTracker().trace(feed.corpus[:60], times).novelty.tolist() == whole[1].novelty[:60].tolist()


@pytest.mark.parametrize(("row", "stray"), [(0, "1970-01-01"), (300, "1970-01-01"), (300, "2099-01-01")])
def test_one_wrong_time_does_not_stop_the_clock(feed, whole, row, stray):
    times = feed.times.copy()
    times[row] = stray
    trace = StoryTracker(feed.id2word).trace(feed.corpus, times)
    assert [found.start for found in trace.events()] == [found.start for found in whole[1].events()]
    assert [alert.is_open for alert in trace.alerts] == [True, False]


def test_documents_far_out_of_order_are_refused_and_late_ones_are_not(feed):
    tracker = StoryTracker()
    for times in feed.times[::-1], np.r_[feed.times[::2], feed.times[1::2]]:
        with pytest.raises(ValueError, match="not in order of time"):
            tracker.trace(feed.corpus, times)
    assert tracker.num_documents == 0
    delays = np.random.default_rng(0).integers(86_400, size=len(feed.times))
    assert len(tracker.trace(feed.corpus, feed.times - delays).events()) == 1


def test_a_refused_document_changes_nothing_and_is_named(feed):
    tracker, clean = StoryTracker(feed.id2word), StoryTracker(feed.id2word)
    with pytest.raises(DocumentError, match=r"document 5: .*negative.*Learned before this error: 5 documents"):
        tracker.trace([*feed.corpus[:5], [(0, -1)], feed.corpus[5]])
    with pytest.raises(ValueError, match="soon"):
        tracker.observe(feed.corpus[5], "soon", "new key")
    clean.update(feed.corpus[:5])
    assert_same_state(tracker, clean)


@pytest.mark.parametrize(("times", "message"), [(4, "document 4: the times ran out"), (6, "6 times for 5 documents")])
def test_there_is_one_time_for_each_document(feed, times, message):
    tracker = StoryTracker()
    with pytest.raises(ValueError, match=f"{times} times for 5 documents"):
        tracker.trace(feed.corpus[:5], feed.times[:times])
    with pytest.raises(DocumentError, match=message) as caught:
        tracker.trace(iter(feed.corpus[:5]), feed.times[:times])
    assert str(caught.value).endswith(f"Learned before this error: {tracker.num_documents} documents.")


def test_an_interrupt_says_where_to_resume(feed):
    def interrupted():
        yield from feed.corpus[:700]
        signal.raise_signal(signal.SIGINT)

    tracker = StoryTracker()
    with pytest.raises(KeyboardInterrupt) as caught:
        tracker.update(interrupted())
    assert caught.value.__notes__ == ["Learned before this error: 700 documents."] and tracker.num_documents == 700


def test_it_follows_a_dictionary_that_grows_and_is_renumbered(feed, whole):
    dictionary = Dictionary()

    def documents():
        for row, post in enumerate(feed.posts):
            if row % 400 == 399 or row == feed.rows("quake")[12]:
                dictionary.filter_tokens([i for word, i in dictionary.token2id.items() if word.startswith("rare")])
            yield dictionary.doc2bow(post.tokens, allow_update=True)

    tracker = StoryTracker(dictionary)
    trace = tracker.trace(documents(), feed.times, feed.keys)
    assert np.mean(trace.merged_story == whole[1].merged_story) > 0.97
    (quake,), (_, closing) = trace.events(), trace.alerts
    assert {word[:5] for word in quake.words + closing.words} == {"quake"}
    before = tracker.top_stories(3, 30)
    dictionary.filter_tokens([dictionary.token2id[before[0].words[0]]])
    assert tracker.top_stories(1, 5)[0].words == reloaded(tracker).top_stories(1, 5)[0].words == before[0].words[1:6]


def test_hashed_words_work(feed):
    dictionary = HashDictionary(id_range=2**16)
    trace = StoryTracker(dictionary).trace((dictionary.doc2bow(post.tokens, True) for post in feed.posts), feed.times)
    assert "quake" in trace.events()[0].words[0]


def test_old_stories_retire_and_memory_is_bounded():
    def sizes():
        return {name: array.shape for name, array in tracker.alignment.state.to_record()[1].items() if name != "merges"}

    def noise(documents):
        """Unrelated documents, and every fiftieth on one subject."""
        ids = np.random.default_rng(documents).integers(100, 2**18, size=(documents, 32))
        ids[::50, :8], ids[0, -1] = np.arange(8), 2**18
        return sparse.csr_array((np.ones(ids.size), ids.ravel(), np.arange(documents + 1) * 32))

    tracker = StoryTracker()
    tracker.update([words(50, 51, 52)])
    tracker.update(noise(34_000))
    full, twin = sizes(), copy.deepcopy(tracker)
    trace = tracker.trace(noise(5000))
    assert sizes() == full
    assert set(trace.story[::50]) == {1} and tracker.observe(words(50, 51, 52)).story == 39_001
    np.testing.assert_array_equal(twin.trace(noise(5000)).earlier, trace.earlier)
    assert (trace.earlier[::50] % 50 == 1).all() and (trace.positions[::50, None] - trace.earlier[::50] < 2**15).all()


def test_only_the_latest_merges_are_remembered(monkeypatch):
    monkeypatch.setattr(state, "MAX_MERGES", 0)
    tracker = StoryTracker()
    assert (tracker.trace(converging()).merged_story[1], tracker.resolve(1)) == (0, 1)


def test_threads_may_share_a_tracker(feed):
    tracker = StoryTracker(feed.id2word)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(tracker.update, (feed.corpus[start::16] for start in range(16))))
    assert sum(story.size for story in tracker.top_stories(10_000)) == tracker.num_documents == len(feed.corpus)


def test_a_model_file_is_not_a_tracker(tmp_path):
    StreamingLdaModel([words(0, 1)], 2, {0: "a", 1: "b"}, passes=1).save(tmp_path / "model")
    with pytest.raises(ModelFileError, match="holds a StreamingLdaModel"):
        StoryTracker.load(tmp_path / "model")


def test_stories_as_keys_let_a_model_follow_the_thread(feed, whole):
    links = [
        StreamingLdaModel(None, 40, feed.id2word, random_state=0).trace(feed.corpus, keys).link[800:].mean()
        for keys in (None, whole[1].story)
    ]
    assert links[1] > 1 > links[0]
