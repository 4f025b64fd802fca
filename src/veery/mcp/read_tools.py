"""The tools by which an agent sees the others, and is seen. Docstrings are for the model."""

import time
from functools import lru_cache
from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from veery.mcp import results
from veery.mcp.results import meta_of, packed
from veery.model.checkout import Checkout
from veery.model.loose import Json
from veery.model.sharing import Activity
from veery.model.times import ago
from veery.model.usage_wording import alerts
from veery.model.wording import age_text, git_lines
from veery.operations import ls
from veery.operations.activity import find_overlaps, list_worktrees
from veery.operations.broadcast import broadcast
from veery.operations.caller import Caller, calling_agent
from veery.operations.targets import find_agents
from veery.operations.team import TeamStatus, cached_team
from veery.system import checkout

Repository = Annotated[str, Field(description="A folder of another repository. Default: yours.")]
_MERGES = {True: "would conflict", False: "merges cleanly", None: "not tried"}


def _about(place: Checkout, own: Checkout) -> Json:
    is_own = place.worktree == own.worktree
    return {"id": place.label, "branch": place.branch, "own": is_own}


def _row(about: Json, activity: Activity, now: float) -> results.Activity:
    return _ageless(activity, tuple(about.items())).model_copy(
        update={"age": ago(activity.updated_at, now), "stale": activity.aged(now).stale}
    )


@lru_cache(maxsize=512)
def _ageless(activity: Activity, about: tuple[tuple[str, object], ...]) -> results.Activity:
    return results.Activity.model_validate(activity._asdict() | dict(about))


def _team_rows(status: TeamStatus, now: float) -> list[results.Activity]:
    pairs = [(member, change) for member in status.team.members for change in member.changes]
    pairs.sort(key=lambda pair: pair[1].activity.updated_at or 0, reverse=True)
    rows = []
    for member, change in pairs:
        about: Json = {"member": member.name, "id": change.id, "branch": change.branch}
        files = change.files or change.activity.modified_files
        about |= {"agent_status": member.status(change, now), "modified_files": files}
        rows.append(_row(about, change.activity, now))
    return rows


class ReadTools:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def _begin(self, context: Context, repository: str) -> tuple[Checkout, Checkout, list[str]]:
        """The caller's own checkout, the one asked about, and a list for the warnings."""
        own = self._caller.place(meta_of(context))
        return own, checkout.here(repository) if repository else own, []

    def get_activity(
        self, context: Context, repository: Repository = ""
    ) -> Annotated[CallToolResult, results.Activities]:
        """What each worktree and team member is working on: skill, broadcast and edited files,
        the latest first. Call it before you start a task, to avoid doing another's work."""
        own, place, warnings = self._begin(context, repository)
        found, now = list_worktrees(place, own, warn=warnings.append), time.time()
        found.sort(key=lambda each: (not each.own, -(each.activity.updated_at or 0)))
        status = cached_team(place, warnings.append)
        result = results.Activities(
            worktrees=[_row(_about(each.place, own), each.activity, now) for each in found],
            team=_team_rows(status, now),
            team_synced=ago(status.team.synced_at, now),
        )
        return packed(result, warnings)

    def get_team_status(
        self, context: Context, repository: Repository = ""
    ) -> Annotated[CallToolResult, results.Team]:
        """What colleagues on other machines are working on, as of the last sync."""
        _, place, warnings = self._begin(context, repository)
        status, now = cached_team(place, warnings.append), time.time()
        result = results.Team(
            joined=status.joined is not None,
            name=status.joined.name if status.joined else "",
            synced=ago(status.team.synced_at, now),
            error=status.team.error,
            team=_team_rows(status, now),
        )
        return packed(result, warnings)

    def list_worktrees(
        self, context: Context, repository: Repository = ""
    ) -> Annotated[CallToolResult, results.Places]:
        """The repository's git worktrees, with their paths, branches and agents."""
        own, place, warnings = self._begin(context, repository)
        rows = [
            results.Place(
                **_about(each.place, own),
                path=each.place.worktree,
                agent_status=each.state,
                agents=[agent.name for agent in each.agents],
            )
            for each in list_worktrees(place, own, find_agents([], warnings.append))
        ]
        return packed(results.Places(worktrees=rows), warnings)

    def get_ralph_status(
        self, context: Context, repository: Repository = ""
    ) -> Annotated[CallToolResult, results.Loops]:
        """The autonomous "Ralph" loops in the worktrees: iteration, task and status."""
        own, place, warnings = self._begin(context, repository)
        rows = [
            results.LoopPlace(**_about(each.place, own), **each.loop._asdict())
            for each in list_worktrees(place, own, warn=warnings.append)
            if each.loop
        ]
        return packed(results.Loops(loops=rows), warnings)

    def list_agents(
        self,
        context: Context,
        repository: Repository = "",
        everywhere: Annotated[bool, Field(description="Those of all repositories.")] = False,
    ) -> Annotated[CallToolResult, results.Agents]:
        """The coding agents and workers on this machine, with their states. `needs_you` means
        that one waits for the user. Costs are estimates at API prices."""
        _, place, warnings = self._begin(context, repository)
        fleet = ls.list_agents().fleet
        agents, warnings = fleet.agents, [*warnings, *fleet.warnings]
        caller = calling_agent(agents, meta_of(context))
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
                age=age_text(agent, time.time()),
                needs_you=agent.needs_you,
                project=agent.project if everywhere else "",
                worktree=agent.checkout.label if agent.checkout else "",
                branch=agent.branch,
                worker=agent.worker is not None,
                git="; ".join(git_lines(agent, time.time())),
                usage=results.Usage(**agent.usage._asdict()) if agent.usage else None,
                alert="; ".join(alerts(agent)),
            )
            for agent in agents
            if everywhere or (agent.checkout and agent.checkout.repository == place.repository)
        ]
        return packed(results.Agents(agents=rows), warnings)

    def get_overlaps(
        self, context: Context, repository: Repository = ""
    ) -> Annotated[CallToolResult, results.Overlaps]:
        """The files that two worktrees have both changed, committed or not, and whether a merge
        would conflict. Yours come first. Team members' files are compared by path."""
        own, place, warnings = self._begin(context, repository)
        rows = [
            results.Overlap(
                path=path,
                between=[side.label for side in sides],
                merge=_MERGES[conflict],
                own=any(side.path == own.worktree for side in sides),
            )
            for path, sides, conflict in find_overlaps(place, warnings.append)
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
        own, _, warnings = self._begin(context, "")
        row = _row(_about(own, own), broadcast(own, message, warnings.append), time.time())
        return packed(results.Activities(worktrees=[row]), warnings)
