"""Finds the files that two worktrees have both changed, and those that would conflict."""

import time
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple

from veery.model.checkout import Checkout
from veery.model.errors import VeeryError, Warn
from veery.model.loose import Json
from veery.model.sharing import FileOverlap
from veery.sharing import changes, store, worktrees
from veery.sharing.changes import WorktreeChanges
from veery.sharing.team import members, membership

_MAX_STORED = 100  # for one worktree; conflicts first


class Side(NamedTuple):
    id: str
    branch: str | None
    path: str | None = None  # of a worktree on this machine
    member: str | None = None

    @property
    def label(self) -> str:
        return f"{self.member}/{self.id}" if self.member else self.id


class Overlap(NamedTuple):
    path: str
    sides: tuple[Side, Side]
    conflict: bool | None  # None where no merge could be tried, as with a team member

    def json(self) -> Json:
        sides = [side._asdict() for side in self.sides]
        return {"path": self.path, "conflict": self.conflict, "worktrees": sides}


def side(place: Checkout) -> Side:
    return Side(place.label, place.branch, place.worktree)


class OverlapFinder:
    """Finds one repository's overlaps. It keeps its findings, so a further scan costs little."""

    def __init__(self) -> None:
        self._works: dict[Checkout, WorktreeChanges] = {}
        self._tried: dict[tuple[WorktreeChanges, WorktreeChanges], dict[str, bool]] = {}

    def scan_worktrees(
        self, place: Checkout, warn: Warn, only: Collection[str] | None = None
    ) -> list[WorktreeChanges]:
        """Each worktree's changes. With `only`, git rereads just those and any new worktree."""
        known, works = self._works, {}
        for each in worktrees.of(place):
            settled = only is not None and each.worktree not in only and each in known
            try:
                works[each] = known[each] if settled else changes.read_changes(each)
            except VeeryError as error:
                warn(f"{each.worktree} is left out: {error.cause}")
        self._works = works
        return list(works.values())

    def overlaps(self, place: Checkout, works: list[WorktreeChanges], warn: Warn) -> list[Overlap]:
        """The overlaps, conflicts first. They are stored too, for readers that start no git."""
        found = [*self._local(place, works, warn), *_with_the_team(place, works, warn)]
        found.sort(key=lambda overlap: (not overlap.conflict, overlap.path))
        try:
            _store(place, found)
        except (VeeryError, OSError) as error:
            warn(f"the overlaps are not stored: {error}")
        return found

    def _local(
        self, place: Checkout, works: list[WorktreeChanges], warn: Warn
    ) -> Iterator[Overlap]:
        known, self._tried = self._tried, {}
        forks = changes.forks(place.common_dir or "", frozenset(w.head for w in works if w.head))
        with changes.scratch_store(place) as scratch:
            for pair in combinations(works, 2):
                one, other = pair
                if not (base := forks.get(frozenset([one.head, other.head]))):
                    continue
                shared = changes.since(one, base) & changes.since(other, base)
                files: dict[str, bool | None] = dict.fromkeys(shared)
                if shared:
                    try:
                        self._tried[pair] = known.get(pair) or _merge(scratch, base, one, other)
                        files = dict(self._tried[pair])
                    except VeeryError as error:
                        warn(f"no merge was tried: {error.cause}. {error.fix}".strip())
                sides = side(one.place), side(other.place)
                yield from (Overlap(name, sides, conflict) for name, conflict in files.items())


def _merge(
    scratch: changes.ScratchStore, base: str, one: WorktreeChanges, other: WorktreeChanges
) -> dict[str, bool]:
    git, ours, theirs = scratch.git(one), scratch.commit(one), scratch.commit(other)
    shared = changes.between(git, base, ours) & changes.between(git, base, theirs)
    conflicts = git.trial_merge(ours, theirs)[1]
    return {name: name in conflicts for name in (*shared, *conflicts) if name != store.MIRROR}


def team_sides(place: Checkout, warn: Warn) -> list[tuple[Side, frozenset[str]]]:
    """The team members' worktrees, each with the files that it has changed."""
    now = time.time()
    return [
        (Side(change.id, change.branch, member=member.name), frozenset(change.files))
        for member in members.cached(place.repository, warn).members
        if not member.is_gone(now)
        for change in member.changes
    ]


def _with_the_team(place: Checkout, works: list[WorktreeChanges], warn: Warn) -> Iterator[Overlap]:
    joined = membership.load(place.repository, warn)
    if not joined or not (others := team_sides(place, warn)):
        return
    trunk = changes.trunk(place, joined.remote)
    for work in works:
        ours = changes.since(work, changes.fork(work, trunk))
        for other, theirs in others:
            yield from (Overlap(name, (side(work.place), other), None) for name in ours & theirs)


def _store(place: Checkout, found: list[Overlap]) -> None:
    by_worktree: dict[str, list[Json]] = {}
    for overlap in found:
        for own, other in (overlap.sides, overlap.sides[::-1]):
            if own.path and len(listed := by_worktree.setdefault(own.path, [])) < _MAX_STORED:
                listed.append(FileOverlap(overlap.path, other.label, overlap.conflict).json())
    if by_worktree:
        store.write(place.repository, store.OVERLAPS, {"worktrees": by_worktree})
    else:
        store.remove(place.repository, store.OVERLAPS)
