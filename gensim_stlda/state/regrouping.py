"""A state with fewer or more topics than the one that it is made from."""

from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from scipy import sparse

from .. import tuning
from .._core import kernel
from .._core.io.keys import Keys
from ..limits import check_whole
from .arrays import aligned_zeros
from .history import History, Reseed, period_dtype
from .learned import State

Groups = list[list[int]]  # For each new topic, the old ones that it is made of.


def merge_groups(topics: object, num_topics: int) -> Groups:
    """The groups of all topics, for a user's list of topics to merge, or list of such lists."""
    if isinstance(topics, str) or not np.iterable(topics):
        raise TypeError(f"merge_topics takes a list of topics' numbers, or a list of such lists, not {topics!r}")
    given = list(topics)
    lists = given if all(np.iterable(part) and not isinstance(part, str) for part in given) else [given]
    groups = [sorted({check_whole("a topic", topic, 0, num_topics - 1) for topic in part}) for part in lists]
    if any(len(group) < 2 for group in groups):
        raise ValueError("a merge needs at least two different topics")
    uses = np.bincount([topic for group in groups for topic in group], minlength=num_topics)
    if uses.max() > 1:
        raise ValueError(f"topic {uses.argmax()} is in more than one of the lists to merge")
    return sorted(groups + [[topic] for topic in np.flatnonzero(uses == 0).tolist()])


def merged(state: State, groups: Groups) -> State:
    """Each topic is the sum of a group. The groups hold every topic once."""
    result = _summed(state, groups)
    result.recount(state.terms)
    return result


def split(state: State, topic: int, moved: np.ndarray) -> State:
    """With one more topic, which takes the share `moved[v]` of `topic`'s tokens of each word v."""
    last = state.num_topics
    result = _summed(state, [[old] for old in range(last)] + [[topic]])
    tokens = state.word_counts * state.long_run[: state.terms, topic]
    share = float(tokens @ moved / tokens.sum())

    def divide(table: np.ndarray, shares: np.ndarray | float) -> None:
        table[..., last] *= shares
        table[..., topic] *= 1 - shares

    for table in result.long_run[: state.terms], result.recent[: state.terms], result.seeds:
        divide(table, moved[: len(table)])
    alphas = np.array([result.alpha, result.learning_alpha])
    for table in alphas, result.usage:
        divide(table, share)
    result.use_alpha(*alphas)
    if state.settings.link == "dirichlet":
        divide(result.keys.rows, share)
    for period in result.history.periods:
        _keep_part(period, topic, 1 - moved, 1 - share)
        _keep_part(period, last, moved, share)
    result.recount(state.terms)
    return result


def _summed(state: State, groups: Groups) -> State:
    """All but the totals. An old topic that is in two groups is in each whole, and its name goes to the first."""
    result = State(replace(state.settings, num_topics=len(groups)), None, None, 0)
    if state.terms > result.max_terms:
        raise ValueError(f"{len(groups):,} topics can have {result.max_terms:,} words, and there are {state.terms:,}")
    old, width = np.concatenate(groups), result.settings.row_width
    new = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    adding = sparse.csr_array((np.ones(len(old), np.float32), (old, new)), (state.settings.row_width, width))
    new_topics = new[np.unique(old, return_index=True)[1]].tolist()

    for name in "learns_alpha", "eta_per_count", "new_eta", "named_terms":
        setattr(result, name, getattr(state, name))
    result.grow(state.terms)
    result.clock[:], result.grid_priors[:] = state.clock, state.grid_priors
    used, recent = slice(state.terms), state.active_words()
    result.words[used], result.active[used] = state.words[used], state.active[used]
    result.seeds = aligned_zeros(len(state.seeds), width)
    for name, rows in ("long_run", np.arange(state.terms)), ("recent", recent), ("seeds", np.arange(len(state.seeds))):
        for block in np.array_split(rows, len(rows) // 1024 + 1):
            getattr(result, name)[block] = getattr(state, name)[block] @ adding
    result.totals[:] = state.totals @ adding
    result.use_alpha(*(np.bincount(new, alpha[old]) for alpha in (state.alpha, state.learning_alpha)))
    result.dormancy[: len(groups)] = [state.dormancy[group].min() for group in groups]
    result.window = state.window.renumbered(np.append(np.arange(state.terms), -1))
    result.keys = _keys(state, groups, result)
    periods = tuple(_period(period, groups) for period in state.history.periods)
    result.history = History(periods, state.history.start, state.history.span)
    result.reseeds = _reseeds(state.reseeds, groups, new_topics)
    if state.stability is not None:
        tokens = state.topic_tokens + tuning.EMPTY_TOPIC_TOKENS
        result.stability = np.array([np.average(state.stability[group], weights=tokens[group]) for group in groups])
    result.steer(state.steering.moved(new_topics))
    return result


def _keys(state: State, groups: Groups, result: State) -> Keys:
    """A key has a mixture, whose shares add up, or for the copula each topic's distribution over ranked cells."""
    slots, rows = state.keys.contents()
    width = result.settings.row_width
    old = rows.reshape(len(rows), state.keys.width // state.settings.row_width, state.settings.row_width)
    new = np.zeros((*old.shape[:2], width), np.float32)
    for topic, group in enumerate(groups):
        members = old[:, :, group]
        if state.settings.link == "dirichlet" or len(group) == 1:
            new[:, :, topic] = members.sum(axis=2)
        else:  # A sum of sparse variables is about their largest, and the first cells hold the largest values.
            strongest = np.einsum("kcm,c->km", members, np.arange(old.shape[1])).argmin(axis=1)
            new[:, :, topic] = members[np.arange(len(rows)), :, strongest]
    return Keys(result.keys.width, result.keys.max_keys, slots, new.reshape(len(rows), result.keys.width))


def _period(period: np.ndarray, groups: Groups) -> np.ndarray:
    def of(topics: list[int]) -> dict[str, np.ndarray]:
        return {name: period[name][topics] for name in ("ids", "counts", "tokens")}

    def add(first: Any, second: Any) -> dict[str, np.ndarray]:
        return dict(zip(first, kernel.merge_periods(first, second), strict=True))

    result = np.array((period["stop"], *of([group[0] for group in groups]).values()), period_dtype(len(groups)))
    for topic, group in enumerate(groups):
        if len(group) > 1:
            for name, values in reduce(add, (of([member]) for member in group)).items():
                result[name][topic] = values[0]
    return result


def _keep_part(period: np.ndarray, topic: int, shares: np.ndarray, overall: float) -> None:
    """Scale a topic's top words by their `shares`, and its other tokens by `overall`."""
    ids, counts = period["ids"][topic], period["counts"][topic]
    kept, unlisted = counts * shares[ids], max(period["tokens"][topic] - counts.sum(), 0)
    order = np.argsort(-kept, kind="stable")
    ids[:], counts[:], period["tokens"][topic] = ids[order], kept[order], kept.sum() + overall * unlisted


def _reseeds(reseeds: list[Reseed], groups: Groups, new_topics: list[int]) -> list[Reseed]:
    """A group has the past of its oldest member."""
    births, heirs = {event.topic: event.document for event in reseeds}, dict[int, list[int]]()
    for topic, group in enumerate(groups):
        heirs.setdefault(min(group, key=lambda member: births.get(member, 0)), []).append(topic)
    return [
        Reseed(topic, event.document, new_topics[event.parent])
        for event in reseeds
        for topic in heirs.get(event.topic, ())
    ]
