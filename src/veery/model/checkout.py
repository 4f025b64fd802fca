"""The record of a worktree and its repository."""

from typing import NamedTuple


class Checkout(NamedTuple):
    """A worktree and its repository. Outside git, every path is the folder itself."""

    project: str  # the name
    project_path: str  # the main worktree, or the bare repository
    worktree: str
    branch: str | None = None  # a short hash when detached
    git_dir: str | None = None  # this worktree's own
    common_dir: str | None = None

    @property
    def label(self) -> str:
        """The name of the worktree's folder."""
        return self.worktree.rpartition("/")[2] or self.worktree

    @property
    def is_linked(self) -> bool:
        """It is a worktree beside the main one."""
        return self.git_dir != self.common_dir

    @property
    def repository(self) -> str:
        """The path that is the same for all its worktrees. Outside git, that is the folder."""
        return self.common_dir or self.worktree
