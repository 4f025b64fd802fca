"""What veery remembers of a worktree that it made. It lives in that worktree's git folder, so
it outlasts the worker's record and goes with the worktree."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from types import MappingProxyType
from typing import NamedTuple

from veery.model.process import short_id
from veery.store.format import Format
from veery.system import files, paths
from veery.system.checkout import locate


class Metadata(NamedTuple):
    base: str = ""  # a full ref, or a commit
    made_branch: str = ""
    copies: Mapping[str, str] = MappingProxyType({})  # relative path: its `fingerprint` when copied


_FORMAT = Format("{key}", Metadata, durable=True)


def changing(project: str) -> AbstractContextManager[None]:
    """git fails when it meets a worktree that another git is just adding or removing."""
    return files.lock(paths.state("locks", f"git-{short_id(project)}"), 600)


def _path(worktree: str) -> str | None:
    checkout = locate(worktree)
    ours = checkout.git_dir and checkout.worktree == worktree
    return f"{checkout.git_dir}/veery.json" if ours else None


def load(worktree: str) -> Metadata:
    """An empty note, for a worktree that someone else made, only makes veery more careful."""
    path = _path(worktree)
    return (_FORMAT.load(path) if path else None) or Metadata()


def save(worktree: str, note: Metadata) -> None:
    if path := _path(worktree):
        _FORMAT.save(note, path)


def fingerprint(path: str) -> str:
    if os.path.islink(path):
        return f"link to {os.readlink(path)}"
    with files.open_regular(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def unchanged_copies(worktree: str) -> set[str]:
    unchanged = set()
    for name, copied in load(worktree).copies.items():
        try:
            if fingerprint(os.path.join(worktree, name)) == copied:
                unchanged.add(name)
        except OSError:
            continue
    return unchanged
