"""The types that a file holds without pickling. Their tags and parts belong to the format, so they never change."""

import re
import zlib
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
from gensim.corpora import Dictionary, HashDictionary
from gensim.utils import FakeDict
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from scipy import sparse

MAPPINGS = {cls.__name__: cls for cls in (dict, OrderedDict, Counter, defaultdict)}
# These are saved as their attributes.
DICTIONARIES = {cls.__name__: cls for cls in (Dictionary, HashDictionary, FakeDict)}
# These are saved as their names: a `defaultdict`'s factory, a dtype given as a class, a `HashDictionary`'s hash.
CONSTANTS = {
    value.__name__: value
    for value in (int, float, list, dict, set, np.float16, np.float32, np.float64, zlib.adler32, zlib.crc32)
}
BIT_GENERATORS = {name: getattr(np.random, name) for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")}


class Conversion(NamedTuple):
    """How a value is taken apart into simpler ones, and made again from them."""

    cls: type
    parts: Callable[[Any], tuple]
    make: Callable[..., Any]


def _as_text(cls: type) -> Conversion:
    return Conversion(cls, lambda value: (str(value),), cls)


def _with_zone(cls: Any) -> Conversion:
    return Conversion(
        cls,
        lambda value: (value.replace(tzinfo=None).isoformat(), value.tzinfo, value.fold),
        lambda text, zone, fold: cls.fromisoformat(text).replace(tzinfo=zone, fold=fold),
    )


def _compressed(cls: type) -> Conversion:
    def make(data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, shape: tuple) -> Any:
        matrix = cls((data, indices, indptr), shape)
        matrix.check_format()
        return matrix

    return Conversion(cls, attrgetter("data", "indices", "indptr", "shape"), make)


def _bit_generator(state: dict) -> np.random.BitGenerator:
    bits = BIT_GENERATORS[state["bit_generator"]](0)
    bits.state = state
    return bits


def _random_state(state: dict) -> np.random.RandomState:
    random = np.random.RandomState(_bit_generator(state))
    random.set_state(state)  # It also holds a spare normal draw.
    return random


CONVERSIONS = {
    "bytes": Conversion(bytes, lambda value: (value.decode("latin-1"),), lambda text: text.encode("latin-1")),
    "complex": Conversion(complex, attrgetter("real", "imag"), complex),
    "range": Conversion(range, attrgetter("start", "stop", "step"), range),
    "frozenset": Conversion(frozenset, lambda value: (tuple(value),), frozenset),
    "Decimal": _as_text(Decimal),
    "Fraction": _as_text(Fraction),
    "UUID": _as_text(UUID),
    "Path": Conversion(type(Path()), lambda path: (path.as_posix(),), Path),
    "Pattern": Conversion(re.Pattern, attrgetter("pattern", "flags"), re.compile),
    "date": Conversion(date, attrgetter("year", "month", "day"), date),
    "time": _with_zone(time),
    "datetime": _with_zone(datetime),
    "timedelta": Conversion(timedelta, attrgetter("days", "seconds", "microseconds"), timedelta),
    "timezone": Conversion(timezone, lambda zone: zone.__getinitargs__(), timezone),
    "ZoneInfo": _as_text(ZoneInfo),
    "dtype": Conversion(np.dtype, lambda dtype: (dtype_to_descr(dtype),), descr_to_dtype),
    "scalar": Conversion(
        np.generic,
        lambda value: (np.asarray(value).dtype, np.asarray(value).tobytes()),
        lambda dtype, data: np.frombuffer(data, dtype)[0],
    ),
    "RandomState": Conversion(np.random.RandomState, lambda random: (random.get_state(legacy=False),), _random_state),
    "Generator": Conversion(
        np.random.Generator,
        lambda random: (random.bit_generator.state,),
        lambda state: np.random.Generator(_bit_generator(state)),
    ),
    **{
        cls.__name__: _compressed(cls)
        for cls in (sparse.csr_array, sparse.csc_array, sparse.csr_matrix, sparse.csc_matrix)
    },
}
_TAGS = {conversion.cls: tag for tag, conversion in CONVERSIONS.items()}


def conversion_tag(value: Any) -> str | None:
    """The name of the value's conversion. A subclass has none, since it may hold more, except among NumPy's types."""
    if isinstance(value, np.dtype):
        return None if value.hasobject else "dtype"
    if isinstance(value, np.generic):
        return None if value.dtype.hasobject else "scalar"
    return _TAGS.get(type(value))
