"""Finds phrases by normalised pointwise mutual information, and puts them into texts."""

from collections.abc import Iterable

import numpy as np

from .._core.text.phrases import Joiner, add_companions, count_pairs
from .._core.text.scanner import Scanner
from . import tuning

# A round maps the left part, connector (or "") and right part of each phrase, the strongest first, to its companions:
# the words and shorter phrases within it that still count on their own. The second round joins phrases of the first.
Round = dict[tuple[str, str, str], list[str]]
Phrases = list[Round]


class Phraser:
    """Applies phrases to one scanner's tokens."""

    def __init__(self, phrases: Phrases, scanner: Scanner) -> None:
        self._joiners = [_joiner(found, scanner) for found in phrases]
        companions = {scanner.token(_name(parts)): others for found in phrases for parts, others in found.items()}
        owners = np.array([token for token, others in companions.items() for _ in others], np.int32)
        others = np.array([scanner.token(other) for others in companions.values() for other in others], np.int32)
        self._start, self._companions = (
            np.bincount(owners + 1).cumsum(dtype=np.int32),
            others[owners.argsort(kind="stable")],
        )

    def apply(self, tokens: np.ndarray) -> np.ndarray:
        for joiner in self._joiners:
            tokens = joiner.join(tokens)
        return add_companions(tokens, self._start, self._companions) if len(self._companions) else tokens


def find_phrases(
    tokens: np.ndarray, scanner: Scanner, is_content: np.ndarray, is_stop: np.ndarray, is_letter: np.ndarray
) -> Phrases:
    """The phrases in these tokens. One may have a stop word in the middle, or end in a letter, as "vitamin d" does."""
    phrases: Phrases = []
    inner: dict[str, list[str]] = {}
    words = scanner.words
    for _ in range(tuning.PHRASE_ROUNDS):
        tokens = _joiner(phrases[-1], scanner).join(tokens) if phrases else tokens
        counts = np.bincount(tokens, minlength=len(words))
        frequent, new = counts >= tuning.MIN_PHRASE_COUNT, (0, len(words) - len(is_content))
        may_start = frequent & np.pad(is_content, new, constant_values=True)
        pairs = count_pairs(tokens, may_start, np.pad(is_stop, new), may_start | (frequent & np.pad(is_letter, new)))
        found: Round = {}
        for (left, connector, right, _), shares in zip(*_strongest(pairs, counts), strict=True):
            parts = words[left], words[connector], words[right]
            found[parts] = []
            for part, share in zip(parts[::2], shares, strict=True):
                found[parts] += [part] * (share < tuning.ABSORBED_SHARE) + inner.get(part, [])
        if not found:
            break
        inner |= {_name(parts): others for parts, others in found.items()}
        phrases.append(found)
    return phrases


def _strongest(pairs: np.ndarray, counts: np.ndarray) -> tuple[list, list]:
    """The pairs that are phrases, the strongest first, and the share that each has of its two parts' occurrences."""
    pairs = pairs[(pairs[:, 3] >= tuning.MIN_PHRASE_COUNT) & (pairs[:, 0] != pairs[:, 2])]
    shares = pairs[:, 3:] / counts[pairs[:, [0, 2]]]
    # NPMI = log(p(ab) / (p(a) p(b))) / -log p(ab), which is 0 by chance and 1 for words that are never apart.
    npmi = 1 - np.log(shares).sum(1) / np.log(pairs[:, 3] / counts.sum())
    best = np.argsort(-npmi, kind="stable")[: min((npmi >= tuning.MIN_PHRASE_NPMI).sum(), tuning.MAX_PHRASES)]
    return pairs[best].tolist(), shares[best].tolist()


def _joiner(found: Round, scanner: Scanner) -> Joiner:
    return Joiner([[*map(scanner.token, parts), scanner.token(_name(parts))] for parts in found])


def _name(parts: Iterable[str]) -> str:
    return " ".join(filter(None, parts))
