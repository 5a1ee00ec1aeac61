"""Finds phrases by normalised pointwise mutual information (NPMI), and puts them into texts."""

from typing import NamedTuple

import numpy as np

from .. import tuning
from .._core.text.phrases import Joiner, add_companions
from .._core.text.scanner import TEXT_END, Scanner


class Phrases(NamedTuple):
    """Each round joins pairs, so the second can join the phrases of the first, as in "new york stock exchange".

    A round has a row for each phrase, the strongest first. It holds the places in `words` of the left part, the
    connector (or "") and the right part, and then a 1 for each of the two parts that still counts on its own.
    """

    words: list[str]
    rounds: list[np.ndarray]

    def check(self) -> None:
        """Refuse rounds from a file that would lead compiled code astray."""
        limits = [len(self.words)] * 3 + [2, 2]
        if len(self.rounds) > tuning.PHRASE_ROUNDS or not all(
            found.dtype == np.int32 and found.shape[1:] == (5,) and ((found >= 0) & (found < limits)).all()
            for found in self.rounds
        ):
            raise ValueError("its phrases do not match their words")


class Phraser:
    """Applies phrases to one scanner's tokens."""

    def __init__(self, phrases: Phrases, scanner: Scanner) -> None:
        tokens = np.array(list(map(scanner.token, phrases.words)), np.int32)
        rounds = [_with_own_tokens(tokens[found[:, :3]], scanner) for found in phrases.rounds]
        self._joiners = list(map(Joiner, rounds))
        # A phrase's companions are the words and shorter phrases within it that still count.
        self._row_of, self._companions = np.zeros(len(scanner.words), np.int32), np.zeros((1, 0), np.int32)
        for rows, found in zip(rounds, phrases.rounds, strict=True):
            inner, parts = self._companions[self._row_of[rows[:, [0, 2]]]], rows[:, [0, 2]] * found[:, 3:]
            new = np.dstack([parts, inner]).reshape(len(rows), -1)
            earlier = np.pad(self._companions, [(0, 0), (0, new.shape[1] - self._companions.shape[1])])
            self._row_of[rows[:, 3]] = len(earlier) + np.arange(len(rows))
            self._companions = np.ascontiguousarray(np.vstack([earlier, new]), np.int32)

    def apply(self, tokens: np.ndarray) -> np.ndarray:
        for joiner in self._joiners:
            tokens = joiner.join(tokens)
        return add_companions(tokens, self._row_of, self._companions) if self._joiners else tokens


def find_phrases(
    tokens: np.ndarray, scanner: Scanner, is_content: np.ndarray, is_stop: np.ndarray, is_letter: np.ndarray
) -> Phrases:
    """The phrases in these tokens. One may have a stop word in the middle, or end in a letter, as "vitamin d" does."""
    rounds: list[np.ndarray] = []
    words_per_text = np.count_nonzero(is_content.take(tokens)) / np.count_nonzero(tokens == TEXT_END)
    min_npmi = np.interp(words_per_text, list(tuning.MIN_PHRASE_NPMI), list(tuning.MIN_PHRASE_NPMI.values()))
    first_new = 0  # Pairs of older tokens were weighed in an earlier round.
    for _ in range(tuning.PHRASE_ROUNDS):
        if rounds:
            first_new = len(scanner.words)
            tokens = Joiner(_with_own_tokens(rounds[-1][:, :3], scanner)).join(tokens)
        counts, phrases = np.bincount(tokens, minlength=len(scanner.words)), (0, len(scanner.words) - len(is_content))
        may_start = np.pad(is_content, phrases, constant_values=True)
        roles = may_start, np.pad(is_stop, phrases), may_start | np.pad(is_letter, phrases)
        found = _strongest(*_count_pairs(tokens, counts, roles, first_new, scanner.token("")), counts, min_npmi)
        if not len(found):
            break
        rounds.append(found)
    used = np.unique(np.concatenate([found[:, :3].ravel() for found in rounds])) if rounds else np.zeros(0, int)
    for found in rounds:
        found[:, :3] = used.searchsorted(found[:, :3])
    return Phrases([scanner.words[token] for token in used.tolist()], rounds)


def _count_pairs(
    tokens: np.ndarray, counts: np.ndarray, roles: tuple[np.ndarray, ...], first_new: int, no_word: int
) -> tuple[np.ndarray, np.ndarray]:
    """The frequent rows of left part, connector and right part that have a new token, and how often each occurs."""
    is_frequent = counts >= tuning.MIN_PHRASE_COUNT
    is_frequent[no_word] = True
    frequent, rank = np.flatnonzero(is_frequent), is_frequent.cumsum() - 1  # Three ranks fit in one integer.
    flags = (np.packbits(np.array(roles) & is_frequent, axis=0, bitorder="little")[0]).take(tokens)
    starts, connects, ends, is_new = flags & 1 > 0, flags & 2 > 0, flags & 4 > 0, tokens >= first_new
    close = np.flatnonzero(starts[:-1] & ends[1:] & (is_new[:-1] | is_new[1:]))
    apart = np.flatnonzero(starts[:-2] & connects[1:-1] & ends[2:] & (is_new[:-2] | is_new[2:]))
    size = len(frequent)
    keys = [
        (rank[tokens[close]] * size + rank[no_word]) * size + rank[tokens[close + 1]],
        (rank[tokens[apart]] * size + rank[tokens[apart + 1]]) * size + rank[tokens[apart + 2]],
    ]
    distinct, together = np.unique(np.concatenate(keys), return_counts=True)
    enough = together >= tuning.MIN_PHRASE_COUNT
    return frequent[np.column_stack(np.unravel_index(distinct[enough], (size,) * 3))], together[enough]


def _strongest(pairs: np.ndarray, together: np.ndarray, counts: np.ndarray, min_npmi: float) -> np.ndarray:
    """The pairs that are phrases, as a round of tokens."""
    shares = together[:, None] / counts[pairs[:, [0, 2]]]  # Of each part's occurrences.
    # NPMI = log(p(ab) / (p(a) p(b))) / -log p(ab), which is 0 by chance and 1 for words that are never apart.
    npmi = (1 - np.log(shares).sum(1) / np.log(together / counts.sum())) * (pairs[:, 0] != pairs[:, 2])
    best = np.argsort(-npmi, kind="stable")[: (npmi >= min_npmi).sum()]
    return np.hstack([pairs[best], shares[best] < tuning.ABSORBED_SHARE]).astype(np.int32)


def _with_own_tokens(parts: np.ndarray, scanner: Scanner) -> np.ndarray:
    """Each row of three parts, and the token of the phrase that they spell."""
    words = scanner.words
    lefts, connectors, rights = ([words[token] for token in column] for column in parts.T.tolist())
    names = [f"{a} {b} {c}" if b else f"{a} {c}" for a, b, c in zip(lefts, connectors, rights, strict=True)]
    return np.ascontiguousarray(np.column_stack([parts, list(map(scanner.token, names))]), np.int32)
