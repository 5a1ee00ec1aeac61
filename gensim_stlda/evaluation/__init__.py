"""Whether a model helps on your data: perplexity, coherence, and how well scores find documents that share a label."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.io.reader import gaps_as_none
from ..data.corpus import KeyList
from .choice import compare_num_topics
from .coherence import diversity, npmi
from .completion import StreamPerplexity, perplexity, stream_perplexity

__all__ = [
    "Roc",
    "StreamPerplexity",
    "compare_num_topics",
    "cosine_roc",
    "diversity",
    "labelled_pairs",
    "link_roc",
    "npmi",
    "perplexity",
    "roc",
    "stream_perplexity",
]


@dataclass(eq=False)
class Roc:
    """An ROC curve. Point i calls a score positive if it reaches `thresholds[i]`, and point 0 calls none so."""

    false_positive_rate: np.ndarray
    true_positive_rate: np.ndarray
    thresholds: np.ndarray
    auc: float
    """The probability that a positive case scores above a negative one. A tie counts half."""


def roc(scores: Iterable[float], labels: Iterable[bool]) -> Roc:
    """The ROC curve of scores against true or false labels.

    >>> roc([0.1, 0.4, 0.35, 0.8], [False, False, True, True]).auc
    0.75
    """
    values, truth = np.array(list(scores), float), np.array(list(labels), object)
    if values.ndim != 1 or values.shape != truth.shape:
        raise ValueError(
            f"give one label for each score. The scores' shape is {values.shape}, the labels' {truth.shape}"
        )
    if np.isnan(values).any():
        raise ValueError(f"score {np.isnan(values).argmax()} is NaN. Leave out the cases that have no score")
    positive = truth == 1
    if not (positive | (truth == 0)).all():
        raise ValueError("labels must be true or false. For documents' own labels, use link_roc or cosine_roc")
    if positive.all() or not positive.any():
        raise ValueError(f"an ROC curve needs both kinds of case, and {positive.sum()} of {len(truth)} are positive")
    negated, rank = np.unique(-values, return_inverse=True)
    false, true = (
        np.append(0, np.bincount(rank[cases], minlength=len(negated)).cumsum()) / cases.sum()
        for cases in (~positive, positive)
    )
    return Roc(false, true, np.append(np.inf, -negated), float(np.diff(false) @ (true[1:] + true[:-1]) / 2))


def labelled_pairs(labels: Iterable[Any], keys: KeyList = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The consecutive documents of each key that both have labels: the earlier, the later, and whether they share one.

    :param labels: For each document a label, a list or set of labels, or None.

    >>> [part.tolist() for part in labelled_pairs(["oil", ["oil", "gas"], "tin", None, "tin"])]
    [[0, 1], [1, 2], [True, False]]
    """
    label_sets = [_label_set(label) for label in labels]
    return _pairs(label_sets, keys, range(len(label_sets)))


def link_roc(trace: Any, labels: Iterable[Any], score: str = "link") -> Roc:
    """How well a streaming model's trace tells which documents share a label with the previous one of their key.

    :param labels: As for :func:`labelled_pairs`.
    :param score: The field of the trace to rank by. `"topic_dependency"` is the paper's λ.
    """
    if not hasattr(trace, score):
        raise TypeError(f"expected a streaming model's trace with the field {score!r}. For other scores, use roc")
    _, later, shared = _pairs_of(trace, labels, None)
    return roc(getattr(trace, score)[later], shared)


def cosine_roc(mixtures: Any, labels: Iterable[Any], keys: KeyList = None) -> Roc:
    """The same, for the cosine between the two documents' mixtures.

    :param mixtures: A trace, which knows its keys, or an array of documents by topics such as `inference` gives.
    """
    rows = np.asarray(getattr(mixtures, "topics", mixtures))
    if rows.ndim != 2:
        raise ValueError("expected a trace or an array of documents by topics, such as model.inference(corpus)[0]")
    earlier, later, shared = _pairs_of(mixtures, labels, keys)
    a, b = rows[earlier].astype(float), rows[later].astype(float)
    lengths = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    return roc((a * b).sum(axis=1) / np.where(lengths == 0, 1, lengths), shared)


def _pairs_of(trace: Any, labels: Iterable[Any], keys: KeyList) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    label_sets = [_label_set(label) for label in labels]
    if len(label_sets) != len(trace):
        raise ValueError(
            f"there are labels for {len(label_sets)} documents, and {len(trace)} documents. Use None for none"
        )
    if keys is None and not hasattr(trace, "columns"):
        keys = getattr(trace, "keys", None)
    # A link passes over empty documents, so the pairs must too.
    documents = np.flatnonzero(trace.tokens).tolist() if hasattr(trace, "tokens") else range(len(trace))
    return _pairs(label_sets, keys, documents)


def _pairs(labels: list[set], keys: KeyList, documents: Iterable[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    names = [None] * len(labels) if keys is None else list(map(gaps_as_none, keys))
    if len(names) != len(labels):
        raise ValueError(f"there are {len(names)} keys for {len(labels)} documents. Give one key each")
    last: dict[Hashable, int] = {}
    pairs = []
    for later in documents:
        earlier, last[names[later]] = last.get(names[later]), later
        if earlier is not None and labels[earlier] and labels[later]:
            pairs.append((earlier, later, not labels[earlier].isdisjoint(labels[later])))
    table = np.array(pairs, np.intp).reshape(-1, 3)
    return table[:, 0], table[:, 1], table[:, 2].astype(bool)


def _label_set(labels: Any) -> set:
    several = isinstance(labels, Iterable) and not isinstance(labels, str | bytes)
    return set(map(gaps_as_none, labels if several else [labels])) - {None, ""}
