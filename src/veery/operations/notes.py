"""Changes what veery notes about an agent: its name, and whether it is seen or muted."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from veery.config.settings import Settings
from veery.fleet import attention
from veery.fleet.scan import scan_fleet
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.model.turn import TurnState
from veery.operations.targets import find_agent
from veery.remote import ssh
from veery.store import identities, muted, turns
from veery.store import workers as store
from veery.workers import sessions


class Muting(NamedTuple):
    name: str | None  # None for every agent
    muted: bool  # after unmuting one agent, still true while every agent is muted


def rename(agent: Agent, name: str) -> Agent:
    """Give an agent another name in veery. Its id, branch and worktree stay as they are."""
    store.check_name(name)
    if agent.worker is None:
        others = (a for a in scan_fleet().agents if a.is_listed and a.id != agent.id)
        if any((a.name, a.project_path) == (name, agent.project_path) for a in others):
            cause = f"an agent named {name} already exists in this project"
            raise VeeryError(cause, "Choose another name.", code="name_taken")
        identities.add(identities.Identities(names={agent.id: name}))
        return agent._replace(name=name)
    with store.locked():
        before = store.read(agent.id)
        store.claim_name(worker := before._replace(name=name))
    with suppress(VeeryError):  # the window's name is only a label
        sessions.relabel(worker, before.name)
    return agent._replace(name=name)


def mark_seen(agents: Sequence[Agent]) -> None:
    """Finished, failed and lost turns then no longer need the user."""
    attention.mark_seen(agent for agent in agents if not agent.host)
    for agent in agents:
        if agent.host:
            ssh.run(agent, "seen")
        elif agent.undelivered:
            turns.update(agent.id, lambda t: t._replace(is_dismissed=t.state is TurnState.LOST))


def mute(target: str | None, *, off: bool = False) -> Muting:
    """Silence one agent's notifications, or those of all. It is this machine that notifies."""
    key, name = target or muted.EVERYONE, target
    if target is not None and not ssh.split(target, Settings.load()):
        agent = find_agent(target)
        key, name = agent.id, agent.name
    silenced = muted.change(key, muted=not off).agents
    return Muting(name, key in silenced or muted.EVERYONE in silenced)
