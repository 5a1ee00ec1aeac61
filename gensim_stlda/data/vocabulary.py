"""The user's `id2word`, as it grows and is renumbered."""

import pickle
from collections.abc import Iterable, Set, Sized
from typing import Any, Self

import numpy as np
from gensim.corpora import Dictionary, HashDictionary
from gensim.utils import FakeDict

from ..limits import MAX_TERMS
from .numbering import DictionaryNumbering, Inverse, Numbering, PlainNumbering


class Vocabulary:
    """Says which ids are valid and which words they stand for."""

    def __init__(self, id2word: Any, max_terms: int = MAX_TERMS) -> None:
        if id2word is not None and not hasattr(id2word, "keys"):
            raise TypeError(f"id2word must be a gensim Dictionary or a dict of ids to words, not {type(id2word)}")
        self.id2word = id2word
        self.max_terms = max_terms
        self._nameless = id2word is None or isinstance(id2word, HashDictionary | FakeDict)
        self.dictionary = id2word if hasattr(id2word, "token2id") and not self._nameless else None
        follower = PlainNumbering if self.dictionary is None else DictionaryNumbering
        self._follower = None if self._nameless else follower(id2word)
        self._words: Inverse | None = None
        if self.size() > self.max_terms:
            raise ValueError(f"id2word's ids reach {self.size() - 1:,}, but {self._describe_max_terms()}")

    @classmethod
    def of_ids(cls, size: int | None, max_terms: int = MAX_TERMS) -> Self:
        """Ids with no words: those below `size`, or for None any."""
        return cls(None if size is None else FakeDict(size), max_terms)

    def numbering(self) -> Numbering:
        return None if self._follower is None else self._follower.current()

    def size(self) -> int:
        """One more than the largest id. Without `id2word` it is 0."""
        if self._follower is None:
            return 0 if self.id2word is None else len(self.id2word)
        self._follower.current()
        return self._follower.size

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

    def words(self, ids: Iterable[int], numbering: Numbering = None) -> list[Any]:
        """The ids are the dictionary's present ones, or those of a `numbering` that it may since have left."""
        if numbering is not None and numbering is not self.numbering():
            old_words = {i: word for word, i in numbering.items()}
            return [as_text(old_words.get(i, str(i))) for i in ids]
        if isinstance(self.id2word, HashDictionary):  # It lists an id's words only with debug=True.
            return ["|".join(sorted(self.id2word[i])) or str(i) for i in ids]
        if self.dictionary is None:
            return [str(i) if self.id2word is None else as_text(self.id2word.get(i, str(i))) for i in ids]
        # Indexing a Dictionary that has grown would rebuild its whole reverse map.
        numbering = self.numbering() or {}
        if self._words is None or self._words.source is not numbering:
            self._words = Inverse(numbering)
        words = self._words.current()
        return [as_text(words.get(i, str(i))) for i in ids]

    def named(self, terms: list[tuple[int, float]]) -> list[tuple[str, float]]:
        """The same (id, value) pairs, with words for ids."""
        return list(zip(self.words(i for i, _ in terms), (value for _, value in terms), strict=True))

    def id_of(self, word: str) -> int:
        if isinstance(self.id2word, HashDictionary):
            return self.id2word.restricted_hash(word)
        numbering = self.numbering() or {}
        for spelling in word, word.encode("utf-8", "surrogatepass"):
            if spelling in numbering:
                return numbering[spelling]
        raise KeyError(f"{word!r} is not in id2word")

    def copy_into(self, memo: dict, numbering: Numbering) -> None:
        """Give `deepcopy` copies of the dictionary and of a numbering, made while no other thread can grow them."""
        if type(self.id2word) in (dict, Dictionary, HashDictionary) and id(self.id2word) not in memo:
            originals = self.id2word, numbering
            for original, twin in zip(originals, pickle.loads(pickle.dumps(originals)), strict=True):
                memo[id(original)] = twin
            memo.setdefault(id(memo), []).append(originals)  # Their ids must not be reused.


def as_text(word: Any) -> Any:
    """Some of gensim's corpora, such as `UciCorpus`, give their words as bytes."""
    return word.decode("utf-8", "backslashreplace") if isinstance(word, bytes) else word
