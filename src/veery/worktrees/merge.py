"""Brings a worktree's commits to its base.

The result is worked out away from every checkout, and the base only ever moves forward to it. So
a conflict, or anything else that goes wrong, leaves no half-done merge anywhere.
"""

import os
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from veery.model.errors import Refused, UsageError, VeeryError
from veery.system import files
from veery.system.git import Git
from veery.worktrees import metadata
from veery.worktrees.changes import base_of, checkout_of, leaving_out, short
from veery.worktrees.create import SLOW_GIT_S
from veery.worktrees.losses import in_progress, listing, uncommitted


class MergeMode(StrEnum):
    MERGE = "merge"
    SQUASH = "squash"
    REBASE = "rebase"


class Merged(NamedTuple):
    worktree: str
    branch: str | None
    base: str
    commit: str  # where the base now stands
    changed: bool  # false if it had everything already


class Conflict(Refused):
    code = "conflict"

    def __init__(self, base: str, files: list[str]) -> None:
        listed = "".join(f"\n  {name}" for name in files)
        super().__init__(
            f"the changes conflict with {base}, so nothing was merged:{listed}",
            f"Merge {base} in the worktree and resolve them there, or ask the agent to.",
            files=files,
        )
        self.files = files


def merge(folder: str, base: str, message: str | None, mode: MergeMode) -> Merged:
    """Merge; with a `message`, commit the rest first. Raises Refused or Conflict."""
    if message is not None and not message.strip():
        raise UsageError("the commit message is empty")
    checkout = checkout_of(folder)
    git = Git(checkout.worktree)
    with metadata.changing(checkout.project_path):
        ref = _local_branch(git, base_of(checkout, base))
        name = short(ref)
        holder = next((w for w in git.worktrees() if w.branch == name and not w.missing), None)
        if holder and holder.path == checkout.worktree:
            raise VeeryError(f"{holder.path} is on {name} itself, so there is nothing to merge")
        _require_no_operation(git, name)
        old = git.line("rev-parse", ref)
        if loose := uncommitted(git):
            if message is None:
                raise Refused(
                    f"{checkout.worktree} has work that is not committed:\n{listing(loose)}",
                    "Commit it there, or pass --commit MESSAGE.",
                    code="uncommitted",
                    files=[loss.what for loss in loose],
                )
            _commit_everything(git, old, name, message)
        new = _result(git, old, name, checkout.branch or "HEAD", mode, message)
        if new != old:
            _advance(git, ref, old, new, holder.path if holder else None)
    return Merged(checkout.worktree, checkout.branch, name, new, changed=new != old)


def _local_branch(git: Git, base: str) -> str:
    """The local branch of a base: `main` for `origin/main`."""
    if base.startswith("refs/remotes/"):
        local = f"refs/heads/{base.split('/', 3)[-1]}"
        base = local if git.commit(local) else base
    if not base.startswith("refs/heads/"):
        raise VeeryError(
            f"the base {short(base)} is no local branch, so nothing can be merged into it",
            "Name the branch with --base.",
        )
    return base


def _require_no_operation(git: Git, base: str) -> None:
    """A worktree that is rebasing the base is detached, and still counts on it staying put."""
    for row in git.worktrees():
        if row.missing or row.bare or (row.path != git.folder and row.branch not in (base, None)):
            continue
        there = Git(row.path)
        concerned = row.path == git.folder or row.branch == base or _is_rebasing(there, base)
        if concerned and (begun := in_progress(there)):
            raise Refused(f"{begun[0].what} is in progress in {row.path}", "Finish or abort it.")


def _is_rebasing(git: Git, branch: str) -> bool:
    for kind in ("rebase-merge", "rebase-apply"):
        path = git.line("rev-parse", "--path-format=absolute", "--git-path", f"{kind}/head-name")
        with suppress(OSError):
            return files.read_bytes(path).strip() == os.fsencode(f"refs/heads/{branch}")
    return False


def _trial(git: Git, old: str, tip: str, base: str) -> str:
    tree, conflicts = git.trial_merge(old, tip)
    if conflicts:
        raise Conflict(base, conflicts)
    return tree


def _commit_everything(git: Git, old: str, base: str, message: str) -> None:
    """Commit all work, once it is known to merge. The repository's hooks run as usual."""
    wanted = leaving_out(git.folder)
    draft = git.line("commit-tree", git.snapshot(wanted), "-p", "HEAD", "-m", "trial")
    _trial(git, old, draft, base)
    git.run("add", "--all", "--", *wanted, timeout_s=SLOW_GIT_S)
    if git.attempt("diff-index", "--cached", "--quiet", "HEAD", "--").code:
        git.run("commit", "--quiet", "--file=-", stdin=os.fsencode(message), timeout_s=SLOW_GIT_S)
    if left := uncommitted(git):
        raise Refused(f"this could not be committed:\n{listing(left)}", "Commit it by hand.")


def _result(
    git: Git, old: str, base: str, branch: str, mode: MergeMode, message: str | None
) -> str:
    tip = git.line("rev-parse", "HEAD")
    fork = git.merge_base(old, tip)
    if fork == tip:
        return old
    if fork == old and mode is not MergeMode.SQUASH:
        return tip
    tree = _trial(git, old, tip, base)
    if mode is MergeMode.REBASE:
        return _rebased(git, old, base)
    if mode is MergeMode.SQUASH:
        if tree == git.line("rev-parse", f"{old}^{{tree}}"):
            return old
        return _new_commit(git, tree, [old], message or _summary(git, old, branch))
    return _new_commit(git, tree, [old, tip], f"Merge branch '{branch}' into {base}")


def _summary(git: Git, old: str, branch: str) -> str:
    log = ("log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B")
    messages = git.fields(*log, f"{old}..HEAD")
    if len(messages) == 1:
        return messages[0]
    subjects = (message.partition("\n")[0] for message in messages)
    return f"Squash branch '{branch}'\n\n" + "".join(f"* {subject}\n" for subject in subjects)


def _new_commit(git: Git, tree: str, parents: list[str], message: str) -> str:
    signed = git.attempt("config", "--bool", "commit.gpgSign").out.strip() == "true"
    options = [*(word for parent in parents for word in ("-p", parent)), *["-S"] * signed]
    return git.line("commit-tree", *options, tree, stdin=os.fsencode(message.rstrip() + "\n"))


def _rebased(git: Git, old: str, base: str) -> str:
    alone = ("-c", "rebase.updateRefs=false")
    done = git.attempt(*alone, "rebase", "--quiet", "--no-autostash", old, timeout_s=SLOW_GIT_S)
    if done.code:
        conflicts = git.fields("diff-files", "-z", "--name-only", "--diff-filter=U")
        git.attempt("rebase", "--abort", timeout_s=SLOW_GIT_S)
        if conflicts:
            raise Conflict(base, list(dict.fromkeys(conflicts)))
        raise VeeryError(f"the rebase failed, and was taken back: {done.err.strip()}")
    return git.line("rev-parse", "HEAD")


def _advance(git: Git, ref: str, old: str, new: str, holder: str | None) -> None:
    if holder is None:
        git.run("update-ref", "-m", "veery merge", ref, new, old)
        return
    careful = ("--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash")
    done = Git(holder).attempt("merge", *careful, new, timeout_s=SLOW_GIT_S)
    if done.code:
        raise Refused(
            f"{short(ref)} cannot be moved in {holder}, so nothing was merged:\n{done.err.strip()}"
        )
