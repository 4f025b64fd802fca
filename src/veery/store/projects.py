"""The folders that the user added with `veery project add`."""

from collections.abc import Callable

from veery.model.errors import VeeryError
from veery.store import documents
from veery.system import files, paths

VERSION = 1


def _load(warn: Callable[[str], None]) -> documents.Loaded[list[str]]:
    path = paths.state("projects.json")
    return documents.load_lenient(path, VERSION, lambda d: [str(p) for p in d["paths"]], warn)


def load(warn: Callable[[str], None]) -> list[str]:
    return _load(warn).value or []


def change(path: str, *, listed: bool, warn: Callable[[str], None]) -> bool:
    """Returns whether that was a change."""
    with files.lock(paths.state("locks", "projects")):
        before, writable = _load(warn)
        if not writable:
            raise VeeryError("the list of projects cannot be changed")
        known = set(before or ())
        after = known | {path} if listed else known - {path}
        if after != known:
            content = {"paths": sorted(after)}
            documents.save(paths.state("projects.json"), VERSION, content, durable=True)
    return after != known
