"""The compiled core. It knows nothing of gensim."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

try:
    from .engine.cpu import instruction_sets
except ModuleNotFoundError as error:
    raise ImportError(
        f"The source in {os.path.dirname(__path__[0])} has not been compiled for this Python. "
        "Run `pip install -e .` in the clone, or start Python in another folder to use an installed copy."
    ) from error

# A build may hold fewer engines than the processor runs.
_available = [name for name in instruction_sets() if find_spec(f".engine.{name}", __name__)]
INSTRUCTION_SET = os.environ.get("GENSIM_STLDA_INSTRUCTIONS") or _available[-1]
if INSTRUCTION_SET not in _available:
    raise ImportError(
        f"GENSIM_STLDA_INSTRUCTIONS is {INSTRUCTION_SET!r}, but of this build's engines, "
        f"this processor runs only {_available}"
    )

if TYPE_CHECKING:
    from .engine import baseline as kernel
else:
    kernel = import_module(f".engine.{INSTRUCTION_SET}", __name__)

__all__ = ["INSTRUCTION_SET", "kernel"]
