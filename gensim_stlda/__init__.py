"""Topic models for document streams, with gensim's interface."""

from .bursts import Burst
from .copula import CopulaLdaModel
from .errors import DocumentError, ModelFileError
from .posterior import Posterior
from .segments import Segment
from .streaming import StreamingLdaModel
from .tmlda import TmLdaModel
from .trace import Step, Trace

__version__ = "0.1.0"
__all__ = [
    "Burst",
    "CopulaLdaModel",
    "DocumentError",
    "ModelFileError",
    "Posterior",
    "Segment",
    "Step",
    "StreamingLdaModel",
    "TmLdaModel",
    "Trace",
]
