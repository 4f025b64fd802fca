"""How the work in a worktree stands to its base."""

from enum import StrEnum
from typing import NamedTuple

from veery.model.codec import to_json
from veery.model.loose import Json
from veery.model.times import iso


class CheckState(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    RUNNING = "running"
    OUTDATED = "outdated"  # the files or the command have changed since


class PullRequest(NamedTuple):
    number: int = 0
    url: str = ""
    state: str = "open"  # or merged, or closed
    checks: CheckState | None = None


class GitState(NamedTuple):
    """The field `git` of an agent."""

    base: str = ""
    ahead: int = 0
    behind: int = 0
    files: int = 0
    added: int = 0
    removed: int = 0
    uncommitted: int = 0  # files
    merged: bool = False  # it has done some work, and the base has all of it
    conflicts: tuple[str, ...] = ()
    check: CheckState | None = None
    checked_at: float | None = None
    ready: bool = False  # to land
    pr: PullRequest | None = None
    problem: str | None = None  # why the rest is unknown, or why no check has run
    updated_at: float | None = None
    age: int = 0  # in seconds, when the fleet was read

    @property
    def needs_fix(self) -> bool:
        return bool(self.conflicts) or self.check is CheckState.FAILED

    def json(self) -> Json:
        times = {"checked_at": iso(self.checked_at), "updated_at": iso(self.updated_at)}
        return {**to_json(self), **times}

    def timeless(self) -> "GitState":
        return self._replace(updated_at=None, age=0)
