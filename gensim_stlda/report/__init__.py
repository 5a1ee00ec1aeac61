"""From a table of texts to answers: `analyze`, its page, and the command line."""

from .pipeline import analyze
from .result import Analysis

__all__ = ["Analysis", "analyze"]
