"""Brings a worktree's commits to its base, which only ever moves forward to a finished result."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from veery.model.errors import Refused, UsageError, VeeryError, Warn, ignore
from veery.system import files
from veery.system.checkout import locate
from veery.system.git import SLOW_S, Git, Worktree
from veery.system.polling import poll
from veery.system.signals import uninterrupted
from veery.worktrees import metadata, squashes
from veery.worktrees.losses import as_losses, in_progress, listing
from veery.worktrees.result import MergeMode, Result, compute
from veery.worktrees.topic import Topic
from veery.worktrees.uncommitted import Uncommitted, status, uncommitted

_INDEX_FREE_WITHIN_S = 10.0


class Merged(NamedTuple):
    worktree: str
    branch: str | None
    base: str
    commit: str  # where the base now stands
    changed: bool  # false if it had everything already


class BaseMoved(Refused):
    code = "base_moved"


def check_message(message: str | None) -> None:
    if message is not None and not message.strip():
        raise UsageError("the commit message is empty")


def merge(topic: Topic, message: str | None, mode: MergeMode, warn: Warn = ignore) -> Merged:
    """Merge; with a `message`, commit the rest first. Raises Refused, which changes nothing."""
    check_message(message)
    topic = topic.onto_local_branch()
    with metadata.changing(topic.checkout.project_path), ExitStack() as finishing:
        holder_of(topic)
        require_no_operation(topic.path)
        loose = uncommitted(topic.git)
        if loose.work and message is None:
            raise Refused(
                f"{topic.path} has work that is not committed:\n{listing(as_losses(loose.work))}",
                "Commit it there, or pass --commit MESSAGE.",
                code="uncommitted",
                files=[name for _, name in loose.work],
            )
        if loose.work:  # the repository's hooks may change files, so they run only if it merges
            require_room(topic, compute(topic, mode, message, draft(topic, loose)))
        with committing(topic, loose, message or ""):
            result = compute(topic, mode, message)
            finishing.enter_context(uninterrupted())
            merged = advance(topic, result)
        if mode is MergeMode.REBASE and result.is_rewritten:
            move_branch(topic, result, warn)
    return merged


def holder_of(topic: Topic) -> str | None:
    """The worktree that has the base checked out. Raises Refused if the base is in use there."""
    rows = [row for row in topic.git.worktrees() if not row.bare]
    holder = next((row for row in rows if row.branch == topic.base_name), None)
    if holder and holder.path == topic.path:
        raise VeeryError(
            f"{holder.path} is on {holder.branch} itself, so there is nothing to merge"
        )
    if holder and holder.missing:
        raise Refused(
            f"{topic.base_name} is checked out in {holder.path}, which has been moved or deleted",
            "Run `git worktree repair` in its new place, or `git worktree remove` for it.",
        )
    for row in rows:
        if row is holder or _is_rebasing(row, topic.base):
            require_no_operation(row.path)
    return holder.path if holder else None


def _is_rebasing(row: Worktree, ref: str) -> bool:
    """A worktree that is rebasing a branch is detached, and still counts on it staying put."""
    for kind in () if row.branch or row.missing else ("rebase-merge", "rebase-apply"):
        with suppress(OSError):
            named = files.read_bytes(f"{locate(row.path).git_dir}/{kind}/head-name")
            return named.strip() == os.fsencode(ref)
    return False


def require_no_operation(worktree: str) -> None:
    """The git of a veery that was killed goes on to its end, and is waited for."""
    if begun := in_progress(worktree):
        cause = f"{begun[0].what} is in progress in {worktree}"
        raise Refused(cause, "Finish or abort it.", code="in_progress")
    _await_index(worktree)


def _await_index(worktree: str) -> None:
    lock = f"{locate(worktree).git_dir}/index.lock"
    if all(os.path.exists(lock) for _ in poll(_INDEX_FREE_WITHIN_S)):
        raise Refused(f"another git is at work in {worktree}", f"If none is, remove {lock}.")


def draft(topic: Topic, loose: Uncommitted) -> str:
    """A commit of all the work, on no branch."""
    git = topic.git
    return git.scratch_commit(loose.tree(git), "HEAD") if loose.work else "HEAD"


def commit_all(topic: Topic, loose: Uncommitted, message: str) -> None:
    """The repository's hooks run as usual. If it fails, the index is as it was."""
    with committing(topic, loose, message):
        pass


