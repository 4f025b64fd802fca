"""The tools by which an agent sees the others, and is seen. Docstrings are for the model."""

import time
from functools import lru_cache
from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from veery.agents.protocols.reader import readers
from veery.config.settings import Settings
from veery.fleet.caller import calling_agent
from veery.fleet.scan import scan_fleet
from veery.fleet.spool_reader import SpoolReader
from veery.mcp import results
from veery.mcp.caller import Caller, meta_of
from veery.mcp.results import packed
from veery.model.checkout import Checkout
from veery.model.loose import Json
from veery.model.times import ago, span
from veery.operations.broadcast import announce
from veery.overview.fleet import is_listed
from veery.sharing import activity, overlaps, store, view, worktrees
from veery.sharing.activity import STALE_AFTER, Activity
from veery.sharing.fleet import catch_up
from veery.sharing.store import Warn
from veery.sharing.team import members, membership
from veery.store import spool

Repository = Annotated[str, Field(description="A folder of another repository. Default: yours.")]
_MERGES = {True: "would conflict", False: "merges cleanly", None: "not tried"}


def _about(place: Checkout, own: Checkout) -> Json:
    is_own = place.worktree == own.worktree
    return {"id": worktrees.label(place), "branch": place.branch, "own": is_own}


def _row(about: Json, told: Activity, now: float) -> results.Activity:
    stale = now - (told.updated_at or now) > STALE_AFTER
    return _ageless(told, tuple(about.items())).model_copy(
        update={"age": ago(told.updated_at, now), "stale": stale}
    )


@lru_cache(maxsize=512)
def _ageless(told: Activity, about: tuple[tuple[str, object], ...]) -> results.Activity:
    return results.Activity.model_validate(told._asdict() | dict(about))


def _team_rows(team: members.Team, now: float, warn: Warn) -> list[results.Activity]:
    for warning in team.warnings:
        warn(warning)
    pairs = [(member, change) for member in team.members for change in member.changes]
    pairs.sort(key=lambda pair: pair[1].activity.updated_at or 0, reverse=True)
    return [
        _row(
            {
                "member": member.name,
                "id": change.id,
                "branch": change.branch,
                "agent_status": member.status(change, now),
                "modified_files": change.files or change.activity.modified_files,
            },
            change.activity,
            now,
        )
        for member, change in pairs
    ]


class ReadTools:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def _places(self, context: Context, repository: str) -> tuple[Checkout, Checkout]:
        """The caller's own, and the one asked about."""
        own = self._caller.place(context)
        return own, worktrees.here(repository) if repository else own

    def get_activity(
        self, context: Context, repository: Repository = ""
    ) -> Annotated[CallToolResult, results.Activities]:
        """What each worktree and team member is working on: skill, broadcast and edited files,
        the latest first. Call it before you start a task, to avoid doing another's work."""
        own, place = self._places(context, repository)
        warnings: list[str] = []
        if spool.entries():
            SpoolReader(readers(Settings.load()), time.time(), warnings.append).run()
        catch_up(warnings.append)
        now = time.time()
        told = list(activity.read_each(worktrees.of(place), warnings.append).items())
        told.sort(key=lambda pair: (pair[0].worktree != own.worktree, -(pair[1].updated_at or 0)))
        team = members.cached(store.repository(place), warnings.append)
        result = results.Activities(
            worktrees=[_row(_about(each, own), found, now) for each, found in told],
            team=_team_rows(team, now, warnings.append),
            team_synced=ago(team.synced_at, now),
        )
        return packed(result, warnings)

    def get_team_status(
        self, context: Context, repository: Repository = ""
    ) -> Annotated[CallToolResult, results.Team]:
        """What colleagues on other machines are working on, as of the last sync."""
        subject = store.repository(self._places(context, repository)[1])
        warnings: list[str] = []
        joined, now = membership.load(subject, warnings.append), time.time()
        team = members.cached(subject, warnings.append)
        result = results.Team(
            joined=joined is not None,
            name=joined.name if joined else "",
            synced=ago(team.synced_at, now),
            error=team.error,
            team=_team_rows(team, now, warnings.append),
        )
        return packed(result, warnings)

    def list_worktrees(
        self, context: Context, repository: Repository = ""
    ) -> Annotated[CallToolResult, results.Places]:
        """The repository's git worktrees, with their paths, branches and agents."""
        (own, place), fleet = self._places(context, repository), scan_fleet()
        rows = [
            results.Place(
                **_about(each, own),
                path=each.worktree,
                agent_status=view.status_of(each, fleet.agents),
                agents=[agent.name for agent in view.agents_in(each, fleet.agents)],
            )
            for each in worktrees.of(place)
        ]
        return packed(results.Places(worktrees=rows), list(fleet.warnings))

    def get_ralph_status(
        self, context: Context, repository: Repository = ""
    ) -> Annotated[CallToolResult, results.Loops]:
        """The autonomous "Ralph" loops in the worktrees: iteration, task and status."""
        own, place = self._places(context, repository)
        warnings: list[str] = []
        rows = [
            results.LoopPlace(**_about(each, own), **loop)
            for each in worktrees.of(place)
            if (loop := view.loop(each.worktree, warnings.append))
        ]
        return packed(results.Loops(loops=rows), warnings)

    def list_agents(
        self,
        context: Context,
        repository: Repository = "",
        everywhere: Annotated[bool, Field(description="Those of all repositories.")] = False,
    ) -> Annotated[CallToolResult, results.Agents]:
        """The coding agents and workers on this machine, with their states. `needs_you` means
        that one waits for the user."""
        wanted, fleet = store.repository(self._places(context, repository)[1]), scan_fleet()
        caller = calling_agent(fleet.agents, meta_of(context))
        rows = [
            results.Agent(
                id=agent.id,
                name=agent.name,
                own=agent is caller,
                agent=agent.program,
                state=agent.state,
                reason=agent.reason or "",
                detail=agent.detail,
                task=agent.task,
                age=span(fleet.now - agent.since),
                needs_you=agent.needs_you,
                project=agent.project if everywhere else "",
                worktree=worktrees.label(agent.checkout) if agent.checkout else "",
                branch=(agent.checkout and agent.checkout.branch) or "",
                worker=agent.worker is not None,
            )
            for agent in filter(is_listed, fleet.agents)
            if everywhere or (agent.checkout and store.repository(agent.checkout) == wanted)
        ]
        return packed(results.Agents(agents=rows), list(fleet.warnings))

    def get_overlaps(
        self, context: Context, repository: Repository = ""
    ) -> Annotated[CallToolResult, results.Overlaps]:
        """The files that two worktrees have both changed, committed or not, and whether a merge
        would conflict. Yours come first. Team members' files are compared by path."""
        own, place = self._places(context, repository)
        warnings: list[str] = []
        rows = [
            results.Overlap(
                path=path,
                between=[side.label for side in sides],
                merge=_MERGES[conflict],
                own=any(side.path == own.worktree for side in sides),
            )
            for path, sides, conflict in overlaps.find(place, warnings.append)
        ]
        rows.sort(key=lambda row: not row.own)
        return packed(results.Overlaps(overlaps=rows), warnings)

    def broadcast(
        self,
        context: Context,
        message: Annotated[str, Field(description="One line. An empty one clears the message.")],
    ) -> Annotated[CallToolResult, results.Activities]:
        """Say what your worktree is working on, in place of its last message. Other agents see
        it, and so does the user's team, so put no secret in it."""
        own = self._caller.place(context)
        warnings: list[str] = []
        row = _row(_about(own, own), announce(own, message, warnings.append), time.time())
        return packed(results.Activities(worktrees=[row]), warnings)
