"""Converts records to JSON and back, by their type annotations."""

from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from itertools import chain
from operator import itemgetter
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin

T = TypeVar("T")
_STORED_AS_LISTS = ("ProcessId", "Place", "Conversation", "Cursor", "_Shown")
_REQUIRED = object()


def to_json(value: Any, *, stored: bool = False) -> Any:
    """A record as JSON values. The `stored` form leaves out each field that has its default."""
    if value is None or isinstance(value, str | int | float):
        return value.value if isinstance(value, Enum) else value
    if isinstance(value, Mapping):
        return {key: to_json(item, stored=stored) for key, item in value.items()}
    if not hasattr(value, "_fields") or (stored and type(value).__name__ in _STORED_AS_LISTS):
        return [to_json(item, stored=stored) for item in value]
    omitted = value._field_defaults if stored else {}
    return {
        name: to_json(item, stored=stored)
        for name, item in zip(value._fields, value, strict=True)
        if item != omitted.get(name, _REQUIRED)
    }


def from_json(kind: type[T], value: object) -> T:
    """The record of this type. Unknown fields are ignored. Raises one of `errors.MALFORMED`."""
    record: T = _decoder(kind)(value)  # type: ignore[arg-type]
    return record


def convert(kind: type[T], *sources: Any, **changes: Any) -> T:
    """A record of this type, with the fields of the same name from `sources`, then `changes`."""
    target: Any = kind
    pick, defaults = _conversion(target, tuple(map(type, sources)), tuple(changes))
    values = (*changes.values(), *chain(*sources), *defaults)
    record: T = tuple.__new__(target, pick(values))
    return record


@cache
def _conversion(kind: Any, sources: tuple[Any, ...], changed: tuple[str, ...]) -> tuple[Any, Any]:
    """What picks the fields from the changes, the sources' fields and the defaults; and those."""
    given = [*changed, *(name for source in sources for name in source._fields)]
    places = {name: len(given) + at for at, name in enumerate(kind._field_defaults)}
    places |= {name: at for at, name in enumerate(given)}
    places |= {name: at for at, name in enumerate(changed)}
    return itemgetter(*map(places.__getitem__, kind._fields)), tuple(kind._field_defaults.values())


def _expect(kind: Any, value: Any) -> Any:
    if type(value) is not kind and not (kind is float and type(value) is int):
        raise TypeError(f"it has a {type(value).__name__} where a {kind.__name__} belongs")
    return float(value) if kind is float else value


@cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, "Any"):
        return lambda value: value
    if NoneType in arguments:
        present = _decoder(arguments[0])
        return lambda value: None if value is None else present(value)
    if origin is tuple:
        item = _decoder(arguments[0])
        return lambda value: tuple(map(item, _expect(list, value)))
    if origin in (dict, Mapping):
        item = _decoder(arguments[1])
        return lambda value: {key: item(each) for key, each in value.items()}
    if issubclass(kind, Enum):
        return lambda value: kind(value)
    if not hasattr(kind, "_fields"):
        return lambda value: _expect(kind, value)
    types = kind.__annotations__
    read = {name: _decoder(annotation) for name, annotation in types.items()}
    ready = {name: _as_they_are(annotation) for name, annotation in types.items()}
    in_order = list(types.values())

    def record(value: Any) -> Any:
        if type(value) is list and list(map(type, value)) == in_order:
            return tuple.__new__(kind, value)
        items = zip(read, value, strict=False) if type(value) is list else value.items()
        return kind(**{k: v if type(v) in ready[k] else read[k](v) for k, v in items if k in read})

    return record


def _as_they_are(kind: Any) -> tuple[Any, ...]:
    """The types of JSON values that need no decoding."""
    return get_args(kind) if NoneType in get_args(kind) else (kind,)
