"""JSON files that carry a version, and what to do about a damaged one."""

from collections.abc import Callable
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from veery.model.errors import MALFORMED, Damaged, TooNew, VeeryError
from veery.model.loose import Json
from veery.store.versioned import load, save, set_aside
from veery.system import files

__all__ = ["load", "save", "set_aside"]  # passed on from `versioned`

T = TypeVar("T")


class Loaded(NamedTuple, Generic[T]):
    value: T | None
    writable: bool  # whether saving in its place would lose nothing


def load_lenient(
    path: str, version: int, parse: Callable[[Json], T], warn: Callable[[str], None]
) -> Loaded[T]:
    """For a file that a command can do without. A damaged one is set aside, with a warning."""
    try:
        document = load(path, version)
        return Loaded(None if document is None else parse(document), True)
    except TooNew as error:
        warn(f"{error.cause}; upgrade veery to read it")
    except OSError as error:
        warn(f"cannot read {files.describe(error)}")
    except (Damaged, *MALFORMED):
        with suppress(OSError):
            warn(f"{path} was damaged, and is kept as {set_aside(path)}")
            return Loaded(None, True)
        warn(f"{path} is damaged")
    return Loaded(None, False)


def load_to_change(path: str, version: int, parse: Callable[[Json], T]) -> T | None:
    """For the holder of the file's lock. Raises VeeryError where saving would lose something."""
    problems: list[str] = []
    value, writable = load_lenient(path, version, parse, problems.append)
    if not writable:
        raise VeeryError(problems[0])
    return value
