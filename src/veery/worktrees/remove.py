"""Removes a worktree, and its branch if all of that is in the base."""

import os
from contextlib import suppress

from veery.model.errors import Refused
from veery.system.git import Git, GitError
from veery.worktrees import metadata
from veery.worktrees.create import SLOW_GIT_S
from veery.worktrees.losses import NO_CONSENT, Consent, WouldLose, losses_in, registered


def remove(
    worktree: str, project: str, consent: Consent = NO_CONSENT, *, dry_run: bool = False
) -> tuple[bool, tuple[str, ...]]:
    """Return whether it was removed, or would be, and notes for the user. Raises Refused."""
    with metadata.changing(project):
        row = registered(worktree, project)
    if row is None:
        if not dry_run:
            with suppress(OSError):
                os.rmdir(worktree)
        left = os.path.exists(worktree)
        return False, (f"{worktree} is no worktree of {project} any more, and stays",) * left
    if row.locked is not None:
        why = f" ({row.locked})" if row.locked else ""
        raise Refused(f"{worktree} is locked{why}", "`git worktree unlock` lifts that.")
    if lost := [loss for loss in losses_in(worktree, project) if not consent.covers(loss)]:
        raise WouldLose(worktree, lost)
    if dry_run:
        return True, ()
    git, note = Git(project), metadata.load(worktree)
    with metadata.changing(project):
        # Without --force git refuses copies and submodules, both of which have been checked.
        git.run("worktree", "remove", "--force", "--", worktree, timeout_s=SLOW_GIT_S)
        branch = note.made_branch or row.branch
        if note.made_branch and is_merged(git, f"refs/heads/{branch}", note.base):
            git.attempt("branch", "-D", "--", note.made_branch)
    if note.base:
        with suppress(OSError):
            os.rmdir(os.path.dirname(worktree))
    stays = branch and git.commit(f"refs/heads/{branch}")
    return True, (f"the branch {branch} stays",) if stays else ()


def is_merged(git: Git, branch: str, base: str) -> bool:
    """Whether the base has all of the branch, by a merge or as a squashed commit."""
    tip, target = git.commit(branch), git.commit(base)
    fork = git.merge_base(tip, target) if tip and target else None
    if not (tip and target and fork):
        return False
    if fork == tip:
        return True
    trees = git.line("rev-parse", *(f"{commit}^{{tree}}" for commit in (tip, fork, target))).split()
    try:
        merged, conflicts = git.trial_merge(target, tip)
    except GitError:
        return False
    return not conflicts and merged == trees[2] and trees[0] != trees[1]
