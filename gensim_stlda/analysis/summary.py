"""A model's summary in a notebook."""

from html import escape

import numpy as np

SHOWN_TOPICS = 20
LEFT = "style='text-align:left'"


def summary_html(
    title: str,
    size: str,
    tokens: np.ndarray,
    words: list[list[str]],
    stability: np.ndarray | None,
    names: dict[int, str],
) -> str:
    """A table of the largest topics, given each one's tokens, words, and perhaps stability and name."""
    html = f"<p><b>{escape(title)}</b>: {size}</p>"
    if not tokens.any():
        return f"{html}<p>It has learned nothing yet. Call <code>update(corpus)</code>.</p>"
    shares = tokens / tokens.sum()
    columns = {"topic": list(map(str, range(len(tokens)))), "share": [f"{share:.1%}" for share in shares]}
    if names:
        columns["name"] = [_text(names.get(topic, "")) for topic in range(len(tokens))]
    if stability is not None:
        columns["stability"] = [f"{value:.2f}" for value in stability]
    html += f"<table><tr>{''.join(f'<th>{name}</th>' for name in columns)}<th {LEFT}>distinctive words</th></tr>"
    for topic in np.argsort(-shares, kind="stable")[:SHOWN_TOPICS]:
        cells = "".join(f"<td>{column[topic]}</td>" for column in columns.values())
        html += f"<tr>{cells}<td {LEFT}>{_text(', '.join(words[topic]))}</td></tr>"
    html += "</table>"
    if len(tokens) > SHOWN_TOPICS:
        html += f"<p>{len(tokens) - SHOWN_TOPICS:,} smaller: see <code>topic_labels()</code>.</p>"
    # Notebooks typeset $x$ in any HTML, unless it has these classes.
    return f"<div class='tex2jax_ignore mathjax_ignore'>{html}</div>"


def _text(words: str) -> str:
    """HTML for words. MathJax does not pair dollar signs across elements."""
    return escape(words).replace("$", "<span>$</span>")
