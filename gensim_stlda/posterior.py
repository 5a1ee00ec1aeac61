"""The paper's own sampler."""

from .lda_api import LdaReads


class PosteriorSampling(LdaReads):
    """The paper's own sampler."""
