"""Joins, leaves and syncs with the team of a repository."""

import time
from typing import NamedTuple

from veery.model.checkout import Checkout
from veery.model.errors import Warn, ignore
from veery.model.loose import Json
from veery.model.times import iso
from veery.overview.fleet import current_fleet
from veery.sharing import worktrees
from veery.sharing.team import join_leave, members, membership, sync
from veery.sharing.team.join_leave import propose_team as propose_team
from veery.sharing.team.members import Team
from veery.sharing.team.membership import Membership
from veery.watcher import control


class TeamStatus(NamedTuple):
    place: Checkout
    joined: Membership | None
    team: Team  # as of the last sync

    def json(self) -> Json:
        joined, team, now = self.joined, self.team, time.time()
        return {
            "project": self.place.project,
            "joined": joined is not None,
            "name": joined and joined.name,
            "remote": joined and joined.remote,
            "branch": joined and joined.branch,
            "synced_at": iso(team.synced_at),
            "age_seconds": team.synced_at and max(int(now - team.synced_at), 0),
            "error": team.error or None,
            "members": [member.shown(now) for member in team.members],
        }


def cached_team(place: Checkout, warn: Warn = ignore) -> TeamStatus:
    """The team as of the last sync. It reads only the cache, so it is as quick offline."""
    repository = place.repository
    team = members.cached(repository, warn)
    for warning in team.warnings:
        warn(warning)
    return TeamStatus(place, membership.load(repository, warn), team)


def all_teams(warn: Warn = ignore) -> list[TeamStatus]:
    return [cached_team(place) for place, _ in membership.everywhere(warn)]


def team_status(place: Checkout, warn: Warn = ignore) -> TeamStatus:
    """Like `cached_team`, and sees to it that the watcher goes on syncing."""
    if (status := cached_team(worktrees.require_git(place), warn)).joined:
        control.ensure()
    return status


def join_team(place: Checkout, proposed: Membership, warn: Warn = ignore) -> TeamStatus:
    join_leave.join(place, proposed, current_fleet().agents, warn)
    return team_status(place, warn)


def leave_team(place: Checkout, warn: Warn = ignore) -> bool:
    """Leave the team, and return whether the repository was in one."""
    return join_leave.leave(worktrees.require_git(place), warn) is not None


def sync_team(place: Checkout, warn: Warn = ignore) -> TeamStatus:
    sync.require(worktrees.require_git(place), warn)
    sync.sync(place, current_fleet().agents, warn)
    return team_status(place, warn)
