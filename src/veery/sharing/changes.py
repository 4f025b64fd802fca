"""What worktrees have changed, by git. It touches no index, ref, object store or working file."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from veery.model.checkout import Checkout
from veery.sharing.store import MIRROR
from veery.system import paths
from veery.system.git import OFFLINE, Git

AT_ONCE = 4  # worktrees that git reads
_FIELDS_BEFORE_THE_NAME = {"1": 8, "u": 10, "?": 1}  # in a row of `git status`, by its kind


class WorktreeChanges(NamedTuple):
    """A worktree at one moment."""

    place: Checkout
    head: str  # empty before the first commit
    uncommitted: frozenset[str]
    digest: str  # two that have the same one have the same content


def read_changes(place: Checkout) -> WorktreeChanges:
    options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
    more = ("--untracked-files=all", "--ignore-submodules=dirty")
    rows = Git(place.worktree, OFFLINE).fields("status", *options, *more)
    head = rows[0].removeprefix("# branch.oid ").removeprefix("(initial)")
    listed = (row.split(" ", _FIELDS_BEFORE_THE_NAME[row[0]])[-1] for row in rows if row[0] != "#")
    # What ends in a slash is another repository, or a worktree that lies within this one.
    names = frozenset(name for name in listed if not name.endswith("/")) - {MIRROR}
    stamps: list[object] = [place.worktree, head]
    for name in sorted(names):
        stamps.append(name)
        with suppress(OSError):
            status = os.lstat(os.path.join(place.worktree, name))
            stamps += [status.st_ctime_ns, status.st_size]
    return WorktreeChanges(place, head, names, paths.key(ascii(stamps)))


def repository(common_dir: str) -> Git:
    return Git(common_dir, {"GIT_DIR": common_dir, **OFFLINE})


@lru_cache(maxsize=8192)
def _fork(common_dir: str, one: str, other: str) -> str | None:
    return one if one == other else repository(common_dir).merge_base(one, other)


def fork(work: WorktreeChanges, commit: str) -> str | None:
    """The merge base. None where there is no history in common."""
    if not (work.head and commit):
        return None
    return _fork(work.place.common_dir or "", *sorted((work.head, commit)))


@lru_cache(maxsize=16)
def forks(common_dir: str, heads: frozenset[str]) -> dict[frozenset[str], str]:
    """The merge base of each two of these, or of one with itself, by two calls of git in all."""
    found = {frozenset([head]): head for head in heads}
    if len(heads) < 2:
        return found
    git = repository(common_dir)
    older = [f"^{root}^@" for root in git.attempt("merge-base", "--octopus", *heads).out.split()]
    reached_by, met = {head: {head} for head in heads}, set()
    for row in git.run("rev-list", "--parents", "--date-order", *heads, *older, "--").splitlines():
        commit, *parents = row.split()
        if (above := frozenset(reached_by.pop(commit))) not in met:  # children come first
            met.add(above)
            for pair in combinations(above, 2):
                found.setdefault(frozenset(pair), commit)
        for parent in parents:
            reached_by.setdefault(parent, set()).update(above)
    return found


def between(git: Git, spans: Collection[tuple[str, str]]) -> dict[tuple[str, str], frozenset[str]]:
    """The files that differ between each two commits, by one call of git."""
    asked, found = [span for span in spans if span[0] != span[1]], list[list[str]]()
    options = ("--stdin", "--always", "--raw", "-r", "-z", "--no-renames")
    lines = "".join(f"{new} {old}\n" for old, new in asked).encode()
    fields = iter(git.run("diff-tree", *options, stdin=lines).split("\0")[:-1] if asked else ())
    for field in fields:
        if field.startswith(":"):
            found[-1].append(next(fields))
        else:  # the commit
            found.append([])
    return dict.fromkeys(spans, frozenset()) | dict(zip(asked, map(frozenset, found), strict=True))


@lru_cache(maxsize=512)
def _committed(common_dir: str, base: str, head: str) -> frozenset[str]:
    return between(repository(common_dir), [(base, head)])[base, head] - {MIRROR}


def since(work: WorktreeChanges, base: str | None) -> frozenset[str]:
    """The files that it has changed since that commit, committed or not."""
    if base is None:
        return work.uncommitted
    return _committed(work.place.common_dir or "", base, work.head) | work.uncommitted


def trunk(place: Checkout, remote: str) -> str:
    """The commit that a team has in common: the remote's default branch, as last fetched."""
    git = repository(place.common_dir or "")
    refs = (*(f"refs/remotes/{remote}/{name}" for name in ("HEAD", "main", "master")), "HEAD")
    return next(filter(None, map(git.commit, refs)), "")
