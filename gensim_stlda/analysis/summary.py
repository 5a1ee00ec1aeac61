"""A model's summary in a notebook."""

from html import escape

import numpy as np

SHOWN_TOPICS = 20
LEFT = "style='text-align:left'"


def summary_html(title: str, size: str, tokens: np.ndarray, words: list[list[str]]) -> str:
    """A table of the largest topics, given each one's tokens and words."""
    html = f"<p><b>{escape(title)}</b>: {size}</p>"
    if not tokens.any():
        return f"{html}<p>It has learned nothing yet. Call <code>update(corpus)</code>.</p>"
    shares = tokens / tokens.sum()
    rows = "".join(
        f"<tr><td>{topic}</td><td>{shares[topic]:.1%}</td><td {LEFT}>{_text(', '.join(words[topic]))}</td></tr>"
        for topic in np.argsort(-shares, kind="stable")[:SHOWN_TOPICS]
    )
    html += f"<table><tr><th>topic</th><th>share</th><th {LEFT}>distinctive words</th></tr>{rows}</table>"
    if len(tokens) > SHOWN_TOPICS:
        html += f"<p>{len(tokens) - SHOWN_TOPICS:,} smaller: see <code>topic_labels()</code>.</p>"
    # Notebooks typeset $x$ in any HTML, unless it has these classes.
    return f"<div class='tex2jax_ignore mathjax_ignore'>{html}</div>"


def _text(words: str) -> str:
    """HTML for words. MathJax does not pair dollar signs across elements."""
    return escape(words).replace("$", "<span>$</span>")
