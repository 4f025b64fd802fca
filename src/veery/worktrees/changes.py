"""A worktree's changes against its base, whoever made the worktree."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from veery.model.errors import UsageError, VeeryError
from veery.model.patch import sections
from veery.system.git import SLOW_S, Git, GitError
from veery.worktrees import squashes
from veery.worktrees.topic import Topic, local_branch
from veery.worktrees.uncommitted import add, uncommitted

_PLAIN = ("-r", "--find-renames", "--no-ext-diff", "--ignore-submodules=dirty")


class Change(NamedTuple):
    path: str
    added: int | None  # None for a binary file
    removed: int | None


class Diff(NamedTuple):
    worktree: str
    base: str
    files: tuple[Change, ...]
    diff: str  # the files' own bytes: pass it through `plain` before showing it
    snapshot: str = ""  # stands for the files as they were, in a later call


class Fork(NamedTuple):
    base: str  # the commit
    as_merged: str  # the same, with the squashes of this branch as merges
    commit: str  # the last that both have


def find_fork(git: Git, topic: Topic, tip: str) -> Fork:
    """Work on `origin/main` lands in `main`, which then counts as the base while it is ahead."""
    base = git.line("rev-parse", f"{topic.base}^{{commit}}")
    local = local_branch(git, topic.base)
    if local not in ("", topic.base) and git.merge_base(base, local) == base:
        base = git.line("rev-parse", local)
    fork = git.merge_base(base, tip)
    ours = base if fork in (None, base, tip) else squashes.as_merged(git, base, tip)
    if (fork := fork if ours == base else git.merge_base(ours, tip)) is None:
        raise VeeryError(
            f"{topic.path} has no history in common with {topic.base_name}",
            "Name its base with --base.",
        )
    return Fork(base, ours, fork)


def changes(git: Git, old: str, new: str) -> tuple[Change, ...]:
    compared = (*_PLAIN, "--numstat", "-z", old, new)
    fields, found = iter(git.fields("diff-tree", *compared, timeout_s=SLOW_S)), []
    for field in fields:
        added, removed, path = field.split("\t", 2)
        path = path or (next(fields), next(fields))[1]  # a rename gives both names
        counts = (None, None) if added == "-" else (int(added), int(removed))
        found.append(Change(path, *counts))
    return tuple(found)


def diff(topic: Topic, paths: Sequence[str] = (), since: str = "", *, quick: bool = False) -> Diff:
    """Commits, edits and untracked files alike, since the worktree left the base or a snapshot.

    `quick` does without a snapshot if git would have to store files for it.
    """
    git = topic.git
    fork, loose = find_fork(git, topic, git.line("rev-parse", "HEAD")).commit, uncommitted(git)
    compared = (*_PLAIN, "--patch", _as_of(git, since, fork) if since else fork)
    if quick and loose.work:
        with git.own_index() as private:
            add(private, loose.left_out, "--all", "--sparse", "--intent-to-add")
            text = private.run("diff-index", *compared, "--", *paths, timeout_s=SLOW_S)
        snapshot = ""
    else:
        snapshot = f"{fork}-{(tree := loose.tree(git))}"
        text = git.run("diff-tree", *compared, tree, "--", *paths, timeout_s=SLOW_S)
    files = tuple(Change(section.path, *section.counts) for section in sections(text))
    return Diff(topic.path, topic.base_name, files, text, snapshot)


def _as_of(git: Git, snapshot: str, fork: str) -> str:
    """The snapshot's files, with what the worktree has since taken from the base: that is not its
    own work. Where the two conflict, the diff shows how the conflict was resolved."""
    if not re.fullmatch(r"[0-9a-f]{40,64}-[0-9a-f]{40,64}", snapshot):
        raise UsageError(f"{snapshot!r} is no snapshot", "`veery diff --json` gives one.")
    earlier_fork, tree = snapshot.split("-")
    try:
        then = git.scratch_commit(tree, earlier_fork)
    except GitError:
        cause = "git no longer has the files as they were then: `git gc` removes them in time"
        raise VeeryError(cause, "Look at the whole diff.") from None
    if earlier_fork == fork:
        return tree
    return git.trial_merge(then, git.scratch_commit(f"{fork}^{{tree}}", earlier_fork))[0]
