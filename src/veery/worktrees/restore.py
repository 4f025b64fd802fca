"""Plans a worktree that goes on from another: one that was removed, or one that is to be forked."""

import os
from typing import NamedTuple

from veery.model.errors import Refused, VeeryError
from veery.system.git import SLOW_S, Git
from veery.worktrees import topic
from veery.worktrees.archive import KEPT_DAYS, Removed
from veery.worktrees.uncommitted import uncommitted


class Work(NamedTuple):
    project: str
    worktree: str
    branch: str
    base: str  # a full ref, or a commit
    head: str
    files: str  # a tree with what was not committed; empty if all was
    prefix: str = ""  # of the refs that have kept it


def kept(removed: Removed) -> Work:
    git = Git(removed.project)
    if not os.path.isdir(removed.project):
        raise VeeryError(f"the project {removed.project} no longer exists")
    if (work := git.commit(f"{removed.prefix}/work")) is None:
        cause = f"{removed.worktree} was removed, and is kept for only {KEPT_DAYS} days"
        raise Refused(cause, code="worktree_gone")
    head = git.line("rev-parse", f"{work}^") if removed.has_edits else work
    return Work(
        removed.project,
        removed.worktree,
        removed.branch,
        removed.base,
        head,
        work * removed.has_edits,
        removed.prefix,
    )


def present(folder: str) -> Work:
    found = topic.at(folder)
    git, place = found.git, found.checkout
    base = found.base if place.is_linked else git.full_name("HEAD") or found.base
    files = loose.tree(git) if (loose := uncommitted(git)).work else ""
    return Work(
        place.project_path,
        found.path,
        place.branch or "",
        base,
        git.line("rev-parse", "HEAD"),
        files,
    )


def put_back(worktree: str, work: Work) -> None:
    """Write what was not committed, and leave it so."""
    if work.files:
        Git(worktree).run(
            "restore", f"--source={work.files}", "--worktree", "--", ".", timeout_s=SLOW_S
        )
