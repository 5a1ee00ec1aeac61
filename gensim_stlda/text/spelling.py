"""What counts as the same word, and what is not text at all."""

import html
import re
import unicodedata
from collections.abc import Iterable

ENTITY = re.compile(r"&(?:amp;){0,3}(#?\w{1,32};)")  # Feeds often escape twice.
TAG = re.compile(
    r"<(?=[/a-z]|BR|P>)"  # Other capitals are more often a share's ticker.
    r"(?i:/?(?:a|b|blockquote|body|br|code|div|em|font|h[1-6]|head|hr|html|i|img|li|ol|p|pre|small|span|strong|sub|sup"
    r"|table|tbody|td|th|thead|tr|u|ul)(?:\s+[\w-]+=[^<>]*|\s*/?))>"
)
# Soft hyphens, joiners, marks of direction and variation selectors. Persian spells with the non-joiner, U+200C.
INVISIBLE = re.compile("[\u00ad\u061c\u200d-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
APOSTROPHES = str.maketrans("’ʼ", "''")
# The elided articles and pronouns of French, Italian and Catalan, and the English possessive.
CLITIC = re.compile(r"^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|un|all|dall|dell|nell|sull|quest)'(?=[^\W\d])|'s$")


def strip_markup(text: str) -> str:
    """Decode HTML entities, and put a line break in place of each common HTML tag."""
    if "&" in text:
        text = ENTITY.sub(lambda entity: html.unescape("&" + entity[1]), text)
    return TAG.sub("\n", text) if ">" in text else text


def fold_case(spelling: str) -> str:
    """One form for all of a word's letter cases and Unicode forms."""
    if spelling.isascii():
        return spelling.lower()
    word = unicodedata.normalize("NFKC", INVISIBLE.sub("", spelling)).casefold().translate(APOSTROPHES)
    # Case folding gives Turkish İ a second dot, and takes away the final form of Greek σ.
    # NFKC splits the vowel AM of Thai and Lao, which nobody types in two parts.
    word = word.replace("i\u0307", "i").replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
    return unicodedata.normalize("NFC", word[:-1] + "ς" if word.endswith("σ") else word)


def fold(spelling: str) -> str:
    """The word that a spelling stands for: "L’État" is "état"."""
    word = fold_case(spelling)
    return CLITIC.sub("", word) if "'" in word else word


def fold_tokens(tokens: Iterable[str]) -> list[str]:
    """The words for a user's own tokens. Those that are only spaces and punctuation become "", which is no word."""
    return [
        fold_case(token) if token.isalnum() or any(unicodedata.category(c)[0] not in "CPZ" for c in token) else ""
        for token in tokens
    ]


def is_letter(word: str) -> bool:
    """Whether this is a lone letter of an alphabet. From Hangul and Han onwards, one character can be a word."""
    return len(word) == 1 and word.isalpha() and word < "\u3400"
