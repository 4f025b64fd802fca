"""Shows each entry of the fleet, and what it adds up to."""

from collections.abc import Iterator, Sequence

from veery.diagnose.finding import Finding, Status, Subject
from veery.fleet import groups, reported
from veery.model.agent import Agent, Group
from veery.model.loose import Json
from veery.model.states import State
from veery.model.text import count
from veery.model.times import ago
from veery.model.wire import agent_json, group_json
from veery.model.wording import place_text, state_text
from veery.store import reports
from veery.system import paths


def _age(agent: Agent, now: float) -> int:
    return max(int(now - (agent.last_activity_at or agent.since)), 0)


def _line(agent: Agent, now: float) -> str:
    active = ago(agent.last_activity_at or agent.since, now) or "at an unknown time"
    place = f", in {place_text(agent)}" if agent.tmux and agent.tmux.pane else ""
    return f"{agent.name}: {state_text(agent)}, last active {active}{place}"


def _entries(members: Sequence[Agent], now: float) -> list[Json]:
    keys = ("id", "name", "agent", "session_id", "state", "reason")
    pairs = ((agent_json(agent), _age(agent, now)) for agent in members)
    return [{key: fields[key] for key in keys} | {"age_seconds": age} for fields, age in pairs]


def _roll_up(group: Group) -> str:
    needs = f", {group.needs_you} for you" if group.needs_you else ""
    return f"{group.kind.replace('_', ' ')} {group.name} rolls up to {group.state}{needs}"


def agents(subject: Subject) -> Iterator[Finding]:
    fleet = subject.fleet
    listed = [a for a in fleet.agents if a.is_listed and a.program != reported.PROGRAM]
    yield Finding(
        Status.OK,
        count(len(listed), "agent") if listed else "no agent is running",
        details=[*(_line(agent, fleet.now) for agent in listed), *map(_roll_up, fleet.groups)],
        data={"entries": _entries(listed, fleet.now), "groups": [*map(group_json, fleet.groups)]},
    )


def state_files(subject: Subject) -> Iterator[Finding]:
    faults: list[str] = []
    sessions = reports.load_all(faults.append)
    for fault in faults:
        yield Finding(Status.BROKEN, fault, "Correct the file or delete it, and fix its writer.")
    if not sessions and not faults:
        yield Finding(Status.OK, f"no state file in {paths.tilde(reports.folder())}")
    fleet = subject.fleet
    every = [agent for agent in fleet.agents if agent.program == reported.PROGRAM]
    for name in sessions:
        members = [agent for agent in every if agent.tmux and agent.tmux.session == name]
        state = groups.state_of(members) if members else State.STOPPED
        path = reports.path(name)
        yield Finding(
            Status.OK,
            f"{paths.tilde(path)} rolls up to {state}",
            details=[_line(agent, fleet.now) for agent in members],
            data={"path": path, "state": state, "entries": _entries(members, fleet.now)},
        )
