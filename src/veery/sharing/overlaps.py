"""Finds the files that two worktrees have both changed, and those that would conflict."""

import time
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from veery.model.checkout import Checkout
from veery.model.errors import VeeryError, Warn
from veery.model.loose import Json
from veery.model.sharing import FileOverlap
from veery.sharing import changes, merges, store, worktrees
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

    def scan_worktrees(
        self, place: Checkout, warn: Warn, only: Collection[str] | None = None
    ) -> list[WorktreeChanges]:
        """Each worktree's changes. With `only`, git rereads just those and any new worktree."""
        known = self._works

        def read(each: Checkout) -> WorktreeChanges | None:
            settled = only is not None and each.worktree not in only and each in known
            try:
                return known[each] if settled else changes.read_changes(each)
            except VeeryError as error:
                warn(f"{each.worktree} is left out: {error.cause}")
                return None

        with ThreadPoolExecutor(changes.AT_ONCE) as pool:
            self._works = {work.place: work for work in pool.map(read, worktrees.of(place)) if work}
        return list(self._works.values())

    def overlaps(self, place: Checkout, works: list[WorktreeChanges], warn: Warn) -> list[Overlap]:
        """The overlaps, conflicts first. They are stored too, for readers that start no git."""
        found = [*_local(place, works, warn), *_with_the_team(place, works, warn)]
        found.sort(key=lambda overlap: (not overlap.conflict, overlap.path))
        try:
            _store(place, found)
        except (VeeryError, OSError) as error:
            warn(f"the overlaps are not stored: {error}")
        return found


def _local(place: Checkout, works: list[WorktreeChanges], warn: Warn) -> Iterator[Overlap]:
    sides = {work.digest: side(work.place) for work in works}
    for one, other, verdicts in merges.of_all(place, works, warn):
        both = sides[one.digest], sides[other.digest]
        yield from (Overlap(name, both, conflict) for name, conflict in verdicts.items())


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
