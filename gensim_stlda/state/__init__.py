"""All that a model has learned, as NumPy arrays that the engine borrows. Nothing here runs a loop over documents."""

from .learned import State

__all__ = ["State"]
