"""Topic labels and the notebook summary."""

from html import escape

import numpy as np

from ..compat.reads import LdaReads
from ..state import State
from ..state.settings import check_whole

CANDIDATES_PER_TOPIC = 200  # Labels come from the commonest words, so their cost does not grow with the vocabulary.
BLOCK_CELLS = 2**20
SUMMARY_TOPICS = 20


class Insights(LdaReads):
    """Topic labels and the notebook summary."""

    def topic_labels(self, topn: int = 3) -> list[str]:
        """A short label for each topic, such as `"7: ebola, liberia, outbreak"`.

        Its words are both common in the topic and rare outside it: those with the highest p(word | topic) times
        p(topic | word).
        """
        return [f"{topic}: {', '.join(words)}".rstrip(": ") for topic, words in enumerate(self._label_words(topn))]

    def _label_words(self, topn: int) -> list[list[str]]:
        topn = check_whole("topn", topn, 1)
        with self._lock:
            return [list(map(str, self._vocabulary.words(ids))) for ids in _distinctive_words(self.state, topn)]

    def _repr_html_(self) -> str:
        with self._lock:
            tokens, words = self.state.topic_tokens, self._label_words(8)
            summary = f"{self.num_topics:,} topics, {self.num_terms:,} words, {self.num_updates:,} documents"
        html = f"<p><b>{escape(type(self).__name__)}</b>: {summary}</p>"
        if not tokens.any():
            return f"{html}<p>It has learned nothing yet. Call <code>update(corpus)</code>.</p>"
        shares, left = tokens / tokens.sum(), "style='text-align:left'"
        rows = "".join(
            f"<tr><td>{topic}</td><td>{shares[topic]:.1%}</td><td {left}>{_text(', '.join(words[topic]))}</td></tr>"
            for topic in np.argsort(-shares, kind="stable")[:SUMMARY_TOPICS]
        )
        html += f"<table><tr><th>topic</th><th>share</th><th {left}>distinctive words</th></tr>{rows}</table>"
        if self.num_topics > SUMMARY_TOPICS:
            html += f"<p>{self.num_topics - SUMMARY_TOPICS:,} smaller: see <code>topic_labels()</code>.</p>"
        # Notebooks typeset $x$ in any HTML, unless it has these classes.
        return f"<div class='tex2jax_ignore mathjax_ignore'>{html}</div>"


def _text(words: str) -> str:
    """HTML for words. MathJax does not pair dollar signs across elements."""
    return escape(words).replace("$", "<span>$</span>")


def _distinctive_words(state: State, topn: int) -> list[list[int]]:
    """Each topic's best word ids. A topic that holds nothing has none."""
    counts = state.word_counts.astype(np.float32)
    counts[: len(state.seeds)] += state.seeds.sum(axis=1)
    candidates = np.flatnonzero(counts)
    if len(candidates) > (most := CANDIDATES_PER_TOPIC * max(state.num_topics, topn)):
        candidates = np.sort(np.argpartition(-counts, most)[:most])
    best: list[list[int]] = []
    width = max(BLOCK_CELLS // (len(candidates) + 1), 16)
    seeded, occurrences = candidates[candidates < len(state.seeds)], state.counts_of(candidates).astype(np.float32)
    for first in range(0, state.num_topics, width):
        block = slice(first, min(first + width, state.num_topics))
        scores = np.multiply(state.long_run[candidates, block].T, occurrences, order="C")
        scores[:, : len(seeded)] += state.seeds[seeded, block].T
        scores *= scores / counts[candidates]
        rows = np.arange(len(scores))
        words: list[list[int]] = [[] for _ in rows]
        for _ in range(min(topn, len(candidates))):
            top = scores.argmax(axis=1)
            for row in np.flatnonzero(scores[rows, top] > 0):
                words[row].append(int(candidates[top[row]]))
            scores[rows, top] = 0
        best += words
    return best
