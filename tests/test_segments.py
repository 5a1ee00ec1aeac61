from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from streams import with_topics
from themes import documents_on, trace_of

from gensim_stlda._core.algorithms.cohesion import best_starts

LENGTHS = [12, 30, 5, 7, 50, 20]
THEMES = np.repeat([0, 3, 1, 4, 5, 0], LENGTHS)
STARTS = np.cumsum([0, *LENGTHS[:-1]]).tolist()


def test_planted_stories_are_found(model_class):
    segments = trace_of(documents_on(THEMES), None, model_class).segments()
    assert [(segment.start, segment.stop) for segment in segments] == list(pairwise([*STARTS, len(THEMES)]))
    assert [segment.topic for segment in segments] == THEMES[STARTS].tolist()


@pytest.mark.parametrize("dependency", ["auto", 20, 0])
def test_long_stories_are_found_by_default(model_class, dependency):
    trace = trace_of(documents_on(np.repeat([0, 3, 1, 6], 25)), None, model_class, topic_dependency=dependency)
    assert [segment.start for segment in trace.segments()] == [0, 25, 50, 75]


def test_independent_runs_are_told_apart(model_class, planted):
    trace = with_topics(model_class, planted.topics).trace(planted.corpus, learn=False)
    starts = [segment.start for segment in trace.segments()]
    assert np.mean(planted.strengths[starts] == 0) > 0.95
    assert len(starts) > 0.3 * np.sum(planted.strengths == 0)


def test_each_key_has_its_own_segments():
    themes = np.column_stack([np.repeat([0, 1], [10, 30]), np.repeat([2, 3], [25, 15])]).ravel()
    segments = trace_of(documents_on(themes), ["a", None] * 40).segments()
    assert [(segment.key, segment.documents.tolist()) for segment in segments] == [
        ("a", list(range(0, 20, 2))),
        (None, list(range(1, 50, 2))),
        ("a", list(range(20, 80, 2))),
        (None, list(range(51, 80, 2))),
    ]


def test_empty_documents_cut_nothing():
    corpus = [bow for document in documents_on(np.repeat([0, 1], 20)) for bow in ([], document)]
    trace = trace_of(corpus)
    assert [s.start for s in trace.segments()] == [s.start for s in trace.segments(0.5)] == [0, 41]


def test_a_threshold_cuts_at_every_weaker_link(model_class, planted):
    trace = with_topics(model_class, planted.topics).trace(planted.corpus, learn=False)
    assert [segment.start for segment in trace.segments(-1)] == [0, *np.flatnonzero(trace.link < -1)]
    assert len(trace.segments(penalty=30)) < len(trace.segments())
    with pytest.raises(ValueError, match="penalty must be a finite number"):
        trace.segments(penalty=float("nan"))


@pytest.mark.parametrize("seed", range(10))
def test_the_search_matches_enumeration(seed):
    random, prior = np.random.default_rng(seed), 8.0
    runs = [random.choice(10, random.integers(5), replace=False) for _ in range(8)]
    rarity, costs = random.uniform(5, 15, 10), np.r_[-np.inf, random.normal(0.3, 0.5, 7)]
    costs[4] = -np.inf if seed % 2 else costs[4]

    def score(starts):
        total = -sum(costs[start] for start in starts if np.isfinite(costs[start]))
        for start, stop in pairwise([*starts, 8]):
            seen = Counter()
            for run in runs[start:stop]:
                total += sum(np.log((seen[word] + prior / rarity[word]) / (seen.total() + prior)) for word in run)
                seen.update(run)
        return total

    options = [[0, *cuts] for size in range(8) for cuts in combinations(range(1, 8), size) if 4 in cuts or not seed % 2]
    words, ends = np.concatenate(runs).astype(np.int32), np.cumsum([0, *map(len, runs)]).astype(np.int64)
    found = best_starts(ends, words, rarity[words], costs, prior).tolist()
    assert found in options
    assert score(found) == pytest.approx(max(map(score, options)))
