"""Finds the worktree and the repository of a folder."""

import os

from veery.model.checkout import Checkout
from veery.model.errors import UsageError
from veery.system import git_files, paths


def locate(folder: str) -> Checkout:
    """A folder's checkout. A folder that is gone or outside git is its own project."""
    return Checkout(*git_files.read(folder))


def current_project() -> str:
    """The path of the project that a bare name belongs to. It never fails."""
    return locate(paths.current_folder() or "/").project_path


def here(folder: str | os.PathLike[str] | None = None) -> Checkout:
    """The checkout of this folder, or else of the current one."""
    folder = paths.absolute(os.fspath(folder)) if folder else paths.current_folder()
    if folder is None:
        raise UsageError("the current folder has been deleted", "Change to the project's folder.")
    if not os.path.isdir(folder):
        raise UsageError(f"there is no folder {folder}")
    return locate(folder)
