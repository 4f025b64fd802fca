"""The folders that the user added with `veery project add`."""

from typing import NamedTuple

from veery.model.errors import Warn
from veery.store.format import Format


class _Projects(NamedTuple):
    paths: tuple[str, ...]


_FORMAT = Format("projects.json", _Projects, lock="projects", durable=True)


def load(warn: Warn) -> set[str]:
    return set((_FORMAT.load(warn=warn) or _Projects(())).paths)


def change(path: str, *, listed: bool) -> None:
    def changed(before: _Projects | None) -> _Projects:
        others = set(before.paths if before else ()) - {path}
        return _Projects(tuple(sorted(others | {path} if listed else others)))

    _FORMAT.update(changed)
