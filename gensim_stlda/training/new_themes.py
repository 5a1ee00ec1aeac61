"""Gives a theme that arrives late a topic of its own, and keeps floods of copies out of the topics.

These are birth and merge moves, as in Hughes and Sudderth (2013), Memoized Online Variational Inference for Dirichlet
Process Mixture Models, but paired, since the number of topics is fixed. docs/drift.md states the rules.
"""

import numpy as np

from .. import tuning
from .._core.algorithms.themes import ThemeFinder, summary
from ..state import State, edits
from ..state.history import Reseed
from ..state.window import Window
from .room import Merge, abandoned_topics, cheapest_merge, own_use

MAX_RESEEDS_KEPT = 10_000


def search_window(state: State) -> None:
    window = state.window
    if state.counted_documents < tuning.THEME_WARM_UP or not _is_worth_searching(window):
        return
    window.wait, window.bar = tuning.QUIET_WINDOWS, window.bar * tuning.BAR_KEPT
    group = ThemeFinder(window.contents())
    if _is_flood(group, window):
        _confine(state, _copied_words(group))
    born: list[int] = []
    for _ in range(tuning.THEMES_PER_WINDOW):
        group.find_group()
        least_gain = max(tuning.THEME_GAIN, tuning.THEME_GAIN_PER_TOKEN * group.tokens)
        if group.documents < tuning.THEME_DOCUMENTS or group.gain < least_gain:
            return
        is_flood = _is_flood(group, window)
        words, counts, holders = group.group_words()
        if not is_flood and (seeded := state.steering.topic_of(words[2 * holders > group.documents])) is not None:
            edits.take_latest(state, words, counts, seeded)  # The theme has its topic already.
            continue
        merge = cheapest_merge(state, born) if is_flood else _room_for_theme(state, group, born)
        if merge is None and not is_flood:
            return
        if merge is None:
            edits.take_latest(state, words, counts, None)
        else:
            _empty(state, merge)
            _record(state, merge.emptied, parent=int(edits.take_latest(state, words, counts, merge.emptied).argmax()))
            state.usage[merge.emptied] = state.usage.mean()
            born.append(merge.emptied)
        if is_flood:
            state.add_flood(_copied_words(group))
        window.wait = window.sightings = 0


def _is_worth_searching(window: Window) -> bool:
    """A search costs a good part of what learning the window did, so a quiet stream gets one only now and then."""
    if not len(window.contents()):
        return False
    (surprise, repeats), before = summary(window.contents()), window.summary
    if window.wait and max(abs(surprise - before[0]), abs(repeats - before[1])) < tuning.NOTABLE_CHANGE:
        window.wait -= 1
        return False
    window.summary = [surprise, repeats]
    return True


def _room_for_theme(state: State, theme: ThemeFinder, born: list[int]) -> Merge | None:
    window, (words, _, holders) = state.window, theme.group_words()
    _note_sighting(state, words[(-holders).argsort(kind="stable")[: tuning.THEME_TOP_WORDS]])
    gain, abandoned = theme.gain * window.sightings, None
    if window.sightings >= tuning.THEME_SIGHTINGS:  # It is no passing story.
        abandoned, window.sightings = abandoned_topics(state), 0
        abandoned[window.host] |= window.host_use < tuning.HOST_ABANDONED_BELOW
    elif window.sightings > 1:
        window.wait = 0
    if gain <= window.bar and theme.share <= tuning.MOVED_ON_SHARE and abandoned is None:
        return None
    merge = cheapest_merge(state, born, gain, theme.share, abandoned)
    if merge is None:
        window.bar = max(window.bar, tuning.BAR_OVER_GAIN * theme.gain)
    return merge


def _note_sighting(state: State, top_words: np.ndarray) -> None:
    """Count the searches in a row that have found a theme, and watch the topic in which its words land.

    A new theme tends to land in an abandoned topic, which then looks busy.
    """
    window, top = state.window, top_words.tolist()
    is_same = 2 * len(set(top).intersection(window.waiting_words)) >= len(top)
    window.waiting_words, window.sightings = top, window.sightings * is_same + 1
    if window.sightings == 1:
        window.host_use = 0
    else:
        window.host = int(state.recent[top_words].sum(axis=0).argmax())
        window.host_use = max(window.host_use, own_use(state, window.host))


def _is_flood(group: ThemeFinder, window: Window) -> bool:
    """Several threads fill a longer window, in which it takes as many more copies."""
    stretch = max((window.contents()["document"][-1] + 1) / tuning.WINDOW_DOCUMENTS, 1)
    return group.documents >= tuning.THEME_DOCUMENTS * stretch and group.overlap >= tuning.FLOOD_OVERLAP


def _copied_words(flood: ThemeFinder) -> np.ndarray:
    words, _, holders = flood.group_words()
    return words[2 * holders > flood.documents]


def _confine(state: State, words: np.ndarray) -> None:
    """Merge the topics that a flood of these words has already taken over, as one at the start of a stream does."""
    held = state.counts_of(words) @ state.long_run[words, : state.num_topics]
    is_taken = held > tuning.FLOOD_OVERLAP * state.topic_tokens + tuning.EMPTY_TOPIC_TOKENS
    taken = np.flatnonzero(is_taken & ~state.is_steered).tolist()
    for topic in taken[1:]:
        _empty(state, Merge(topic, taken[0]))
        _record(state, topic, parent=taken[0])
    if is_taken.any():
        state.add_flood(words)


def _empty(state: State, merge: Merge) -> None:
    state.close_period()
    edits.merge_topics(state, merge.kept, merge.emptied)
    state.expire_alpha()


def _record(state: State, topic: int, parent: int) -> None:
    state.reseeds = [*state.reseeds[1 - MAX_RESEEDS_KEPT :], Reseed(topic, state.numdocs, parent)]
    if state.stability is not None:
        state.stability = np.where(np.arange(state.num_topics) == topic, 0, state.stability)
