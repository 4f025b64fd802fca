"""All that the dashboard shows in its list, and the rows that come of it. Pure."""

import os
from typing import NamedTuple

from veery.dashboard.colleagues import Colleague
from veery.fleet.groups import roll_up
from veery.model.agent import Agent, Group
from veery.model.states import State
from veery.model.usage import DailyBudget, Quota
from veery.model.wording import state_text
from veery.overview.project_status import ProjectStatus

BY_PROJECT, BY_SESSION = "project", "tmux session"


class Board(NamedTuple):
    agents: tuple[Agent, ...] = ()  # those that need you first
    projects: tuple[ProjectStatus, ...] = ()
    notices: tuple[str, ...] = ()
    hooks_missing: bool = False
    in_popup: bool = False
    colleagues: tuple[Colleague, ...] = ()
    quotas: tuple[Quota, ...] = ()
    budget: DailyBudget | None = None


class Row(NamedTuple):
    """An agent, a colleague, or the heading of a group, which for a project may have no agents."""

    key: str
    agent: Agent | None = None
    group: Group | None = None
    members: tuple[Agent, ...] = ()
    project: ProjectStatus | None = None
    colleague: Colleague | None = None

    @property
    def folder(self) -> str | None:
        """The project that it belongs to, if that is on this machine."""
        agent = self.agent or next(iter(self.members), None)
        if agent:
            return agent.project_path if agent.checkout and not agent.host else None
        if self.colleague:
            return self.colleague.place.project_path
        return self.project.path if self.project else None


def _group_of(agent: Agent, grouping: str) -> tuple[str, str]:
    if grouping == BY_SESSION:
        place = agent.tmux
        id, name = (f"{place.socket}:{place.session}", place.session) if place else ("", "no tmux")
    else:
        id, name = (agent.checkout.project_path, agent.project) if agent.checkout else ("", "other")
    return (f"{agent.host}:{id}", f"{agent.host}:{name}") if agent.host else (id, name)


def _matches(agent: Agent, words: list[str]) -> bool:
    parts = (agent.target, agent.task, agent.last_prompt, agent.detail, state_text(agent))
    more = (agent.program, agent.project, agent.branch, agent.tmux.session if agent.tmux else "")
    text = " ".join(filter(None, (*parts, *more, agent.attention, *agent.tags))).lower()
    return all(word in text for word in words)


def rows(board: Board, grouping: str, query: str, selected: Agent | None) -> list[Row]:
    """The `selected` agent stays even when it has gone, so that the selection cannot slip."""
    words = query.lower().split()
    agents = list(board.agents)
    if selected and all(agent.id != selected.id for agent in agents):
        gone = selected._replace(state=State.STOPPED, reason=None, attention=None, detail="gone")
        agents.append(gone._replace(subagents=(), background=()))
    groups: dict[tuple[str, str], list[Agent]] = {}
    for agent in agents:
        shown = agent.is_listed and (not words or _matches(agent, words))
        if shown or (selected and agent.id == selected.id):
            groups.setdefault(_group_of(agent, grouping), []).append(agent)
    urgent = [key for key, members in groups.items() if members[0].needs_you]
    others = sorted(groups.keys() - set(urgent), key=lambda key: (key[1].lower(), key[0]))
    found, teams = [], _teams(board, words)
    for id, name in (*urgent, *others):
        members = tuple(groups[id, name])
        found += [Row(f"group {id}", group=roll_up(grouping, id, name, members), members=members)]
        found += [Row(agent.id, agent) for agent in members]
        found += teams.pop(id, [])
    known = {project.path: project for project in board.projects}
    for path, team in teams.items():
        found += [Row(f"group {path}", project=known.get(path, ProjectStatus(path))), *team]
    return found + _without_agents(board, {row.folder for row in found}, words)


def _teams(board: Board, words: list[str]) -> dict[str, list[Row]]:
    """The colleagues' rows, by the path of their project."""
    teams: dict[str, list[Row]] = {}
    for each in board.colleagues:
        if each.matches(words):
            path = each.place.project_path
            teams.setdefault(path, []).append(Row(f"team {path} {each.name}", colleague=each))
    return teams


def _without_agents(board: Board, shown: set[str | None], words: list[str]) -> list[Row]:
    return [
        Row(f"group {project.path}", project=project)
        for project in board.projects
        if project.path not in shown
        and not project.agents
        and all(word in os.path.basename(project.path).lower() for word in words)
    ]
