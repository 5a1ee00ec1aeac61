"""How topics' words change."""

from .lda_api import LdaReads


class Drift(LdaReads):
    """How topics' words change."""
