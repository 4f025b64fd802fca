"""Where a folder stands in git."""

from typing import NamedTuple


class Checkout(NamedTuple):
    """Outside git, every path is the folder itself."""

    project: str  # the name
    project_path: str  # the main worktree, or the bare repository
    worktree: str
    branch: str | None = None  # a short hash when detached
    git_dir: str | None = None  # this worktree's own
    common_dir: str | None = None
