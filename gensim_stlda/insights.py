"""Topic labels and the notebook summary."""

from .lda_api import LdaReads


class Insights(LdaReads):
    """Topic labels and the notebook summary."""
