"""What is known of each worktree's state and last check. Reading it starts no git."""

from contextlib import suppress
from typing import Any, NamedTuple

from veery.model.errors import VeeryError
from veery.model.git_state import CheckState, GitState, PullRequest
from veery.store.format import Format
from veery.system import files, paths

FOLDER = "git"
CHANGED = "git.changed"  # is rewritten to wake those who follow the fleet


class CheckRun(NamedTuple):
    state: CheckState  # never OUTDATED
    command: str
    tree: str  # of the worktree
    at: float
    merged_with: str = ""  # the commit of the base, if it ran on a merge with that


class Record(NamedTuple):
    state: GitState = GitState()
    tree: str = ""  # of the working files
    base_commit: str = ""
    command: str = ""  # the check that the base has
    run: CheckRun | None = None
    pr: PullRequest | None = None
    refusal: str = ""  # why the watcher could not run the check

    def check(self, worktree: str) -> CheckState | None:
        if (run := self.run) is None:
            return None
        if run.state is CheckState.RUNNING:
            return run.state if files.is_locked(lock("check", worktree)) else None
        is_current = (run.tree, run.command) == (self.tree, self.command)
        holds = is_current and run.merged_with in ("", self.base_commit)
        return run.state if holds else CheckState.OUTDATED


FORMAT = Format(FOLDER + "/{key}.json", Record, lock="git-states", cached=True)


def lock(kind: str, subject: str) -> str:
    return paths.state("locks", f"{kind}-{paths.key(subject)}")


def log_file(worktree: str) -> str:
    return paths.state(FOLDER, f"{paths.key(worktree)}.log")


def load(worktree: str) -> Record:
    return FORMAT.load(paths.key(worktree)) or Record()


def change(worktree: str, **changes: Any) -> Record:
    """A refresh that began before the stored one did is dropped."""
    with FORMAT.locked():
        before = load(worktree)
        after = before._replace(**changes)
        if 0 < (before.state.updated_at or 0) - (after.state.updated_at or 0) < 60:
            return before
        FORMAT.save(after, paths.key(worktree))
    if after._replace(state=after.state.timeless()) != before._replace(
        state=before.state.timeless()
    ):
        files.write_atomic(paths.state(CHANGED), b"")
    return after


def forget(worktree: str) -> None:
    with suppress(OSError, VeeryError):
        FORMAT.remove(paths.key(worktree))
