"""Pickles, read without running the code that they name: only a few known classes are admitted."""

import pickle
import re
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import IO, Any, ClassVar, NoReturn
from zoneinfo import ZoneInfo

import numpy as np

from ..errors import ModelFileError
from .plain_types import BIT_GENERATORS
from .records import recordable_class


def _names(modules: dict[str, str]) -> frozenset[str]:
    return frozenset(f"{module}.{name}" for module, names in modules.items() for name in names.split())


# A pickle may call these. Each only makes a value from its arguments.
VALUES = _names(
    {
        "builtins": "bool bytearray bytes complex dict float frozenset int list object range set slice str tuple "
        "long unicode xrange",
        "_codecs": "encode",
        "re": "_compile",
        "collections": "Counter OrderedDict defaultdict deque",
        "datetime": "date datetime time timedelta timezone",
        "decimal": "Decimal",
        "fractions": "Fraction",
        "pathlib": "PosixPath PurePosixPath PureWindowsPath WindowsPath",
        "uuid": "UUID",
        "zlib": "adler32 crc32",
        "zoneinfo": "ZoneInfo",
        "pytz": "_UTC _p FixedOffset",
        "numpy": "dtype float16 float32 float64",
        "numpy.random.bit_generator": "SeedSequence __pyx_unpickle_SeedSequence",
        "pandas._libs.tslibs.timestamps": "_unpickle_timestamp",
        "pandas._libs.tslibs.timedeltas": "_timedelta_unpickle",
        "pandas": "Period",
        "pandas._libs.tslibs.period": "Period",
        "pandas._libs.tslibs.offsets": "Day Hour Minute MonthEnd QuarterEnd Second Week YearEnd",
    }
)
# A pickle may set the attributes of a blank one of these, or of a `Recordable`, but may not call its constructor.
OBJECTS = _names(
    {
        "gensim.corpora.dictionary": "Dictionary",
        "gensim.corpora.hashdictionary": "HashDictionary",
        "gensim.utils": "FakeDict",
        "gensim.models.ldamodel": "LdaModel LdaState",
        "gensim.models.ldamulticore": "LdaMulticore",
        "gensim.models.callbacks": "CoherenceMetric ConvergenceMetric DiffMetric PerplexityMetric",
        "gensim_stlda.trace": "Step Trace",
        "gensim_stlda.analysis.keywords": "Keywords",
        "gensim_stlda.state.history": "Reseed",
    }
)
# Other releases of Python and NumPy spell these modules differently.
_OTHER_SPELLINGS = {
    r"^__builtin__$": "builtins",
    r"^copy_reg$": "copyreg",
    r"^pathlib\._local$": "pathlib",
    r"^numpy\.core\.": "numpy._core.",
    r"^numpy\.random$": "numpy.random._pickle",
}


def _bit_generator(kind: Any = "MT19937", *_: Any) -> np.random.BitGenerator:
    """A pickle gives a name, a class or an instance, depending on NumPy's release."""
    if isinstance(kind, np.random.BitGenerator):
        return kind
    return BIT_GENERATORS[getattr(kind, "__name__", kind)](0)


def _array_over(data: Any, dtype: np.dtype, shape: tuple, order: Any, axes: tuple | None = None) -> np.ndarray:
    flat = np.frombuffer(data, dtype)
    return flat.reshape(shape, order=order) if axes is None else flat.reshape(shape).transpose(axes)


def _scalar(dtype: np.dtype, data: bytes | str) -> np.generic:
    raw = data.encode("latin-1") if isinstance(data, str) else data  # Python 2 wrote bytes as text.
    return np.frombuffer(raw, dtype)[0] if raw else dtype.type()


def _zone_maker(cls: Any, name: str) -> Callable:
    if cls is not ZoneInfo or name != "_unpickle":
        _refuse("builtins.getattr")
    return lambda key, _: ZoneInfo(key)


# NumPy 1 cannot read NumPy 2's generators by itself.
_GENERATORS: dict[str, Any] = {
    "numpy.random._pickle.__bit_generator_ctor": _bit_generator,
    "numpy.random._pickle.__generator_ctor": lambda *args: np.random.Generator(_bit_generator(*args)),
    "numpy.random._pickle.__randomstate_ctor": lambda *args: np.random.RandomState(_bit_generator(*args)),
    "numpy.random._pickle.__RandomState_ctor": lambda: np.random.RandomState(0),
    **{f"{cls.__module__}.{name}": cls for name, cls in BIT_GENERATORS.items()},
}
# The real ones can do more than their honest callers need, so these stand in for them.
_NARROWED: dict[str, Any] = {
    "builtins.getattr": _zone_maker,
    "copyreg._reconstructor": lambda cls, *_: cls.__new__(cls),
    "numpy.ndarray": None,
    "numpy._core.multiarray._reconstruct": lambda *_: np.empty(0),
    "numpy._core.multiarray.scalar": _scalar,
    "numpy._core.numeric._frombuffer": _array_over,
}


