"""Chooses the stop words, the phrases and the vocabulary of a corpus."""

import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np
from gensim.corpora import Dictionary
from scipy import sparse

from .. import tuning
from .._core.text.counting import count, frequencies
from .._core.text.scanner import NOT_WORDS, TEXT_END
from . import stop_words
from .options import Options
from .phrases import Phraser, Phrases, find_phrases
from .spool import TokenSpool
from .tokenizing import TokenReader

LISTED_WORDS = 100  # Of each kind that is dropped.


class Fit:
    """What a corpus teaches a vectoriser. The texts are scanned once, into the spool."""

    def __init__(self, texts: Iterator[str], options: Options, spool: TokenSpool) -> None:
        reader = TokenReader(options.tokenizer, Phrases([], []))
        self._scanner, self._words, self._spool = reader.scanner, reader.scanner.words, spool
        while len(block := reader.next_block(texts)):
            spool.add(block)
        if not spool.size:
            raise ValueError("there are no texts to fit. If they come from a generator, it may be used up")

        self.languages: list[str] = []
        self.detected_stop_words: set[str] = set()
        if options.detects_language:
            sample = spool.sample(tuning.LANGUAGE_SAMPLE_TOKENS)
            self.languages, self.detected_stop_words = stop_words.detect(sample, self._words)
        stops = options.make_stop_words(self.detected_stop_words)

        self.phrases = Phrases([], [])
        if options.phrases:
            sample = spool.sample(tuning.PHRASE_SAMPLE_TOKENS)
            self.phrases = find_phrases(sample, self._scanner, *self._mark(stops))
            spool.rewrite(Phraser(self.phrases, self._scanner).apply)

        totals = np.zeros((2, len(self._words)), np.int64)
        for tokens in spool:
            totals += frequencies(tokens, len(self._words))
        self._counts, self._texts = totals
        is_content, is_stop, is_fragment = self._mark(stops)
        self._kept, common, rare = self._prune(np.flatnonzero(is_content & (self._counts > 0)), options)
        self.common_words = [self._words[token] for token in common]
        self.dropped: dict[str, tuple] = {
            "stop words": self._describe(np.flatnonzero(is_stop | is_fragment)),
            "common words": self._describe(common),
            "rare words": self._describe(rare),
        } | {kind: (int(self._counts[token]), 0, []) for kind, token in NOT_WORDS.items()}
        if not len(self._kept):
            found = ", ".join(f"{tokens:,} {kind}" for kind, (tokens, *_) in self.dropped.items() if tokens)
            raise ValueError(
                f"the texts have no words to count: {f'there are only {found}' if found else 'all are empty'}"
            )

    def fill(self, dictionary: Dictionary) -> None:
        """Give an empty dictionary the words, the most frequent first, and their statistics."""
        counts, texts = self._counts[self._kept], self._texts[self._kept]
        words, ids = [self._words[token] for token in self._kept.tolist()], list(range(len(counts)))
        dictionary.token2id.update(zip(words, ids, strict=True))
        dictionary.cfs, dictionary.dfs = (dict(zip(ids, row.tolist(), strict=True)) for row in (counts, texts))
        dictionary.num_docs = int(self._counts[TEXT_END])
        dictionary.num_pos, dictionary.num_nnz = int(counts.sum()), int(texts.sum())

    def counts(self) -> sparse.csr_array:
        columns = np.full(len(self._words), -1, np.int32)
        columns[self._kept] = np.arange(len(self._kept))
        return sparse.vstack([count(tokens, columns, len(self._kept)) for tokens in self._spool], format="csr")

    def _mark(self, stops: stop_words.StopWords) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each token, whether it is a word that counts, is on a stop list, or is only a fragment."""
        is_stop, is_fragment = np.zeros((2, len(self._words)), bool)
        token = self._scanner.token
        is_stop[[token(word) for word in stops.listed if word and word in self._scanner]] = True
        is_fragment[[token(word) for word in self._words if len(word) <= 2 and stops.is_fragment(word)]] = True
        is_word = np.arange(len(self._words)) > max(NOT_WORDS.values())
        return is_word & ~(is_stop | is_fragment), is_stop, is_fragment & ~is_stop

    def _prune(self, tokens: np.ndarray, options: Options) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Those to keep, the most frequent first; those in too many texts; and the rare ones.

        An automatic limit gives way where it would take most of the text, as it would from a very small corpus.
        """
        num_texts = self._counts[TEXT_END]
        counts, texts = self._counts[tokens], self._texts[tokens]
        too_much = tuning.MAX_PRUNED_SHARE * counts.sum()
        rare = np.zeros(len(tokens), bool)
        if options.min_df != "auto":
            rare = texts < _in_texts(options.min_df, num_texts)
        else:
            for limit in range(2, tuning.AUTO_MIN_DF + 1):
                rare = texts < limit if counts[texts < limit].sum() <= too_much else rare
        common = texts > _in_texts(tuning.AUTO_MAX_DF if options.max_df == "auto" else options.max_df, num_texts)
        if options.max_df == "auto" and (
            num_texts < tuning.MIN_TEXTS_FOR_MAX_DF or counts[common | rare].sum() > too_much
        ):
            common[:] = False
        kept = self._by_frequency(tokens[~(common | rare)])
        kept, beyond = np.split(kept, [int(options.max_words)])
        return kept, tokens[common], np.append(tokens[rare & ~common], beyond)

    def _by_frequency(self, tokens: np.ndarray) -> np.ndarray:
        return tokens[np.argsort(-self._counts[tokens], kind="stable")]

    def _describe(self, tokens: np.ndarray) -> tuple[int, int, list[tuple[str, int]]]:
        tokens = self._by_frequency(tokens[self._counts[tokens] > 0])
        listed = [(self._words[token], int(self._counts[token])) for token in tokens[:LISTED_WORDS]]
        return int(self._counts[tokens].sum()), len(tokens), listed


def _in_texts(limit: Any, num_texts: int) -> float:
    """As in scikit-learn, an integer is a number of texts and a float is a share of them."""
    return int(limit) if isinstance(limit, numbers.Integral) else limit * num_texts
