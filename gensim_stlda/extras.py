"""The libraries of the optional extras, imported when they are first needed."""

from importlib import import_module
from typing import Any


def require(module: str, purpose: str, extra: str = "analysis") -> Any:
    """The module, or an error that says what to install."""
    try:
        return import_module(module)
    except ImportError as error:
        library = module.partition(".")[0]
        raise ImportError(f"{purpose} needs {library}: pip install 'gensim_stlda[{extra}]'") from error
