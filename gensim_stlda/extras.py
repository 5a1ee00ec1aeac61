"""The libraries of the optional `analysis` extra, imported when they are first needed."""

from importlib import import_module
from typing import Any


def require(module: str, purpose: str) -> Any:
    """The module, or an error that says what to install."""
    try:
        return import_module(module)
    except ImportError as error:
        library = module.partition(".")[0]
        raise ImportError(f"{purpose} needs {library}: pip install 'gensim_stlda[analysis]'") from error
