"""Pictures of topics, traces and scores. Each function draws on `ax`, or on a new figure, and returns the axes.

A new figure grows with the number of rows. On your own axes, a plot that chooses its rows shows as many as fit.
"""

from .choice import num_topics
from .comparisons import effects
from .curves import perplexity, roc
from .matrices import topic_history, transitions
from .timelines import bursts, dependency, events, prevalence
from .tree import topic_tree
from .words import top_words, word_drift

__all__ = [
    "bursts",
    "dependency",
    "effects",
    "events",
    "num_topics",
    "perplexity",
    "prevalence",
    "roc",
    "top_words",
    "topic_history",
    "topic_tree",
    "transitions",
    "word_drift",
]
