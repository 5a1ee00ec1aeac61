"""Random feeds, calls and damage. Run these on a checked build too: see docs/development.md."""

import copy
from contextlib import suppress

import numpy as np
import pytest
from feeds import Feed, event, routine
from gensim.corpora import Dictionary

from gensim_stlda import StoryTracker

COUNTS = [1, 1, 1, 2, 7, 0.01, 1e-19, 1e6]
GAPS = [0, 0, 1, 60, 3600, 86_400, 10**8, -50]


def random_feed(random):
    """Tokens with counts, times and keys, with runs of one subject, copies, and documents of every length."""
    vocabulary, documents = int(random.choice([1, 5, 60, 3000])), []
    gaps, sources = random.choice(GAPS, random.integers(1, 4)), int(random.choice([1, 3, 1000]))
    for _ in range(random.integers(1, 12)):
        subject, own = random.integers(vocabulary, size=12), random.choice([0, 2, 6])
        for _ in range(random.integers(1, 120)):
            ids = [*random.choice(subject, own), *random.integers(vocabulary, size=random.choice([0, 2, 5, 90]))]
            documents += [{f"w{i}": random.choice(COUNTS) for i in ids}] * random.choice([1, 1, 1, 3])
    times = np.datetime64("2000-01-01T00:00:00") + np.abs(random.choice(gaps, len(documents))).cumsum()
    times += random.choice(gaps, len(times)).clip(max=0)
    times[random.random(len(times)) < random.choice([0, 0, 0.3, 1])] = "NaT"
    return documents, times, random.integers(sources, size=len(documents)).tolist()


def bags(dictionary, documents, prunings):
    for row, document in enumerate(documents):
        if row in prunings:
            dictionary.filter_tokens(list(dictionary.token2id.values())[:: prunings[row]])
        dictionary.doc2bow(list(document), allow_update=True)
        yield [(dictionary.token2id[word], count) for word, count in document.items()]


@pytest.mark.parametrize("seed", range(40))
def test_any_feed_gives_sound_answers_however_it_is_divided(seed):
    random = np.random.default_rng(seed)
    documents, times, keys = random_feed(random)
    prunings = {int(random.integers(len(documents))): int(random.integers(1, 4)) for _ in range(seed % 3)}
    whole = StoryTracker(Dictionary())
    trace = whole.trace(bags(whole.id2word, documents, prunings), times, keys)

    rows = np.arange(len(trace))
    assert ((trace.novelty >= 0) & (trace.novelty <= 1)).all()
    assert (trace.merged_story <= trace.story).all() and (trace.story <= rows).all()
    assert trace.merged_story.tolist() == [whole.resolve(story) for story in trace.story]
    assert ((trace.earlier < 0) | (trace.merged_story[trace.earlier] == trace.merged_story[:, None])).all()
    assert (trace.earlier < rows[:, None]).all()
    events = trace.events()
    listed = [row for found in events for row in found.documents]
    assert len(listed) == len(set(listed))
    for found in events:
        assert found.start <= found.peak <= found.stop and 0 <= found.score < np.inf
        assert found.documents == sorted(found.documents) and set(found.typical) <= set(found.documents)
    opened, closed = ([alert.event for alert in trace.alerts if alert.is_open == state] for state in (True, False))
    assert opened == sorted(closed + [alert.event for alert in whole.open_events()]) == list(range(1, len(opened) + 1))

    tracker, steps = StoryTracker(Dictionary()), []
    for bow, time, key in zip(bags(tracker.id2word, documents, prunings), times, keys, strict=True):
        steps.append(tracker.observe(bow, time, key))
        if random.random() < 0.005:
            tracker.top_stories(), tracker.open_events()
            tracker = copy.copy(tracker)
    assert [step[:2] for step in steps] == list(zip(trace.story.tolist(), trace.novelty.tolist(), strict=True))
    assert [alert for step in steps for alert in step.alerts] == trace.alerts


def test_a_damaged_record_is_refused_or_harmless():
    feed, random = Feed(routine(12), event("quake", 10, 40, 1)), np.random.default_rng(0)
    tracker = StoryTracker(feed.id2word)
    tracker.update(feed.corpus[:-40], feed.times[:-40], feed.keys[:-40])
    values, arrays = tracker.__getstate__()
    refused = 0
    for name, array in arrays.items():
        for value in -1, 0, 70, 2**31 - 1, np.inf:
            damaged = array.astype(float if value == np.inf else array.dtype)
            damaged[random.random(len(array)) < 0.8] = np.array(value).astype(damaged.dtype)
            twin = StoryTracker.__new__(StoryTracker)
            with suppress(ValueError):
                refused += 1
                twin.__setstate__((values, arrays | {name: damaged}))
                refused -= 1
                twin.update(feed.corpus[-40:], feed.times[-40:], feed.keys[-40:])
                twin.top_stories(), twin.open_events()
    assert len(arrays) < refused < 4 * len(arrays)