@contextmanager
def committing(topic: Topic, loose: Uncommitted, message: str) -> Iterator[None]:
    """Commit all work. If the block fails, the branch and the index are put back."""
    git = topic.git
    if not loose.work:
        yield
        return
    head, index = git.line("rev-parse", "HEAD"), f"{topic.checkout.git_dir}/index"
    with git.own_index() as before:
        try:
            loose.stage(git)
            if git.attempt("diff-index", "--cached", "--quiet", "HEAD", "--").code:
                git.run("commit", "-q", "--file=-", stdin=os.fsencode(message), timeout_s=SLOW_S)
            if left := uncommitted(git).work:
                cause = f"this could not be committed:\n{listing(as_losses(left))}"
                raise Refused(cause, "Commit it by hand.", code="uncommitted")
            yield
        except BaseException:
            with uninterrupted():
                if git.commit("HEAD^") == head:
                    git.run("update-ref", "-m", "veery: commit taken back", "HEAD", head)
                shutil.copy2(before.env["GIT_INDEX_FILE"], f"{index}.veery")
                os.replace(f"{index}.veery", index)
            raise


def conclude_merge(topic: Topic) -> None:
    """Commit a merge whose conflicts have been resolved in the files."""
    uncommitted(topic.git).stage(topic.git)
    topic.git.run("commit", "--quiet", "--no-edit", "--cleanup=strip", timeout_s=SLOW_S)


def require_room(topic: Topic, result: Result) -> None:
    """Refuse early what git would refuse when the base moves: to overwrite the user's files."""
    if result.new == result.old or not (holder := holder_of(topic)):
        return
    compared = ("diff-tree", "-r", "-z", "--name-status", "--ignore-submodules")
    fields = topic.git.fields(*compared, result.old, result.new)
    changes = dict(zip(fields[1::2], fields[::2], strict=True))
    edited = (name for code, name in status(Git(holder), "-uno") if code != " D")
    added = (name for name, kind in changes.items() if kind == "A")
    in_the_way = [name for name in edited if name in changes]
    in_the_way += [n for n in added if n not in in_the_way and os.path.isfile(f"{holder}/{n}")]
    if in_the_way:
        raise _no_room(topic, holder, in_the_way)


def _no_room(topic: Topic, holder: str, lines: Sequence[str]) -> Refused:
    return Refused(
        f"{topic.base_name} cannot be moved in {holder}, so nothing was merged:\n{listing(lines)}",
        "Commit these files there, or move them away.",
        code="base_in_use",
    )


def advance(topic: Topic, result: Result) -> Merged:
    """Move the base from exactly `old` to `new`. Hold `metadata.changing`, and be uninterrupted."""
    git, (old, tip, new, is_rewritten) = topic.git, result
    if new != old:
        holder = holder_of(topic)
        if git.commit(topic.base) != old:
            raise BaseMoved(f"{topic.base_name} has moved meanwhile", "Run this again.")
        if is_rewritten:
            squashes.record(git, old, new, tip)
        if holder is None:
            git.run("update-ref", "-m", "veery merge", topic.base, new, old, timeout_s=SLOW_S)
        elif said := _fast_forward(Git(holder), topic.base_name, new):
            raise _no_room(topic, holder, said.split("\n"))
        if git.merge_base(new, topic.base) != new:
            raise VeeryError(f"git did not move {topic.base_name} to {new[:7]}")
    return Merged(topic.path, topic.checkout.branch, topic.base_name, new, changed=new != old)


def _fast_forward(git: Git, branch: str, commit: str) -> str:
    """Returns git's words if it refuses. The user's options for merges must not apply."""
    careful = ("--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash")
    unset = ("-c", f"branch.{branch}.mergeOptions=") if "=" not in branch else ()
    done = git.attempt(*unset, "merge", *careful, commit, timeout_s=SLOW_S)
    return (done.err.strip() or f"exit {done.code}") if done.code else ""


def move_branch(topic: Topic, result: Result, warn: Warn) -> None:
    """Take the worktree from `tip` to `new`, unless that would touch anything newer."""
    git, said = topic.git, "it has new commits"
    if git.commit("HEAD") == result.tip:
        branch = git.full_name("HEAD").removeprefix("refs/heads/")
        how = ("--quiet", "--no-overwrite-ignore", *(["-B", branch] if branch else ["--detach"]))
        with uninterrupted():
            done = git.attempt("checkout", *how, result.new, "--", timeout_s=SLOW_S)
        said = done.err.strip()
    if git.commit("HEAD") != result.new:
        warn(f"{topic.path} stays as it was: {said}")
