"""Short titles for topics, and the document that best announces an event."""

from .. import tuning
from ..stories.events import Event
from .findings import Findings


def title_words(words: list[str], topn: int) -> list[str]:
    """The first words that each add something: not "dose" after "doses", nor "israel" after "israeli army"."""
    kept: list[str] = []
    for word in words:
        if not any(_is_variant(word, part) for other in kept for part in [other, *other.split()]):
            kept.append(word)
    return kept[:topn]


def title(words: list[str], topn: int) -> str:
    """Up to `topn` of `title_words`, as far as they fit on a line."""
    words = title_words(words, topn)
    while len(words) > 2 and len(", ".join(words)) > tuning.TITLE_LENGTH:
        words.pop()
    return ", ".join(words)


def _is_variant(word: str, other: str) -> bool:
    shorter, longer = sorted([len(word), len(other)])
    stem = max(shorter - 1, longer - tuning.LONGEST_ENDING, tuning.SHORTEST_STEM)
    return word[-1:].isalpha() and word[:stem] == other[:stem]


def opening_document(found: Findings, event: Event) -> int:
    """Of an event's first documents, the one with most of its words. The most typical is often from the aftermath."""
    weights = {word: 1 / (rank + 2) for rank, word in enumerate(event.words)}

    def fit(row: int) -> float:
        words = found.vectorizer.tokenize(found.texts[row][: tuning.HEADLINE_LENGTH])
        return sum(weights[word] for word in sorted(weights.keys() & words))

    first = min(3 + round(tuning.OPENING_SHARE * len(event.documents)), tuning.OPENING_DOCUMENTS)
    return max(event.documents[:first], key=fit)
