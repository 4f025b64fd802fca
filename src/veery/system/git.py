"""All access to git. It never prompts, and a query never takes a lock that an agent may need."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from veery.model.errors import VeeryError
from veery.system import programs

TIMEOUT_S = 30.0
# Each of these beats the folder that git is run in. A git hook that calls veery has them set.
_REDIRECTS = """GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_DIR GIT_INDEX_FILE GIT_NAMESPACE
GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_WORK_TREE"""
_SETTINGS = (
    "core.quotePath=false",
    "color.ui=false",
    "diff.autoRefreshIndex=false",
    "status.showUntrackedFiles=normal",
)


class GitError(VeeryError):
    pass


class Worktree(NamedTuple):
    """A row of `git worktree list`. The first is the main one, or the bare repository."""

    path: str
    head: str  # empty in a bare repository
    branch: str | None  # None when detached or bare
    bare: bool
    locked: str | None  # the reason, which can be empty
    missing: bool  # its folder was moved or deleted


def without_credentials(text: str) -> str:
    """A URL, or git's words about one, without the `user:secret@` or `token@`."""
    return re.sub(r"(?i)\b([a-z][a-z0-9+.-]*://)[^/\s]*@", r"\1", text) if "@" in text else text


def environment() -> dict[str, str]:
    """This process's environment, without what would point git at another repository."""
    return {key: os.environ[key] for key in os.environ.keys() - _REDIRECTS.split()}


class Git:
    """git, as run in one folder. `env` is added to each call, for an index of one's own, say."""

    def __init__(self, folder: str, env: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.env = dict(env or {})

    def attempt(
        self, *arguments: str, stdin: bytes | None = None, timeout_s: float = TIMEOUT_S
    ) -> programs.Finished:
        """Run a command whose exit code is an answer."""
        fixed = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": "true"}
        done = programs.run(
            ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments],
            timeout_s=timeout_s,
            stdin=stdin,
            cwd=self.folder,
            env=environment() | fixed | self.env,
        )
        return done._replace(err=without_credentials(done.err))

    def run(self, *arguments: str, stdin: bytes | None = None, timeout_s: float = TIMEOUT_S) -> str:
        """Run git for its whole output. Raises GitError, with git's words, on a failure."""
        done = self.attempt(*arguments, stdin=stdin, timeout_s=timeout_s)
        if done.code:
            said = done.err.strip() or without_credentials(done.out.strip()) or f"exit {done.code}"
            raise GitError(f"git {arguments[0]} failed in {self.folder}: {said}")
        return done.out

    def line(self, *arguments: str, stdin: bytes | None = None) -> str:
        return self.run(*arguments, stdin=stdin).removesuffix("\n")

    def fields(self, *arguments: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return self.run(*arguments).split("\0")[:-1]

    def commit(self, revision: str) -> str | None:
        """The hash of the commit that `revision` names, if it names one."""
        wanted = f"{revision}^{{commit}}"
        done = self.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", wanted)
        return None if done.code else done.out.strip()

    def merge_base(self, one: str, other: str) -> str | None:
        done = self.attempt("merge-base", "--end-of-options", one, other)
        return None if done.code else done.out.strip()

    def trial_merge(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """The merged tree and the files in conflict. No index, ref or working file is touched."""
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        done = self.attempt("merge-tree", *options, ours, theirs)
        if done.code == 129:
            raise GitError("this git cannot try a merge out", "Upgrade to git 2.38 or later.")
        if done.code > 1 or not done.out:
            raise GitError(f"git cannot merge {theirs} into {ours}: {done.err.strip()}")
        tree, *conflicts = done.out.split("\0")
        return tree, [name for name in dict.fromkeys(conflicts) if name]

    def snapshot(self, pathspecs: Sequence[str] = (":/",)) -> str:
        """A tree of the working files as they are, untracked ones too. The index is not touched."""
        import shutil
        import tempfile

        real = self.line("rev-parse", "--path-format=absolute", "--git-path", "index")
        with tempfile.TemporaryDirectory(prefix="veery-") as folder:
            index = os.path.join(folder, "index")
            if os.path.exists(real):
                shutil.copy2(real, index)  # with its time, by which git knows what to read again
            private = Git(self.folder, self.env | {"GIT_INDEX_FILE": index})
            add = ("-c", "core.splitIndex=false", "add", "--all", "--ignore-errors")
            private.attempt(*add, "--", *pathspecs)
            return private.line("write-tree")

    def worktrees(self) -> list[Worktree]:
        found = []
        for block in self.run("worktree", "list", "--porcelain", "-z").split("\0\0")[:-1]:
            row = dict(field.partition(" ")[::2] for field in block.split("\0"))
            path, head = os.path.realpath(row["worktree"]), row.get("HEAD", "")
            branch = row["branch"].removeprefix("refs/heads/") if "branch" in row else None
            missing = not os.path.isdir(path)
            found.append(Worktree(path, head, branch, "bare" in row, row.get("locked"), missing))
        return found
