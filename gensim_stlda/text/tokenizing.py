"""Texts to blocks of tokens."""

import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

import numpy as np

from .. import tuning
from .._core.text.scanner import Scanner
from .._core.text.texts import CheckedTexts
from ..errors import DocumentError
from .phrases import Phraser, Phrases
from .spelling import fold, fold_tokens, strip_markup

Tokenizer = Callable[[str], Iterable[str]]

MAX_TEXT_LENGTH = 10**8


class TokenReader:
    """A scanner, with the user's tokeniser before it and the phrases after it."""

    def __init__(self, tokenizer: Tokenizer | None, phrases: Phrases) -> None:
        self.scanner, self._tokenizer = Scanner(fold, strip_markup), tokenizer
        self._phraser = Phraser(phrases, self.scanner)
        self._capacity = len(self.scanner) + tuning.MAX_SPELLINGS

    @property
    def is_full(self) -> bool:
        return len(self.scanner) > self._capacity

    def next_block(self, texts: Iterator[str]) -> np.ndarray:
        """The tokens of the next few of these checked texts. It is empty when they run out."""
        return self.scanner.scan(map(self._split, texts) if self._tokenizer else texts, tuning.BLOCK_TOKENS)

    def with_phrases(self, tokens: np.ndarray) -> np.ndarray:
        return self._phraser.apply(tokens)

    def _split(self, text: str) -> list[str]:
        tokens = self._tokenizer(text) if self._tokenizer and text else []
        if isinstance(tokens, Iterable) and not isinstance(tokens, str):
            tokens = list(tokens)
            if all(isinstance(token, str) for token in tokens):
                return fold_tokens(tokens)
        raise TypeError(f"tokenizer must return a list of strings, but for {text!r:.40} it returned {tokens!r:.40}")


def checked_texts(texts: Iterable[Any]) -> Iterator[str]:
    """Each text as a string. The texts are read once."""
    if isinstance(texts, str | bytes | PathLike | Mapping) or not isinstance(texts, Iterable):
        raise TypeError(f"expected a list of texts, not {type(texts).__name__}. For one text, write [text]")
    if len(getattr(texts, "shape", ())) > 1:
        raise TypeError("expected a list of texts, not a table. Give the column that holds them")
    if hasattr(texts, "tolist"):  # It is far quicker than iterating an array or a Series.
        texts = texts.tolist()
    return CheckedTexts(texts, MAX_TEXT_LENGTH, checked_text)


def checked_text(text: Any, position: int = 0) -> str:
    """The text as a string. A missing value or a number has no words."""
    if isinstance(text, str):
        if len(text) > MAX_TEXT_LENGTH:
            raise DocumentError(
                f"text {position} has {len(text):,} characters, and the limit is {MAX_TEXT_LENGTH:,}. Split it"
            )
        return str.__str__(text)
    if text is None or isinstance(text, numbers.Number) or type(text).__name__ in ("NAType", "NaTType"):
        return ""
    advice = "Decode it first" if isinstance(text, bytes) else "Give whole texts, which the vectoriser splits itself"
    raise DocumentError(f"text {position} is of type {type(text).__name__}, not a string. {advice}")
