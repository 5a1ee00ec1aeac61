"""Topic models for document streams, with gensim's interface."""

from .copula import CopulaLdaModel
from .errors import DocumentError, ModelFileError
from .streaming import StreamingLdaModel
from .tmlda import TmLdaModel
from .trace import Step, Trace

__version__ = "0.1.0"
__all__ = ["CopulaLdaModel", "DocumentError", "ModelFileError", "Step", "StreamingLdaModel", "TmLdaModel", "Trace"]
