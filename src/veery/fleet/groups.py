"""Rolls agents up into tmux sessions, windows and projects. Pure."""

from collections import Counter
from collections.abc import Iterable, Sequence

from veery.model.agent import Agent, Group
from veery.model.states import Attention, Reason, State
from veery.system.tmux import Pane

_ORDER = (State.RUNNING, State.WAITING, State.IDLE, State.ERROR)


def state_of(members: Sequence[Agent]) -> State:
    states = {State.UNKNOWN if a.reason is Reason.STALE else a.state for a in members}
    otherwise = State.STOPPED if states == {State.STOPPED} else State.UNKNOWN
    return next((state for state in _ORDER if state in states), otherwise)


def roll_up(kind: str, id: str, name: str, members: Sequence[Agent]) -> Group:
    fresh = (agent for agent in members if agent.reason is not Reason.STALE)
    updated_at = max((agent.last_activity_at or agent.since for agent in fresh), default=None)
    attention = [agent.attention for agent in members]
    return Group(kind, id, name, state_of(members), updated_at, *map(attention.count, Attention))


def session_key(socket: str, session_id: str, name: str) -> str:
    return f"{socket}:{session_id}" if session_id else name


def tmux_sessions(
    agents: Sequence[Agent], panes: Sequence[Pane], emptied: Iterable[str] = ()
) -> list[Group]:
    """Every session, with agents or not. `emptied` names those whose state file has no entry."""
    names: dict[str, str] = {}
    showing: dict[tuple[str, str], list[str]] = {}
    for pane in panes:
        key = session_key(pane.socket, pane.session_id, pane.session_name)
        names[key] = pane.session_name
        showing.setdefault((pane.socket, pane.id), []).append(key)
    members: dict[str, list[Agent]] = {}
    for agent in agents:
        if place := agent.tmux:
            own = session_key(place.socket, place.session_id, place.session)
            if agent.state is not State.STOPPED or not place.session_id:
                names.setdefault(own, place.session)
            for key in dict.fromkeys(showing.get((place.socket, place.pane), [own])):
                members.setdefault(key, []).append(agent)
    emptied = set(emptied)
    names |= {name: name for name in emptied - set(names.values())}
    groups = []
    for key, name in sorted(names.items(), key=lambda item: item[::-1]):
        group = roll_up("tmux_session", key, name, members.get(key, []))
        empty = name in emptied and key not in members
        groups.append(group._replace(state=State.STOPPED) if empty else group)
    return groups


def regroup(
    before: Sequence[Group], agents: Sequence[Agent], panes: Sequence[Pane]
) -> tuple[Group, ...]:
    """Roll up all groups again. Those of emptied state files are taken over from `before`."""
    emptied = (g.name for g in before if g.state is State.STOPPED and g.updated_at is None)
    return (*tmux_sessions(agents, panes, emptied), *projects(agents))


def recount(
    before: Sequence[Group], old: Sequence[Agent], new: Sequence[Agent]
) -> tuple[Group, ...]:
    """The groups after a change to nothing but the agents' attention."""
    counts = {group.id: Counter[Attention | None]() for group in before}
    for agents, step in ((old, -1), (new, 1)):
        for agent in filter(lambda agent: agent.attention, agents):
            place = agent.tmux
            session = session_key(place.socket, place.session_id, place.session) if place else ""
            for key in {session, agent.project_path} & counts.keys():
                counts[key][agent.attention] += step
    return tuple(
        g._replace(**{kind.value: getattr(g, kind) + counts[g.id][kind] for kind in Attention})
        for g in before
    )


def projects(agents: Sequence[Agent]) -> list[Group]:
    members: dict[tuple[str, str], list[Agent]] = {}
    for agent in agents:
        if agent.checkout:
            members.setdefault((agent.project, agent.checkout.project_path), []).append(agent)
    return [roll_up("project", path, name, some) for (name, path), some in sorted(members.items())]
