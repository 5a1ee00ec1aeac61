"""Maps from words to ids that keep up with the user's dictionary, which any thread may be adding to."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from ..saving.locks import new_lock

# A map from words to ids, or None where ids have no words. A numbering only grows. When a word's id changes there is
# a new one, so identity tells numberings apart, and an old one still names old rows.
Numbering = dict[Any, int] | None


class Inverse:
    """The inverse of a mapping, at a constant cost for each item that the mapping gains."""

    def __init__(self, source: Mapping) -> None:
        self.source = source
        self._inverse: dict = {}
        self._additions = _Additions(source)
        self._lock = new_lock()

    def current(self) -> dict:
        if self._additions.seen != len(self.source):
            with self._lock:
                items = self._additions.pending()
                if items is None:
                    self._additions, items = _Additions(self.source), dict(self.source)
                self._add(items)
                self._additions.accept(items)
        return self._inverse

    def _add(self, items: dict) -> None:
        self._inverse.update(zip(items.values(), items, strict=True))


class PlainNumbering(Inverse):
    """The numbering of a dict of ids to words. `size` is one more than the largest id that it has had."""

    size = 0

    def _add(self, items: dict) -> None:
        try:
            self.size = max(self.size, int(1 + max(items, default=-1)))
        except TypeError:
            raise TypeError("id2word must map ids to words. This one looks like a token2id") from None
        super()._add(items)


class DictionaryNumbering:
    """The numbering of a gensim `Dictionary`. `size` is one more than its largest id.

    It is a copy, because `patch_with_special_tokens` moves words within `token2id`. Whenever gensim moves a word it
    replaces `id2token`, which is the sign to compare the two.
    """

    size: int
    _numbering: dict
    _additions: "_Additions"

    def __init__(self, dictionary: Any) -> None:
        self._dictionary, self._lock = dictionary, new_lock()
        self._start_again()
        self._id2token: Any = getattr(dictionary, "id2token", None)
        self._complete_id2token()

    def current(self) -> dict:
        id2token, token2id = getattr(self._dictionary, "id2token", None), self._dictionary.token2id
        known = self._additions
        if id2token is not self._id2token or token2id is not known.source or len(token2id) != known.seen:
            with self._lock:
                self._catch_up()
        return self._numbering

    def _catch_up(self) -> None:
        id2token, source = getattr(self._dictionary, "id2token", None), self._additions.source
        added = self._additions.pending()
        moved = id2token is not self._id2token and not self._numbering.items() <= source.items()
        if added and not moved:
            self.size = max(self.size, 1 + int(max(added.values())))
            self._numbering.update(added)
            self._additions.accept(added)
        if moved or added is None or source is not self._dictionary.token2id:
            self._start_again()
        self._id2token = id2token
        self._complete_id2token()

    def _start_again(self) -> None:
        additions = _Additions(self._dictionary.token2id)
        numbering = dict(additions.source)
        additions.accept(numbering)
        self.size, self._numbering = 1 + int(max(numbering.values(), default=-1)), numbering
        self._additions = additions

    def _complete_id2token(self) -> None:
        """gensim's `CoherenceModel` takes any `id2token` that is not empty to be whole."""
        if self._id2token and len(self._id2token) < len(self._numbering):
            added = items_after(self._numbering, len(self._id2token))
            self._id2token.update(zip(added.values(), added, strict=True))


class _Additions:
    """Keeps a place in a mapping's order of insertion."""

    def __init__(self, source: Mapping) -> None:
        self.source, self.seen, self._last = source, 0, None

    def pending(self) -> dict | None:
        """The items after that place, or None if some before it have been removed."""
        items = items_after(self.source, max(self.seen - 1, 0))
        if self.seen:
            if not items or next(iter(items)) != self._last:
                return None
            del items[self._last]
        return items

    def accept(self, items: dict) -> None:
        self._last = next(reversed(items), self._last)
        self.seen += len(items)


def items_after(mapping: Mapping, start: int) -> dict:
    size = len(mapping)
    if start and isinstance(mapping, dict):
        with suppress(RuntimeError):
            newest = list(islice(reversed(mapping.items()), max(size - start, 0)))
            if len(mapping) == size:
                return dict(newest[::-1])
    whole = dict(mapping)  # Copying a dict is one step, which no thread can come between.
    return dict(islice(whole.items(), start, None)) if start else whole


def old_ids(old: dict[Any, int], new: dict[Any, int]) -> np.ndarray:
    """For each id of the new numbering, the same word's old id, or -1."""
    new = dict(new)
    ids = np.full(1 + max(new.values(), default=-1), -1)
    ids[list(new.values())] = [old.get(word, -1) for word in new]
    return ids


def keeps_ids(old: dict[Any, int], new: dict[Any, int], terms: int) -> bool:
    """Whether the first `terms` ids stand for the same words in both numberings."""
    return all(new.get(word) == i for word, i in dict(old).items() if i < terms)
