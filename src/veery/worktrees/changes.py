"""A worktree's changes against its base, whoever made the worktree."""

import os
from typing import NamedTuple

from veery.model.checkout import Checkout
from veery.model.errors import VeeryError
from veery.system.checkout import locate
from veery.system.git import Git
from veery.worktrees import metadata
from veery.worktrees.create import full_name
from veery.worktrees.losses import not_work

_PLAIN = ("-r", "--find-renames", "--no-ext-diff")


class Change(NamedTuple):
    path: str
    added: int | None  # None for a binary file
    removed: int | None


class Diff(NamedTuple):
    worktree: str
    base: str
    files: tuple[Change, ...]
    diff: str  # the files' own bytes: pass it through `plain` before showing it


def checkout_of(folder: str) -> Checkout:
    if not os.path.isdir(folder):
        raise VeeryError(f"the folder {folder} does not exist")
    checkout = locate(folder)
    if checkout.git_dir is None:
        raise VeeryError(f"{folder} is in no git worktree")
    return checkout


def short(ref: str) -> str:
    return ref.split("/", 2)[2] if ref.startswith("refs/") else ref[:12]


def base_of(checkout: Checkout, wanted: str = "") -> str:
    """The base, as a full ref if it has one: `wanted`, what veery made the worktree from,
    the main worktree's branch, or the repository's default branch."""
    git = Git(checkout.worktree)
    if wanted:
        if (commit := git.commit(wanted)) is None:
            raise VeeryError(f"the base {wanted} is no branch, tag or commit of this repository")
        return full_name(git, wanted) or commit
    candidates = [metadata.load(checkout.worktree).base]
    if checkout.git_dir != checkout.common_dir:
        main = Git(checkout.worktree, {"GIT_DIR": checkout.common_dir or ""})
        candidates.append(full_name(main, "HEAD"))
    default = full_name(git, "refs/remotes/origin/HEAD").removeprefix("refs/remotes/origin/")
    candidates += [f"refs/heads/{name}" for name in (default, "main", "master") if name]
    if found := next((ref for ref in candidates if ref and git.commit(ref)), None):
        return found
    if (head := git.commit("HEAD")) is None:
        raise VeeryError(f"the repository of {checkout.worktree} has no commit yet")
    return full_name(git, "HEAD") or head


def leaving_out(worktree: str) -> list[str]:
    """Pathspecs for all but the untracked files that are not the worker's work."""
    spared = not_work(worktree)
    untracked = Git(worktree).fields("ls-files", "-z", "--others", "--exclude-standard")
    return [":/", *(f":(top,exclude,literal){name}" for name in untracked if name in spared)]


def diff(folder: str, base: str = "") -> Diff:
    """Commits, edits and untracked files alike, since the worktree left the base."""
    checkout = checkout_of(folder)
    git, base = Git(checkout.worktree), base_of(checkout, base)
    if (fork := git.merge_base(base, "HEAD")) is None:
        raise VeeryError(
            f"{checkout.worktree} has no history in common with {short(base)}",
            "Name its base with --base.",
        )
    trees = (fork, git.snapshot(leaving_out(checkout.worktree)))
    fields = iter(git.fields("diff-tree", *_PLAIN, "--numstat", "-z", *trees))
    files = []
    for field in fields:
        added, removed, path = field.split("\t", 2)
        path = path or (next(fields), next(fields))[1]  # a rename gives both names
        counts = (None, None) if added == "-" else (int(added), int(removed))
        files.append(Change(path, *counts))
    text = git.run("diff-tree", *_PLAIN, "--patch", *trees)
    return Diff(checkout.worktree, short(base), tuple(files), text)
