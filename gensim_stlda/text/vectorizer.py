"""Strings to counts."""

from collections.abc import Collection, Iterable
from contextlib import closing
from dataclasses import fields
from typing import Any, NamedTuple, Self

import numpy as np
from gensim.corpora import Dictionary
from scipy import sparse

from .._core.text.counting import count
from ..extras import require
from ..saving.locks import new_lock
from ..saving.persistence import Persistent
from ..saving.records import Record
from .fitting import Fit
from .growth import LanguageSample, WaitingList
from .options import Options
from .phrases import Phrases
from .spool import TokenSpool
from .tokenizing import Tokenizer, TokenReader, checked_text, checked_texts


class Dropped(NamedTuple):
    """One kind of thing that fitting left out of the counts."""

    tokens: int  #: How many times they occur.
    distinct: int  #: How many different words they are. It is 0 for links, mentions and numbers.
    words: list[tuple[str, int]]  #: The hundred most frequent, each with its count.


class Vectorizer(Persistent):
    """Turns texts into counts of words and phrases, and keeps the gensim `Dictionary` that names the columns.

    :doc:`/text` says what is a word. It is also a scikit-learn transformer. Assign it to an attribute of a model,
    as in `model.vectorizer = vectorizer`, and it is saved with that model.

    :param phrases: Whether `fit` finds phrases, such as "white house".
    :param stop_words: `"auto"` drops those of the texts' own languages. Or give a language's ISO 639-1 code, your own
        list, or None.
    :param extra_stop_words: Words to drop as well.
    :param keep_words: Words to take off the stop lists.
    :param min_df: `fit` drops words in fewer texts than this. A float is a share of the texts. `"auto"` is 3, or less
        in a corpus so small that 3 would drop most of it.
    :param max_df: `fit` drops words in more texts than this. `"auto"` is half of them, with the same exception.
    :param max_words: `fit` keeps this many words at most. A live feed can take the dictionary to twice as many.
    :param tokenizer: Your own function from a text to its words.
    """

    _kind = "Vectorizer"

    def __init__(
        self,
        phrases: bool = True,
        *,
        stop_words: str | Collection[str] | None = "auto",
        extra_stop_words: Collection[str] = (),
        keep_words: Collection[str] = (),
        min_df: float | str = "auto",
        max_df: float | str = "auto",
        max_words: int = 100_000,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        self.phrases, self.tokenizer = phrases, tokenizer
        self.stop_words, self.extra_stop_words, self.keep_words = stop_words, extra_stop_words, keep_words
        self.min_df, self.max_df, self.max_words = min_df, max_df, max_words
        self.dictionary = Dictionary()  #: The words. Their ids are the columns of the counts.
        self.languages: list[str] = []  #: The ISO 639-1 codes of the languages that were detected, the commonest first.
        self._lock = new_lock()
        self._start(phrases=Phrases([], []), detected=[], common=[], dropped={}, sightings={}, first_texts=[])

    def _start(
        self,
        phrases: Phrases,
        detected: Iterable[str],
        common: Iterable[str],
        dropped: dict[str, Any],
        sightings: dict[str, int],
        first_texts: list[list[str]] | None,
    ) -> None:
        self._phrases, self._detected, self._common = phrases, sorted(detected), frozenset(common)
        self._dropped, self._waiting = dropped, WaitingList(sightings)
        self._sample = None if first_texts is None else LanguageSample(first_texts)
        self._use_options()

    def _use_options(self) -> None:
        self._options = Options(**self.get_params())
        self._stop_words = self._options.make_stop_words(self._detected)
        self._reader: TokenReader | None = None

    @property
    def dropped(self) -> dict[str, Dropped]:
        """What `fit` left out: stop words, common words, rare words, links, mentions and numbers."""
        return {kind: Dropped(*details) for kind, details in self._dropped.items()}

    def fit(self, texts: Iterable[str | None], y: Any = None) -> Self:
        """Learn the languages, the phrases and the words. The texts are read once, and need not fit in memory.

        Fitting again makes a new `dictionary`, so a model that has the old one is not disturbed.
        """
        with closing(TokenSpool()) as spool:
            self._fit(texts, spool)
        return self

    def fit_transform(self, texts: Iterable[str | None], y: Any = None) -> sparse.csr_array:
        """`fit` and `transform`, in one reading of the texts."""
        with closing(TokenSpool()) as spool:
            return self._fit(texts, spool).counts()

    def _fit(self, texts: Iterable[str | None], spool: TokenSpool) -> Fit:
        fit = Fit(checked_texts(texts), Options(**self.get_params()), spool)
        with self._lock:
            self.dictionary = Dictionary() if self.dictionary.token2id else self.dictionary
            fit.fill(self.dictionary)
            self.languages = fit.languages
            self._start(fit.phrases, fit.detected_stop_words, fit.common_words, fit.dropped, {}, None)
        return fit

    def transform(self, texts: Iterable[str | None]) -> sparse.csr_array:
        """The counts: a row for each text, even an empty or missing one, and a column for each id of `dictionary`."""
        remaining = checked_texts(texts)
        with self._lock:
            if not self.__sklearn_is_fitted__():
                raise ValueError("this Vectorizer has no words yet. Call fit or fit_transform first")
            ids, width = self.dictionary.token2id, len(self.dictionary)
            blocks = [sparse.csr_array((0, width), dtype=np.int32)]
            while len(tokens := (reader := self._current_reader()).next_block(remaining)):
                tokens, words = reader.with_phrases(tokens), reader.scanner.words
                seen, columns = np.flatnonzero(np.bincount(tokens)).tolist(), np.full(len(words), -1, np.int32)
                columns[seen] = [ids.get(words[token], -1) if self._counts(words[token]) else -1 for token in seen]
                if not -1 <= columns.min() <= columns.max() < width:
                    raise ValueError("the dictionary's ids have gaps. Close them with dictionary.compactify()")
                blocks.append(count(tokens, columns, width))
        return sparse.vstack(blocks, format="csr")

    def doc2bow(self, text: str | None, allow_update: bool = False) -> list[tuple[int, int]]:
        """One text as a bag of words. With `allow_update`, its new words join `dictionary`, and no id ever changes.

        It needs no `fit`: the languages are then learned from the first texts, and there are no phrases.
        """
        with self._lock:
            words = self._words_of(text)
            if allow_update and words and self._sample is not None and self._options.detects_language:
                self._learn_languages(self._sample, words)
            words = list(filter(self._counts, words))
            if allow_update:
                words = self._waiting.admit(words, self.dictionary.token2id, self._options.max_words)
            return self.dictionary.doc2bow(words, allow_update)

    def tokenize(self, text: str | None) -> list[str]:
        """A text's words and phrases in order, without stop words, whether or not `dictionary` has them."""
        with self._lock:
            return list(filter(self._counts, self._words_of(text)))

    def _words_of(self, text: str | None) -> list[str]:
        reader = self._current_reader()
        tokens = reader.with_phrases(reader.next_block(iter([checked_text(text)])))
        return list(filter(None, map(reader.scanner.words.__getitem__, tokens.tolist())))

    def _counts(self, word: str) -> bool:
        return word not in self._stop_words and word not in self._common

    def _current_reader(self) -> TokenReader:
        """A reader remembers every spelling that it meets, so it is replaced from time to time."""
        if self._reader is None or self._reader.is_full:
            self._reader = TokenReader(self._options.tokenizer, self._phrases)
        return self._reader

    def _learn_languages(self, sample: LanguageSample, words: list[str]) -> None:
        if sample.add(words):
            self.languages, detected = sample.detect()
            self._detected, self._stop_words = sorted(detected), self._options.make_stop_words(detected)
        if sample.is_complete:
            self._sample = None

    # scikit-learn's interface

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {field.name: getattr(self, field.name) for field in fields(Options)}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments. Fit again afterwards."""
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"Vectorizer has no parameter {min(unknown)!r}. It has {', '.join(self.get_params())}")
        Options(**self.get_params() | params)
        with self._lock:
            self.__dict__.update(params)
            self._use_options()
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The word of each column."""
        ids = self.dictionary.token2id
        return np.array(sorted(ids, key=ids.__getitem__), object)

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self.dictionary.token2id)

    def __sklearn_tags__(self) -> Any:
        utils = require("sklearn.utils", "A Pipeline", "sklearn")
        inputs = utils.InputTags(two_d_array=False, string=True, allow_nan=True)
        return utils.Tags(None, utils.TargetTags(required=False), utils.TransformerTags([]), input_tags=inputs)

    def __repr__(self) -> str:
        return f"Vectorizer<{len(self.dictionary):,} words, languages: {', '.join(self.languages) or 'none'}>"

    def _to_record(self, ignore: frozenset[str]) -> Record:
        values = {
            "phrase_words": self._phrases.words,
            "detected": self._detected,
            "common": sorted(self._common),
            "dropped": self._dropped,
            "sightings": dict(self._waiting.sightings),
            "first_texts": None if self._sample is None else list(self._sample.texts),
        }
        return values, {f"phrases {number}": found for number, found in enumerate(self._phrases.rounds)}

    def _restore(self, values: dict[str, Any], arrays: dict[str, Any]) -> None:
        phrases = Phrases(values["phrase_words"], list(arrays.values()))
        phrases.check()
        self._start(phrases, *(values[name] for name in ("detected", "common", "dropped", "sightings", "first_texts")))
