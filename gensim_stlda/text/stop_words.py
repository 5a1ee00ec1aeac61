"""The languages of a corpus, and their stop words."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import stop_words
import stopwordsiso
from gensim.parsing.preprocessing import STOPWORDS
from scipy import sparse

from .. import tuning
from .._core.text.counting import count
from .spelling import fold, is_letter

# English comes first, so that it wins a tie.
LANGUAGES = sorted(stopwordsiso.langs(), key=lambda language: (language != "en", language))
# These lists hold words such as "Menschen", "país" and "война", so a second list must agree with them.
CROSS_CHECKED = {"de", "es", "fr", "it", "nl", "pt", "ru"}
# The English list holds "world" and "home", so gensim's is used: with the first of these words, and without the second.
ALSO_ENGLISH = "a.m. e.g. i.e. p.m. didnt doesnt dont im isnt ive wont having let ought said says shall theirs"
NOT_ENGLISH = "amount bill computer cry don empty fire front interest mill mine name system thick thin top un"


class StopWords:
    """The words that are never counted: those that are listed, and the fragments that the scanner makes."""

    def __init__(self, listed: Iterable[str], spared: Iterable[str], fragments: bool) -> None:
        self._spared, self._fragments = frozenset(spared), fragments
        self.listed = frozenset(listed) - self._spared

    def __contains__(self, word: str) -> bool:
        return word in self.listed or (len(word) <= 2 and self.is_fragment(word))

    def is_fragment(self, word: str) -> bool:
        """Whether this is a lone letter, or a Chinese particle with part of its neighbour. No list holds those."""
        if not self._fragments or word in self._spared:
            return False
        return (word[0] in "的们們" or word[1] in "的了") and word != "目的" if len(word) == 2 else is_letter(word)


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """The stop words of a language, given by its ISO 639-1 code."""
    if language not in LANGUAGES:
        raise ValueError(
            f"stop_words must be 'auto', None, a list of words or one of these languages, not {language!r}: "
            + ", ".join(sorted(LANGUAGES))
        )
    words = stopwordsiso.stopwords(language)
    if language == "en":
        words = {word for word in words if word.endswith("n't") or ("'" in word and word.split("'")[0] in STOPWORDS)}
        words.update(STOPWORDS.difference(NOT_ENGLISH.split()), ALSO_ENGLISH.split())
    elif language in CROSS_CHECKED:
        words &= set(stop_words.get_stop_words(language))
    return frozenset(map(fold, words))


# What detection looks for. Folding all the lists would take longer than many a fit.
EVIDENCE = [stop_words_of("en"), *(frozenset(stopwordsiso.stopwords(language)) for language in LANGUAGES[1:])]


def detect(tokens: np.ndarray, words: list[str]) -> tuple[list[str], set[str]]:
    """The languages of these texts, the commonest first, and the stop words to drop from them.

    A text has the language whose list holds most of its words, unless that is too close to call. A listed word is
    spared if it is more often in texts of other languages, so a few German texts do not take "war" from English ones.
    """
    seen = [token for token in np.flatnonzero(np.bincount(tokens)).tolist() if words[token]]
    numbers = np.full(len(words), -1, np.int32)
    numbers[seen], words = range(len(seen)), [words[token] for token in seen]
    columns = {word: column for column, word in enumerate(words) if len(word) > 1 or not is_letter(word)}
    present = count(tokens, numbers, len(words)).sign()
    hits = (present @ _listed(columns, len(words), EVIDENCE)).toarray()
    main, most = hits.sum(0).argmax(), hits.max(1)
    if hits[:, main].sum() <= tuning.MIN_STOP_WORD_SHARE * present.nnz:
        return [], set()
    of_text = np.select(
        [hits[:, main] == most, hits[:, main] + tuning.LANGUAGE_MARGIN <= most], [main, hits.argmax(1)], -1
    )
    texts = np.bincount(of_text[of_text >= 0], minlength=len(LANGUAGES))
    found = [
        i for i in np.argsort(-texts, kind="stable") if i == main or texts[i] > tuning.MIN_LANGUAGE_SHARE * len(hits)
    ]
    lists = [stop_words_of(LANGUAGES[i]) for i in found]
    votes = (present.T @ (of_text[:, None] == found)) * (2 * _listed(columns, len(words), lists).toarray() - 1)
    spared = {words[column] for column in np.flatnonzero(votes.sum(1) < 0).tolist()}
    return [LANGUAGES[i] for i in found], set().union(*lists) - spared


def _listed(columns: dict[str, int], num_words: int, lists: list[frozenset[str]]) -> sparse.csr_array:
    """Words by lists, with a 1 where the list has the word."""
    known = set(columns)
    rows = [[columns[word] for word in known & listed] for listed in lists]
    indices, starts = np.concatenate(rows).astype(np.int32), np.cumsum([0, *map(len, rows)])
    return sparse.csc_array((np.ones_like(indices), indices, starts), (num_words, len(rows))).tocsr()