def _refuse(name: str) -> NoReturn:
    raise ModelFileError(
        f"it names {name}, and loading that could run code. If you trust the file, pass trusted=True to load"
    )


def _full_name(module: str, name: str) -> str:
    for pattern, spelling in _OTHER_SPELLINGS.items():
        module = re.sub(pattern, spelling, module)
    return f"{module}.{name}"


def _is_admitted(module: str, name: str) -> bool:
    listed = any(_full_name(module, name) in names for names in (VALUES, OBJECTS, _GENERATORS, _NARROWED))
    return listed or recordable_class(module, name) is not None


def numbered_object(number: int) -> NoReturn:
    """Stands in a pickle for an object that the file holds outside it."""
    raise NotImplementedError


# Version 1 had one such object, the model, under the second name.
_REFERENCES = {f"{__name__}.numbered_object", "gensim_stlda.saving.storage._owner"}


class Pickler(pickle.Pickler):
    """Refers to the objects in `numbers`, a map from their ids, and notes the names that will need trust."""

    def __init__(self, file: IO[bytes], numbers: dict[int, int]) -> None:
        super().__init__(file, protocol=5)
        self._numbers = numbers
        self.unadmitted: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if id(value) in self._numbers:
            return numbered_object, (self._numbers[id(value)],)
        named = isinstance(value, type | FunctionType) and value is not numbered_object
        if named and not _is_admitted(value.__module__, value.__qualname__):
            self.unadmitted.add(f"{value.__module__}.{value.__qualname__}")
        return NotImplemented


class Unpickler(pickle._Unpickler):
    """Python's own unpickler rather than the compiled one, which does not let calls and assignments be checked."""

    stack: list
    dispatch: ClassVar[dict] = pickle._Unpickler.dispatch.copy()

    def __init__(self, file: IO[bytes], trusted: bool, objects: Sequence = ()) -> None:
        super().__init__(file, encoding="latin-1")  # As gensim reads what Python 2 wrote.
        self._trusted, self._objects = trusted, objects
        self._never_called: list[type] = []

    def find_class(self, module: str, name: str) -> Any:
        full_name, objects = _full_name(module, name), self._objects
        if full_name in _REFERENCES:
            return lambda number=0: objects[number]
        if full_name in _GENERATORS:
            return _GENERATORS[full_name]
        if self._trusted or full_name in VALUES:
            return self._imported(module, name)
        if full_name in _NARROWED:
            return _NARROWED[full_name]
        if not _is_admitted(module, name):
            _refuse(full_name)
        self._never_called.append(self._imported(module, name))
        return self._never_called[-1]

    def _imported(self, module: str, name: str) -> Any:
        try:
            return super().find_class(module, name)
        except (ImportError, AttributeError) as error:
            raise ModelFileError(f"it needs {module}.{name}, which this program must define ({error})") from error

    def _check_call(self, function: Any) -> None:
        if any(function is cls for cls in self._never_called):
            _refuse(f"the constructor of {function.__name__}")

    def _instantiate(self, cls: type, args: list) -> None:
        self._check_call(cls)
        super()._instantiate(cls, args)  # type: ignore[misc]

    def _call(self) -> None:
        self._check_call(self.stack[-2])
        self.load_reduce()  # type: ignore[attr-defined]

    def _set_state(self) -> None:
        target, state = self.stack[-2:]
        if isinstance(target, np.random.BitGenerator) and isinstance(state, tuple):
            self.stack[-1] = state[0]  # NumPy 2 adds the seed sequence.
        if not self._trusted and callable(target):
            _refuse(f"a change to {target!r}")
        if not self._trusted and isinstance(target, np.dtype):
            _check_layout(target, state)
        self.load_build()  # type: ignore[attr-defined]

    dispatch[pickle.REDUCE[0]] = _call
    dispatch[pickle.BUILD[0]] = _set_state


def _check_layout(dtype: np.dtype, state: tuple) -> None:
    """A dtype's state may not turn an array's bytes into pointers, or reach past them."""
    changed: Any = np.dtype(dtype, copy=True)
    changed.__setstate__(state)
    fields = [field[:2] for field in (changed.fields or {}).values()] + [(changed.base, 0)] * bool(changed.shape)
    inside = all(not part.hasobject and 0 <= start <= dtype.itemsize - part.itemsize for part, start in fields)
    if not inside or changed.itemsize != dtype.itemsize or (changed.flags ^ dtype.flags) & 0b111:
        _refuse("a NumPy dtype that holds objects")
