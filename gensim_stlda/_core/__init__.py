"""The compiled core. It knows nothing of gensim."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from .engine.cpu import instruction_sets

_available = instruction_sets()
INSTRUCTION_SET = os.environ.get("GENSIM_STLDA_INSTRUCTIONS") or _available[-1]
if INSTRUCTION_SET not in _available:
    raise ImportError(f"GENSIM_STLDA_INSTRUCTIONS is {INSTRUCTION_SET!r}, but this processor runs only {_available}")

if TYPE_CHECKING:
    from .engine import baseline as kernel
else:
    kernel = import_module(f".engine.{INSTRUCTION_SET}", __name__)

__all__ = ["INSTRUCTION_SET", "kernel"]
