"""Finds the agents that operations act on, and keeps their entries fresh."""

from collections.abc import Iterable, Sequence

from veery.config.settings import Settings
from veery.fleet import index
from veery.fleet.rescan import rescan
from veery.fleet.scan import scan_fleet
from veery.fleet.targets import Ambiguous, resolve, resolve_or_folder
from veery.model.agent import Agent, Fleet
from veery.model.errors import NoSuchTarget, Warn, ignore
from veery.model.evidence import Life
from veery.model.states import State


def scan_for(targets: Sequence[str], warn: Warn = ignore, *, to_show: bool = False) -> Fleet:
    """A fleet with at least the agents that these targets can mean.

    `to_show` adds their neighbours, and has tmux confirm their places. An operation that acts on
    a pane calls `refresh_agent` for that.
    """
    settings = Settings.load()
    known = index.find(targets, settings, neighbours=to_show) if targets else None
    fleet = rescan(known, settings, ask_tmux=to_show) if known else None
    if fleet is None or {a.name for a in fleet.agents} != {a.name for a in known or ()}:
        fleet = scan_fleet(settings)
    for warning in fleet.warnings:
        warn(warning)
    return fleet


def find_agent(target: str, warn: Warn = ignore) -> Agent:
    return resolve(scan_for([target], warn), target)


def find_agents(targets: Sequence[str], warn: Warn = ignore) -> list[Agent]:
    """The agents with these targets, or all of them for no target."""
    fleet = scan_for(targets, warn)
    return [resolve(fleet, target) for target in targets] or list(fleet.agents)


def find_agent_or_folder(target: str, warn: Warn = ignore) -> Agent | str:
    return resolve_or_folder(scan_for([target], warn), target)


def find_workers(names: Sequence[str], warn: Warn = ignore) -> list[Agent]:
    """The workers with these whole names or ids, or all of them for no name."""
    return workers_named(scan_for([], warn), names)


def find_tagged(tags: Sequence[str], warn: Warn = ignore, *, required: bool = True) -> list[Agent]:
    """The workers that have all of these tags."""
    found = [worker for worker in find_workers([], warn) if {*tags} <= {*worker.tags}]
    if required and not found:
        raise NoSuchTarget(f"no worker has the tag {' and '.join(tags)}", "`veery ls` lists them.")
    return found


def find_exactly(target: str, warn: Warn = ignore) -> Agent:
    """A worker with this whole name or id goes before an agent that merely has its name."""
    fleet = scan_for([], warn)
    try:
        return workers_named(fleet, [target])[0]
    except NoSuchTarget:
        return resolve(fleet, target, exact=True)


def workers_named(fleet: Fleet, names: Iterable[str]) -> list[Agent]:
    workers = sorted((agent for agent in fleet.agents if agent.worker), key=lambda a: a.name)
    found = {}
    for name in names:
        try:
            worker = resolve(fleet._replace(agents=tuple(workers)), name, exact=True)
        except Ambiguous:
            raise
        except NoSuchTarget:
            fix = "`veery ls` lists them. This command takes no abbreviations."
            if any(name in (agent.name, agent.id) for agent in fleet.agents):
                fix = "That is an agent which veery did not start. `veery delete` ends any agent."
            raise NoSuchTarget(f"there is no worker {name!r}", fix) from None
        found[worker.id] = worker
    return list(found.values()) or workers


def refresh_agents(agents: Sequence[Agent], *, ask_tmux: bool = True) -> list[Agent]:
    """The agents as they are now. One that is no longer listed has stopped."""
    settings = Settings.load()
    fleet = rescan(agents, settings, ask_tmux=ask_tmux) or scan_fleet(settings)
    listed = {agent.id: agent for agent in fleet.agents}
    return [listed.get(agent.id) or _gone(agent) for agent in agents]


def refresh_agent(agent: Agent, *, ask_tmux: bool = True) -> Agent:
    return refresh_agents([agent], ask_tmux=ask_tmux)[0]


def _gone(agent: Agent) -> Agent:
    return agent._replace(
        state=State.STOPPED, life=Life.DEAD, reason=None, detail="", dialog_id=None, tmux=None
    )
