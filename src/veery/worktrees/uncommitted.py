"""The work in a worktree that no commit has yet."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from veery.system.git import SLOW_S, Git
from veery.worktrees.metadata import NotWork

UNTRACKED, IGNORED = "??", "!!"


def status(git: Git, *options: str) -> list[tuple[str, str]]:
    """The two letters of `git status` and the name, for each file that it lists."""
    usual = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
    rows = git.fields("status", *usual, "--ignore-submodules=none", *options, timeout_s=SLOW_S)
    return [(row[:2], row[3:]) for row in rows]


class Uncommitted(NamedTuple):
    work: list[tuple[str, str]]  # rows of `status`
    left_out: list[str]  # untracked files that are not work, and other repositories

    def stage(self, git: Git) -> None:
        add(git, self.left_out, "--all", "--sparse")

    def tree(self, git: Git) -> str:
        """The tree that a commit of it all would have. The index is not touched."""
        if not self.work:
            return git.trees("HEAD")[0]
        with git.own_index() as private:
            self.stage(private)
            return private.line("write-tree")


def uncommitted(git: Git) -> Uncommitted:
    """Another repository within it is work, but a commit would hold none of its files."""
    spared, rows = NotWork(git.folder), status(git)
    idle = {name for code, name in rows if code == UNTRACKED and name in spared}
    nested = [name for _, name in rows if name.endswith("/")]
    work = [(code, name) for code, name in rows if code != UNTRACKED or name not in idle]
    return Uncommitted(work, [*idle, *nested])


def add(git: Git, left_out: Iterable[str], *options: str) -> None:
    specs = [":/", *(f":(top,exclude,literal){name}" for name in left_out)]
    listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
    git.run("add", *options, *listed, stdin=os.fsencode("\0".join(specs)), timeout_s=SLOW_S)
