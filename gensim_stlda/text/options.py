"""A vectoriser's settings, checked."""

import numbers
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from ..limits import MAX_TERMS, check_whole
from .spelling import fold
from .stop_words import StopWords, stop_words_of
from .tokenizing import Tokenizer


@dataclass(frozen=True)
class Options:
    """The arguments of :class:`Vectorizer`, which describes them."""

    phrases: bool
    stop_words: str | Collection[str] | None
    extra_stop_words: Collection[str]
    keep_words: Collection[str]
    min_df: float | str
    max_df: float | str
    max_words: int
    tokenizer: Tokenizer | None

    def __post_init__(self) -> None:
        if not isinstance(self.stop_words, str | None):
            _check_words("stop_words", self.stop_words)
        elif self.stop_words not in ("auto", None):
            stop_words_of(self.stop_words)
        _check_words("extra_stop_words", self.extra_stop_words)
        _check_words("keep_words", self.keep_words)
        for name, value in ("min_df", self.min_df), ("max_df", self.max_df):
            is_number = isinstance(value, numbers.Integral) and value >= 1
            if not (value == "auto" or is_number or (isinstance(value, numbers.Real) and 0 <= float(value) <= 1)):
                raise ValueError(f"{name} must be 'auto', a number of texts or a share from 0.0 to 1.0, not {value!r}")
        check_whole("max_words", self.max_words, 1, MAX_TERMS // 2)
        if self.tokenizer is not None and not callable(self.tokenizer):
            raise TypeError(f"tokenizer must be a function from a text to its words, not {self.tokenizer!r}")

    @property
    def detects_language(self) -> bool:
        return isinstance(self.stop_words, str) and self.stop_words == "auto"

    def make_stop_words(self, detected: Iterable[str]) -> StopWords:
        """The stop words, given those of the languages that were detected."""
        if isinstance(self.stop_words, str):
            listed = detected if self.detects_language else stop_words_of(self.stop_words)
        else:
            listed = map(fold, () if self.stop_words is None else self.stop_words)
        return StopWords(
            [*listed, *map(fold, self.extra_stop_words)], map(fold, self.keep_words), self.tokenizer is None
        )


def _check_words(name: str, words: Any) -> None:
    if isinstance(words, str) or not isinstance(words, Collection) or not all(isinstance(word, str) for word in words):
        raise TypeError(f"{name} must be a list of words, not {words!r:.40}")
