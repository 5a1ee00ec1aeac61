"""The user's `id2word`, as it grows and is renumbered."""

import pickle
import threading
from collections.abc import Iterable, Mapping, Set, Sized
from contextlib import suppress
from itertools import islice
from typing import Any, Self

import numpy as np
from gensim.corpora import Dictionary, HashDictionary
from gensim.utils import FakeDict

from ..limits import MAX_TERMS

# A map from words to ids, or None where ids have no words. gensim makes a new `token2id` each time that it
# renumbers and leaves the old one intact, so identity tells numberings apart, and an old one still names old rows.
Numbering = dict[Any, int] | None


class Vocabulary:
    """Says which ids are valid and which words they stand for."""

    def __init__(self, id2word: Any, max_terms: int = MAX_TERMS) -> None:
        if id2word is not None and not hasattr(id2word, "keys"):
            raise TypeError(f"id2word must be a gensim Dictionary or a dict of ids to words, not {type(id2word)}")
        self.id2word = id2word
        self.max_terms = max_terms
        self._nameless = id2word is None or isinstance(id2word, HashDictionary | FakeDict)
        self.dictionary = id2word if hasattr(id2word, "token2id") and not self._nameless else None
        self._inverse = None if self._nameless or self.dictionary is not None else _Inverse(id2word)
        self._words: _Inverse | None = None
        self._gaps: tuple[Mapping | None, int] = None, 0
        if self.size() > self.max_terms:
            raise ValueError(f"id2word's ids reach {self.size() - 1:,}, but {self._describe_max_terms()}")

    @classmethod
    def of_ids(cls, size: int | None, max_terms: int = MAX_TERMS) -> Self:
        """Ids with no words: those below `size`, or for None any."""
        return cls(None if size is None else FakeDict(size), max_terms)

    def numbering(self) -> Numbering:
        if self.dictionary is not None:
            return self.dictionary.token2id
        return None if self._inverse is None else self._inverse.current()

    def size(self) -> int:
        """One more than the largest id. Without `id2word` it is 0."""
        if self._nameless:
            return 0 if self.id2word is None else len(self.id2word)
        entries = self.id2word if self.dictionary is None else self.dictionary.token2id
        measured, gaps = self._gaps
        if measured is not entries:
            gaps = self._count_gaps(entries)
        return len(entries) + gaps

    def _count_gaps(self, entries: Mapping) -> int:
        """Note how many ids below the largest have no word."""
        ids = list(entries.keys() if self.dictionary is None else entries.values())
        try:
            gaps = int(1 + max(ids, default=-1)) - len(ids)
        except TypeError:
            raise TypeError("id2word must map ids to words. This one looks like a token2id") from None
        self._gaps = entries, gaps
        return gaps

    def id_limit(self) -> int:
        return self.max_terms if self.id2word is None else min(self.size(), self.max_terms)

    def check_ids(self, ids: Iterable[int]) -> np.ndarray:
        values = np.asarray(ids if isinstance(ids, Sized) and not isinstance(ids, Set) else list(ids))
        if values.ndim != 1 or values.dtype.kind not in "iuf" or (values.dtype.kind == "f" and (values % 1).any()):
            raise ValueError("word_ids must be a flat list of whole numbers")
        if len(values) and not 0 <= values.min() <= values.max() < self.id_limit():
            raise ValueError(f"word_ids holds an id that is negative or out of range: {self.describe_limit()}")
        return np.ascontiguousarray(values, np.intp)

    def describe_limit(self) -> str:
        if self.id_limit() == self.max_terms:
            return self._describe_max_terms()
        return f"id2word has {self.size():,} words. Make the document with the model's own dictionary, model.id2word"

    def _describe_max_terms(self) -> str:
        return f"the limit for this many topics is {self.max_terms:,} words"

    def words(self, ids: Iterable[int]) -> list[Any]:
        if isinstance(self.id2word, HashDictionary):  # It lists an id's words only with debug=True.
            return ["|".join(sorted(self.id2word[i])) or str(i) for i in ids]
        if self.dictionary is None:
            return [str(i) if self.id2word is None else self.id2word.get(i, str(i)) for i in ids]
        # Indexing a Dictionary that has grown would rebuild its whole reverse map.
        numbering = self.dictionary.token2id
        if self._words is None or self._words.source is not numbering:
            self._words = _Inverse(numbering)
        words = self._words.current()
        return [words.get(i, str(i)) for i in ids]

    def named(self, terms: list[tuple[int, float]]) -> list[tuple[str, float]]:
        """The same (id, value) pairs, with words for ids."""
        return list(zip(self.words(i for i, _ in terms), (value for _, value in terms), strict=True))

    def id_of(self, word: str) -> int:
        if isinstance(self.id2word, HashDictionary):
            return self.id2word.restricted_hash(word)
        numbering = self.numbering() or {}
        if word not in numbering:
            raise KeyError(f"{word!r} is not in id2word")
        return numbering[word]

    def copy_into(self, memo: dict, numbering: Numbering) -> None:
        """Give `deepcopy` copies of the dictionary and of a numbering, made while no other thread can grow them."""
        if type(self.id2word) in (dict, Dictionary, HashDictionary) and id(self.id2word) not in memo:
            originals = self.id2word, numbering
            for original, twin in zip(originals, pickle.loads(pickle.dumps(originals)), strict=True):
                memo[id(original)] = twin
            memo.setdefault(id(memo), []).append(originals)  # Their ids must not be reused.


class _Inverse:
    """The inverse of a mapping that only grows, perhaps in another thread, at a constant cost for each new item."""

    def __init__(self, source: Mapping) -> None:
        self.source = source
        self._inverse: dict = {}
        self._seen = 0
        self._lock = threading.Lock()

    def current(self) -> dict:
        if self._seen < len(self.source):
            with self._lock:
                items = items_after(self.source, self._seen)
                self._inverse.update(zip(items.values(), items, strict=True))
                self._seen += len(items)
        return self._inverse


def items_after(mapping: Mapping, start: int) -> dict:
    size = len(mapping)
    if start and isinstance(mapping, dict):
        with suppress(RuntimeError):
            newest = list(islice(reversed(mapping.items()), size - start))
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
