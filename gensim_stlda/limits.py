"""The stated limits. Input past them is refused before anything is allocated."""

import math
from numbers import Integral, Real
from typing import Any

MAX_TOPICS = 10_000
MAX_TERMS = 2**24
MAX_TABLE_CELLS = 2**32  # Topics times words: 16 GiB for each of the two tables.
MAX_DOCUMENT_PAIRS = MAX_TERMS
MAX_DOCUMENT_TOKENS = 1e9
MAX_TOPIC_DEPENDENCY = 1e6
MAX_PRIOR = 1e9
MAX_WORKERS = 1024
MAX_KEY_BYTES = 2**30  # For all of a model's keys, unless it is given `max_keys`.


def max_terms(num_topics: int) -> int:
    """The largest vocabulary for this many topics."""
    return min(MAX_TERMS, MAX_TABLE_CELLS // num_topics)


def check_whole(name: str, value: Any, low: int, high: float = math.inf) -> int:
    """`value` as an int, if it is a whole number in range."""
    whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if not whole or not low <= value <= high:
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)
