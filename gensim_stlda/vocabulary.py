"""The user's `id2word`, as it grows and is renumbered."""

from collections.abc import Iterable, Mapping, Set, Sized
from itertools import islice
from typing import Any

import numpy as np
from gensim.corpora import HashDictionary
from gensim.utils import FakeDict

from .limits import max_terms

# A map from words to ids, or None where ids have no words. gensim makes a new `token2id` each time that it
# renumbers and leaves the old one intact, so identity tells numberings apart, and an old one still names old rows.
Numbering = dict[Any, int] | None


class Vocabulary:
    """Says which ids are valid and which words they stand for."""

    def __init__(self, id2word: Any, num_topics: int) -> None:
        if id2word is not None and not hasattr(id2word, "keys"):
            raise TypeError(f"id2word must be a gensim Dictionary or a dict of ids to words, not {type(id2word)}")
        self.id2word = id2word
        self.max_terms = max_terms(num_topics)
        self._nameless = id2word is None or isinstance(id2word, HashDictionary | FakeDict)
        self.dictionary = id2word if hasattr(id2word, "token2id") and not self._nameless else None
        self._inverse: dict[Any, int] = {}
        self._measured: tuple[Numbering, int] | None = None
        self._indexed: Numbering = None
        self._words: dict[int, Any] = {}
        if self.size() > self.max_terms:
            raise ValueError(f"id2word's ids reach {self.size() - 1:,}, but {self._describe_max_terms()}")

    def numbering(self) -> Numbering:
        if self.dictionary is not None:
            return self.dictionary.token2id
        if self._nameless:
            return None
        if len(self._inverse) < len(self.id2word):
            self._inverse.update((word, i) for i, word in _last(self.id2word, len(self.id2word) - len(self._inverse)))
        return self._inverse

    def size(self) -> int:
        """One more than the largest id. Without `id2word` it is 0."""
        if self._nameless:
            return 0 if self.id2word is None else len(self.id2word)
        numbering = self.numbering() or {}
        if self._measured is None or self._measured[0] is not numbering:
            ids = numbering.values() if self.dictionary is not None else self.id2word.keys()
            try:
                self._measured = numbering, int(1 + max(ids, default=-1)) - len(self.id2word)
            except TypeError:
                raise TypeError("id2word must map ids to words. This one looks like a token2id") from None
        return len(self.id2word) + self._measured[1]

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
        if self.dictionary is None:
            return [str(i) if self.id2word is None else self.id2word.get(i, str(i)) for i in ids]
        # Indexing a Dictionary that has grown would rebuild its whole reverse map.
        numbering = self.dictionary.token2id
        if self._indexed is not numbering:
            self._indexed, self._words = numbering, {}
        self._words.update((i, word) for word, i in _last(numbering, len(numbering) - len(self._words)))
        return [self._words.get(i, str(i)) for i in ids]

    def id_of(self, word: str) -> int:
        if isinstance(self.id2word, HashDictionary):
            return self.id2word.restricted_hash(word)
        numbering = self.numbering() or {}
        if word not in numbering:
            raise KeyError(f"{word!r} is not in id2word")
        return numbering[word]


def _last(mapping: Mapping, count: int) -> list[tuple[Any, Any]]:
    """The newest items, found without walking past the old ones."""
    items = mapping.items()
    return list(
        items if count >= len(mapping) or not isinstance(mapping, dict) else islice(reversed(mapping.items()), count)
    )


def old_ids(old: dict[Any, int], new: dict[Any, int]) -> np.ndarray:
    """For each id of the new numbering, the same word's old id, or -1."""
    ids = np.full(1 + max(new.values(), default=-1), -1)
    ids[list(new.values())] = [old.get(word, -1) for word in new]
    return ids
