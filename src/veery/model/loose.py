"""Reads JSON that another program wrote, where any field can be missing or of any type."""

import json

from veery.model.text import TASK_LENGTH, one_line

TYPE_CHECKING = False  # `typing` is too slow for the status line to import
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

Json = dict[str, "Any"]
_decode = json.JSONDecoder(parse_constant=lambda _: None).decode  # NaN would get into the output


def _as_text(data: bytes) -> str:
    """As `json.loads` does, which with an option makes a new decoder for each call."""
    return data.decode(json.detect_encoding(data), "surrogatepass")


def parse_object(data: bytes | str) -> Json:
    """The JSON object in `data`. Raises ValueError, with the cause, for anything else."""
    try:
        value = _decode(data if isinstance(data, str) else _as_text(data))
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error})" if data.strip() else "it is empty") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError("the JSON is not an object")
    return value


def text(source: Json, key: str) -> str:
    value = source.get(key)
    return value if isinstance(value, str) else ""


def texts(source: Json, key: str) -> list[str]:
    value = source.get(key)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def path(source: Json, key: str) -> str:
    """The field as a path, or empty if no file could have that name."""
    value = text(source, key)
    return value if len(value) <= 4096 and "\0" not in value else ""


def number(source: Json, key: str) -> float | None:
    value: Any = source.get(key)
    return value if type(value) in (int, float) and abs(value) < 1e18 else None


def table(source: Json, key: str) -> Json:
    value = source.get(key)
    return value if isinstance(value, dict) else {}


def tables(source: Json, key: str) -> list[Json]:
    value = source.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def word(source: Json, key: str) -> str:
    """A short field such as a name or an id, made safe to keep and to show."""
    return one_line(text(source, key), TASK_LENGTH)


def objects(lines: "Iterable[bytes]") -> "Iterator[Json]":
    """The objects in JSON lines. A line that is cut short or is something else is skipped."""
    for line in lines:
        try:
            yield parse_object(line)
        except ValueError:
            continue
