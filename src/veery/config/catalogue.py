"""The list of all settings."""

import importlib
from collections.abc import Iterator
from functools import cache
from typing import Any

from veery.config import keys
from veery.config.setting import Setting
from veery.model.loose import Json
from veery.system import files


@cache
def all_settings() -> dict[str, Setting[Any]]:
    found: dict[str, Setting[Any]] = {}
    for name in files.names_in(keys.__path__[0]):
        if name.endswith(".py") and not name.startswith("_"):
            module = importlib.import_module(f"{keys.__name__}.{name.removesuffix('.py')}")
            found |= {s.key: s for s in vars(module).values() if isinstance(s, Setting)}
    return dict(sorted(found.items(), key=lambda item: ("." in item[0], item[0])))


def misplaced_keys(values: Json, of_project: bool, prefix: str = "") -> Iterator[str]:
    """A note for each key of a file that has no effect."""
    known = all_settings()
    for name, value in values.items():
        key = prefix + name
        if "." in name:
            yield f'"{name}" is not a setting; write it without the quotes'
        elif key in known:
            if of_project and not known[key].per_project:
                yield f"{key} is not read from a project's file; move it to your own config"
        elif isinstance(value, dict):
            yield from misplaced_keys(value, of_project, f"{key}.")
        else:
            yield f"{key} is not a setting{suggestion(key)}"


def suggestion(key: str) -> str:
    import difflib

    close = difflib.get_close_matches(key.lower(), all_settings(), n=1)
    return f"; did you mean {close[0]}?" if close else "; `veery config` lists them"
