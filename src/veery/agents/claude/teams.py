"""`CONFIG/teams/NAME/config.json`: the teammates of a lead, in its process or in panes."""

import os
from contextlib import suppress
from typing import NamedTuple

from veery.agents.claude.helpers import small_json
from veery.model import loose
from veery.model.evidence import Task
from veery.model.loose import Json
from veery.model.text import TASK_LENGTH, one_line
from veery.system import files


class Team(NamedTuple):
    inside: tuple[Task, ...] = ()
    rests_in_panes: bool = False  # it has members in panes, and none of them works

    def with_subagents(self, subagents: tuple[Task, ...]) -> tuple[Task, ...]:
        """A teammate at work is also a subagent, with its name for a type."""
        doing = {task.type: task.description for task in subagents}
        names = {mate.description for mate in self.inside}
        mates = (
            mate._replace(description=f"{mate.description}: {doing[mate.description]}")
            if doing.get(mate.description)
            else mate
            for mate in self.inside
        )
        return (*(task for task in subagents if task.type not in names), *mates)


def by_lead(config_dir: str) -> dict[str, Team]:
    """By the lead's session id."""
    teams = {}
    with suppress(OSError):
        for name in files.names_in(os.path.join(config_dir, "teams")):
            team = small_json(os.path.join(config_dir, "teams", name, "config.json"))
            lead = team.get("leadAgentId")
            members = [m for m in loose.tables(team, "members") if m.get("agentId") != lead]
            inside = [
                m for m in members if "in-process" in (m.get("backendType"), m.get("tmuxPaneId"))
            ]
            working = [m.get("isActive") is not False for m in members if m not in inside]
            rests = bool(working) and not any(working)
            teams[loose.text(team, "leadSessionId")] = Team(tuple(map(_task, inside)), rests)
    teams.pop("", None)
    return teams


def _task(member: Json) -> Task:
    joined = loose.number(member, "joinedAt")
    name = one_line(loose.text(member, "name"), TASK_LENGTH)
    return Task(one_line(loose.text(member, "agentId")), "teammate", name, joined and joined / 1000)
