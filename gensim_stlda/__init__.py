"""Topic models for document streams, with gensim's interface."""

from .analysis.bursts import Burst
from .analysis.segments import Segment
from .copula import CopulaLdaModel
from .errors import DocumentError, ModelFileError
from .posterior import Posterior
from .report import Analysis, analyze
from .state.history import Reseed
from .stories import StoryTracker
from .streaming import StreamingLdaModel
from .text.vectorizer import Vectorizer
from .tmlda import TmLdaModel
from .trace import Step, Trace

__version__ = "0.2.0"
__all__ = [
    "Analysis",
    "Burst",
    "CopulaLdaModel",
    "DocumentError",
    "ModelFileError",
    "Posterior",
    "Reseed",
    "Segment",
    "Step",
    "StoryTracker",
    "StreamingLdaModel",
    "TmLdaModel",
    "Trace",
    "Vectorizer",
    "analyze",
]
