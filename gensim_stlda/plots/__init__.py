"""Pictures of topics, traces and scores. Each function draws on `ax`, or on a new figure, and returns the axes."""

from .curves import perplexity, roc

__all__ = ["perplexity", "roc"]
