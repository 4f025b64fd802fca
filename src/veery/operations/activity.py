"""Shows what each worktree is working on, and where two of them overlap."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from veery.agents.protocols.reader import readers
from veery.config.settings import Settings
from veery.fleet.spool_reader import SpoolReader
from veery.model.agent import Agent
from veery.model.checkout import Checkout
from veery.model.errors import Warn, ignore
from veery.model.loose import Json
from veery.model.sharing import Activity, Loop
from veery.model.states import State
from veery.operations.targets import scan_for
from veery.operations.team import TeamStatus, cached_team
from veery.sharing import activity, mirror, overlaps, store, view, worktrees
from veery.sharing.fleet import catch_up
from veery.sharing.team import membership
from veery.store import spool
from veery.system import checkout


class WorktreeStatus(NamedTuple):
    place: Checkout
    own: bool
    activity: Activity
    loop: Loop | None
    agents: Sequence[Agent]  # the live ones

    @property
    def state(self) -> State:
        return view.status_of(self.place, self.agents)

    def json(self) -> Json:
        return {
            "id": self.place.label,
            "path": self.place.worktree,
            "project": self.place.project,
            "branch": self.place.branch,
            "own": self.own,
            **self.activity.json(),
            "ralph": self.loop and self.loop._asdict(),
            "agent_status": self.state,
            "agents": [agent.name for agent in self.agents],
        }


class ActivityReport(NamedTuple):
    worktrees: list[WorktreeStatus]
    teams: list[TeamStatus]


def list_worktrees(
    place: Checkout, own: Checkout, agents: Sequence[Agent] = (), warn: Warn = ignore
) -> list[WorktreeStatus]:
    """The worktrees of one repository, each with those of `agents` that work in it."""
    if spool.entries():
        SpoolReader(readers(Settings.load()), time.time(), warn).run(())
    catch_up(warn)
    return [
        WorktreeStatus(
            each,
            each.worktree == own.worktree,
            activity.read(each, warn).aged(time.time()),
            view.loop(each.worktree, warn),
            view.agents_in(each, agents),
        )
        for each in worktrees.of(place)
    ]


def show_activity(
    own: Checkout, *, everywhere: bool = False, warn: Warn = ignore
) -> ActivityReport:
    """The worktrees and team of this repository; outside git, those of all that veery knows."""
    agents, places = scan_for([], warn).agents, [own]
    catch_up(warn)
    mirror.write_due(warn)
    if everywhere or not own.common_dir:
        shown = own.common_dir or any(view.of_worktree(own, time.time(), warn).values())
        known = [
            *([own] if shown else []),
            *(a.checkout for a in agents if a.checkout and a.state is not State.STOPPED),
            *map(checkout.locate, filter(os.path.isdir, store.subjects(store.ACTIVITY))),
            *(place for place, _ in membership.everywhere(warn)),
        ]
        places = sorted({p.repository: p for p in known}.values(), key=lambda p: p[:2])
    return ActivityReport(
        [each for place in places for each in list_worktrees(place, own, agents, warn)],
        [team for place in places if (team := cached_team(place, warn)).joined],
    )


def find_overlaps(place: Checkout, warn: Warn = ignore) -> list[overlaps.Overlap]:
    """The files that two worktrees of this repository have both changed, conflicts first."""
    finder = overlaps.OverlapFinder()
    return finder.overlaps(place, finder.scan_worktrees(worktrees.require_git(place), warn), warn)
