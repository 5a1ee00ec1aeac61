"""The library's own exceptions."""


class DocumentError(ValueError):
    """A document, or its key, was refused. The message names the document and the cause."""


class PriorShapeError(ValueError, AssertionError):
    """`alpha` or `eta` has the wrong shape. It is an `AssertionError` too, as in gensim."""


class ModelFileError(OSError, ValueError):
    """A saved model is truncated, damaged, from a newer release, or not a model."""
