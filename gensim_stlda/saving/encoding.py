"""Values as JSON and arrays, and back.

None, bools, numbers and strings stand for themselves. Any other value is a list of a tag and its parts. Objects are
numbered as they are met, so one that is held twice is still one object after loading.
"""

import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any

import numpy as np
from gensim.corpora import Dictionary

from .pickles import Pickler, Unpickler
from .plain_types import CONSTANTS, CONVERSIONS, DICTIONARIES, MAPPINGS, conversion_tag
from .records import Recordable

LITERALS = {type(None), bool, int, float, str}
LONG_SEQUENCE = 64  # From this length, items of one type are stored as an array.
SEPARATOR = "\0"
_CONSTANT_NAMES = {id(value): name for name, value in CONSTANTS.items()}


class Encoder:
    """Gives a value's JSON, and gathers the `arrays` and `pickles` that it refers to. `owner` is object 0."""

    def __init__(self, owner: object) -> None:
        self.arrays: list[np.ndarray] = []
        self.pickles = io.BytesIO()
        self._numbers = {id(owner): 0}
        self._objects = [owner]  # Held, so that no id is used twice.
        self.pickler = Pickler(self.pickles, self._numbers)

    def encode(self, value: Any) -> Any:
        cls = type(value)
        if cls in LITERALS:
            return value
        if cls is tuple:
            return ["tuple", self._sequence(value)]
        if id(value) in self._numbers:
            return ["same", self._numbers[id(value)]]
        if id(value) in _CONSTANT_NAMES:
            return ["constant", _CONSTANT_NAMES[id(value)]]
        if tag := conversion_tag(value):
            parts = [self.encode(part) for part in CONVERSIONS[tag].parts(value)]
            self._number(value)
            return [tag, *parts]
        if cls is np.ndarray and not value.dtype.hasobject:
            return ["array", self._store(self._number(value))]
        if cls in (list, set):
            return [cls.__name__, self._sequence(list(self._number(value)))]
        if cls in MAPPINGS.values():
            items = self._number(value).copy()  # One step, so another thread may go on adding words.
            factory = [self.encode(value.default_factory)] if cls is defaultdict else []
            return [cls.__name__, self._sequence(list(items)), self._sequence(list(items.values())), *factory]
        if cls in DICTIONARIES.values():
            return [cls.__name__, self.encode(_attributes(self._number(value)))]
        if isinstance(value, Recordable):
            return ["record", cls.__module__, cls.__qualname__, self.encode(self._number(value).__getstate__())]
        self.pickler.dump(value)
        return ["pickle"]

    def _number(self, value: Any) -> Any:
        self._numbers[id(value)] = len(self._objects)
        self._objects.append(value)
        return value

    def _store(self, array: np.ndarray) -> int:
        self.arrays.append(array)
        return len(self.arrays) - 1

    def _sequence(self, items: Sequence) -> list:
        if len(items) >= LONG_SEQUENCE and len(set(map(type, items))) == 1:
            cls = type(items[0])
            if cls is str and (text := SEPARATOR.join(items)).count(SEPARATOR) == len(items) - 1:
                return ["strings", self._store(np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8))]
            if cls in (int, float):
                with suppress(OverflowError):
                    return ["numbers", self._store(np.array(items, np.int64 if cls is int else np.float64))]
            if cls in (np.int32, np.int64, np.float32, np.float64):
                return ["scalars", self._store(np.array(items))]
            if cls is tuple and set(map(len, items)) == {2}:
                return ["pairs", *(self._sequence(list(map(itemgetter(side), items))) for side in (0, 1))]
        return ["items", *map(self.encode, items)]


def _attributes(dictionary: Any) -> dict[str, Any]:
    attributes = vars(dictionary).copy()
    if type(dictionary) is Dictionary:
        attributes["id2token"] = bool(attributes["id2token"])
        # The words go last: if another thread adds some meanwhile, no count is saved without its word.
        attributes["token2id"] = attributes.pop("token2id")
    return attributes


class Decoder:
    """Makes values again, in the order in which an `Encoder` met them."""

    def __init__(self, owner: object, arrays: list[np.ndarray], pickles: bytes, trusted: bool) -> None:
        self._arrays, self._objects = arrays, [owner]
        self._unpickler = Unpickler(io.BytesIO(pickles), trusted, self._objects)

    def decode(self, node: Any) -> Any:
        match node:
            case ["tuple", items]:
                return tuple(self._sequence(items))
            case ["same", number]:
                return self._objects[number]
            case ["constant", name]:
                return CONSTANTS[name]
            case [tag, *parts] if tag in CONVERSIONS:
                return self._number(CONVERSIONS[tag].make(*map(self.decode, parts)))
            case ["array", place]:
                return self._number(self._arrays[place])
            case ["list", items]:
                return self._filled([], lambda value: value.extend(self._sequence(items)))
            case ["set", items]:
                return self._filled(set(), lambda value: value.update(self._sequence(items)))
            case [tag, *parts] if tag in MAPPINGS:
                return self._filled(MAPPINGS[tag](), lambda value: self._fill_mapping(value, *parts))
            case [tag, attributes] if tag in DICTIONARIES:
                blank = DICTIONARIES[tag].__new__(DICTIONARIES[tag])
                return self._filled(blank, lambda value: _fill_dictionary(value, self.decode(attributes)))
            case ["record", module, name, record] if issubclass(
                cls := self._unpickler.find_class(module, name), Recordable
            ):
                return self._filled(object.__new__(cls), lambda value: value.__setstate__(self.decode(record)))
            case ["pickle"]:
                return self._unpickler.load()
        if type(node) not in LITERALS:
            raise ValueError(f"its header holds a value of an unknown kind, {str(node)[:40]}")
        return node

    def _number(self, value: Any) -> Any:
        self._objects.append(value)
        return value

    def _filled(self, blank: Any, fill: Callable[[Any], object]) -> Any:
        """An object has its number before it is filled, since what it holds may refer back to it."""
        fill(self._number(blank))
        return blank

    def _fill_mapping(self, mapping: Any, keys: list, values: list, factory: Any = None) -> None:
        if factory is not None:
            mapping.default_factory = self.decode(factory)
        items = zip(self._sequence(keys), self._sequence(values), strict=True)
        mapping.update(items if type(mapping) is dict else dict(items))  # A Counter would count the pairs.

    def _sequence(self, node: list) -> list:
        match node:
            case ["strings", place]:
                return str(self._arrays[place].data, "utf-8", "surrogatepass").split(SEPARATOR)
            case ["numbers", place]:
                return self._arrays[place].tolist()
            case ["scalars", place]:
                return list(self._arrays[place])
            case ["pairs", firsts, seconds]:
                return list(zip(self._sequence(firsts), self._sequence(seconds), strict=True))
        return [self.decode(item) for item in node[1:]]


def _fill_dictionary(dictionary: Any, attributes: dict[str, Any]) -> None:
    vars(dictionary).update(attributes)
    if type(dictionary) is Dictionary:
        ids = dictionary.token2id
        dictionary.id2token = dict(zip(ids.values(), ids, strict=True)) if dictionary.id2token else {}
