"""Finds where the values of a JSON text begin and end."""

import json
import re
from typing import Any, NamedTuple, NoReturn

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])", re.DOTALL)
_NOT_A_NUMBER = re.compile(rf"{_STRING}|(NaN|Infinity)", re.DOTALL)
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()

Key = str | int


class Member(NamedTuple):
    key: Key
    start: int  # of its key, where it has one
    value: int
    end: int
    comma: int | None  # the one after it


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda m: re.sub(r"[^\r\n]", " ", m[0]) if m[1] else m[0], text)


def _first(pattern: re.Pattern[str], text: str) -> int | None:
    return next((match.start() for match in pattern.finditer(text) if match[1]), None)


class Spans:
    """A JSON text. `lenient` allows comments and trailing commas. Raises JSONDecodeError."""

    def __init__(self, text: str, lenient: bool) -> None:
        # What is not JSON turns into spaces, so that every position stays as it is.
        text = " " + text[1:] if text.startswith("\ufeff") else text
        self._code = _blanked(_COMMENT, text) if lenient else text
        self._json = _blanked(_LAST_COMMA, self._code) if lenient else text
        self.blank = not self._code.strip(" \t\r\n")
        self.value: Any = {} if self.blank else self._parse()

    def _parse(self) -> Any:
        def refuse(constant: str) -> NoReturn:
            position = _first(_NOT_A_NUMBER, self._json) or 0
            raise json.JSONDecodeError(f"{constant} is not allowed", self._json, position)

        try:
            return json.loads(self._json, parse_constant=refuse)
        except RecursionError:
            raise json.JSONDecodeError("Nested too deeply", self._json, 0) from None
        except json.JSONDecodeError as error:
            before, rest = self._json[: error.pos].rstrip(), self._json[error.pos :]
            if rest.startswith(("//", "/*")):
                cause, position = "Comments are not allowed", error.pos
            elif before.endswith(",") and rest.startswith(("}", "]")):
                cause, position = "Illegal trailing comma", len(before) - 1
            else:
                raise
            raise json.JSONDecodeError(cause, self._json, position) from None

    def _skip(self, position: int) -> int:
        match = _SPACE.match(self._code, position)
        return match.end() if match else position

    def at(self, path: tuple[Key, ...]) -> Member:
        """The path must exist. Of two members with one key the last counts, as it does in use."""
        start = self._skip(0)
        found = Member("", start, start, len(self._code.rstrip()), None)
        for key in path:
            found = next(member for member in reversed(self.members(found)) if member.key == key)
        return found

    def members(self, container: Member) -> list[Member]:
        found: list[Member] = []
        start = self._skip(container.value + 1)
        while start < container.end - 1:
            key: Key = len(found)
            value = start
            if self._code[container.value] == "{":
                key, after = _DECODER.raw_decode(self._json, start)
                value = self._skip(self._skip(after) + 1)
            end = _DECODER.raw_decode(self._json, value)[1]
            following = self._skip(end)
            comma = following if self._code[following] == "," else None
            found.append(Member(key, start, value, end, comma))
            start = following if comma is None else self._skip(comma + 1)
        return found
