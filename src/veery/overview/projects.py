"""The projects that show without an agent: those under `project_dirs`, and those added."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from veery.config.keys.fleet import PROJECT_DIRS
from veery.config.settings import Settings
from veery.model.checkout import Checkout
from veery.model.errors import Warn
from veery.store.format import Format
from veery.system import checkout, files

DEPTH = 3  # enough for HOST/OWNER/REPOSITORY


def repositories(settings: Settings, warn: Warn) -> list[Checkout]:
    """The repositories by name, each once however many worktrees it has. It starts no program."""
    found: dict[str, Checkout] = {}
    for root in settings.get(PROJECT_DIRS):
        for folder in _checkouts(root, DEPTH, warn):
            place = checkout.locate(folder)
            is_main = place.worktree == place.project_path
            if place.git_dir and (is_main or place.project_path not in found):
                found[place.project_path] = place
    return sorted(found.values(), key=lambda place: (place.project.lower(), place.project_path))


def _checkouts(folder: str, depth: int, warn: Warn) -> Iterator[str]:
    is_root = depth == DEPTH
    if os.path.exists(os.path.join(folder, ".git")):
        yield folder
        if not is_root:  # a root may be a repository itself, as a home folder with dotfiles is
            return
    if not depth:
        return
    try:
        with os.scandir(folder) as listing:
            names = sorted(entry.name for entry in listing if not entry.name.startswith("."))
    except OSError as error:
        if is_root:
            warn(f"{PROJECT_DIRS.key}: cannot read {files.describe(error)}")
        return
    for name in names:
        if name != "node_modules" and os.path.isdir(inner := os.path.join(folder, name)):
            yield from _checkouts(inner, depth - 1, warn)


class _Projects(NamedTuple):
    paths: tuple[str, ...]


_FORMAT = Format("projects.json", _Projects, lock="projects", durable=True)


def added(warn: Warn) -> set[str]:
    return set((_FORMAT.load(warn=warn) or _Projects(())).paths)


def set_added(path: str, *, listed: bool) -> None:
    def changed(before: _Projects | None) -> _Projects:
        others = set(before.paths if before else ()) - {path}
        return _Projects(tuple(sorted(others | {path} if listed else others)))

    _FORMAT.update(changed)


def listed(settings: Settings, warn: Warn) -> list[str]:
    """The projects that are shown with or without agents: those found, and those added."""
    found = {place.project_path for place in repositories(settings, warn)}
    return sorted(found | added(warn), key=lambda path: (os.path.basename(path), path))
