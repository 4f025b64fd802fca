"""What a setting is, and the kinds of value that one can have.

A parser takes a value from TOML, or text from the environment. It returns the value to use, or
raises ValueError with what was expected.
"""

import os
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Setting(NamedTuple, Generic[T]):
    key: str
    default: T
    parse: Callable[[object], T]
    help: str
    per_project: bool = False  # whether a project's `.veery.toml`, which anyone may write, counts

    @property
    def variable(self) -> str:
        return "VEERY_" + self.key.upper().replace(".", "_")


class Secret:
    """A text that shows as `(hidden)` wherever settings are listed.

    As a parser it refuses nothing, since the warning would quote the value. Its user checks it.
    """

    def __init__(self, value: object = "") -> None:
        self._text = str(value).strip()

    def reveal(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return "(hidden)" if self._text else ""


def seconds(value: object) -> float:
    """A number of seconds from zero on, or a text with a unit."""
    text, units = str(value).strip().lower(), {"s": 1, "m": 60, "h": 3600}
    number, unit = (text[:-1].strip(), units[text[-1]]) if text[-1:] in units else (text, 1)
    if not (number.replace(".", "", 1).isdecimal() and float(number) * unit < float("inf")):
        raise ValueError('a number of seconds, or a time such as "90s", "5m" or "1h"')
    return float(number) * unit


def positive_number(value: object) -> float:
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        try:
            if 0 < float(value) < float("inf"):
                return float(value)
        except (ValueError, OverflowError):
            pass
    raise ValueError("a number above zero")


def whole_number(least: int, most: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if not (str(value).strip().isdecimal() and least <= int(str(value)) <= most):
            raise ValueError(f"a whole number from {least} to {most}")
        return int(str(value))

    return parse


def boolean(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "1", "yes", "on", "false", "0", "no", "off"):
        raise ValueError("true or false")
    return word in ("true", "1", "yes", "on")


def string(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError("text in quotes")
    return value


def strings(value: object) -> tuple[str, ...]:
    """A list; in the environment, parted by commas."""
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError('a list of texts, such as ["a", "b"]')
    return tuple(string(item).strip() for item in items if item.strip())


def folders(value: object) -> tuple[str, ...]:
    """A list; in the environment, parted by colons. `~` and relative paths start at home."""
    home = os.path.expanduser("~")
    items = strings(value.split(os.pathsep) if isinstance(value, str) else value)
    return tuple(os.path.normpath(os.path.join(home, os.path.expanduser(item))) for item in items)


def mapping(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("a table")
    return value


def one_of(*choices: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if (word := str(value).strip().lower()) not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return word

    return parse


def some_of(*choices: str) -> Callable[[object], tuple[str, ...]]:
    def parse(value: object) -> tuple[str, ...]:
        words = tuple(word.lower() for word in strings(value))
        if not set(words) <= set(choices):
            raise ValueError(f"a list of {', '.join(choices)}")
        return words

    return parse
