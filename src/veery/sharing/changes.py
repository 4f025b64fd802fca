"""What worktrees have changed, by git. It touches no index, ref, object store or working file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from veery.model.checkout import Checkout
from veery.sharing.store import MIRROR
from veery.system.git import IDENTITY, OFFLINE, Git


class WorktreeChanges(NamedTuple):
    """A worktree at one moment. Two that are equal have the same content."""

    place: Checkout
    head: str  # empty before the first commit
    uncommitted: frozenset[str]
    stamps: tuple[tuple[int, int], ...]


def read_changes(place: Checkout) -> WorktreeChanges:
    git = Git(place.worktree, OFFLINE)
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
    rows = git.fields("status", *options, "--ignore-submodules=dirty")
    # What ends in a slash is another repository, or a worktree that lies within this one.
    names = frozenset(row[3:] for row in rows if not row.endswith("/")) - {MIRROR}
    stamps = []
    for name in sorted(names):
        with suppress(OSError):
            status = os.lstat(os.path.join(place.worktree, name))
            stamps.append((status.st_ctime_ns, status.st_size))
    return WorktreeChanges(place, git.commit("HEAD") or "", names, tuple(stamps))


def _repository(common_dir: str) -> Git:
    return Git(common_dir, {"GIT_DIR": common_dir, **OFFLINE})


@lru_cache(maxsize=8192)
def _fork(common_dir: str, one: str, other: str) -> str | None:
    return one if one == other else _repository(common_dir).merge_base(one, other)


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
    git = _repository(common_dir)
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


def between(git: Git, one: str, other: str) -> frozenset[str]:
    if one == other:
        return frozenset()
    return frozenset(git.fields("diff-tree", "-r", "-z", "--name-only", "--no-renames", one, other))


@lru_cache(maxsize=512)
def _committed(common_dir: str, base: str, head: str) -> frozenset[str]:
    return between(_repository(common_dir), base, head) - {MIRROR}


def since(work: WorktreeChanges, base: str | None) -> frozenset[str]:
    """The files that it has changed since that commit, committed or not."""
    if base is None:
        return work.uncommitted
    return _committed(work.place.common_dir or "", base, work.head) | work.uncommitted


def trunk(place: Checkout, remote: str) -> str:
    """The commit that a team has in common: the remote's default branch, as last fetched."""
    git = _repository(place.common_dir or "")
    refs = (*(f"refs/remotes/{remote}/{name}" for name in ("HEAD", "main", "master")), "HEAD")
    return next(filter(None, map(git.commit, refs)), "")


class ScratchStore:
    """Makes commits of worktrees as they are, among objects that are thrown away afterwards."""

    def __init__(self, env: dict[str, str]) -> None:
        self._env = env | IDENTITY
        self._commits: dict[WorktreeChanges, str] = {}

    def git(self, work: WorktreeChanges) -> Git:
        return Git(work.place.worktree, self._env)

    def commit(self, work: WorktreeChanges) -> str:
        if work.uncommitted and work not in self._commits:
            git = self.git(work)
            self._commits[work] = git.scratch_commit(git.snapshot(), work.head)
        return self._commits.get(work, work.head)


@contextmanager
def scratch_store(place: Checkout) -> Iterator[ScratchStore]:
    with Git(place.worktree).own_objects(place.common_dir or "") as git:
        yield ScratchStore(git.env)
