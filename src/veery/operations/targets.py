"""Fresh looks at the agents that commands act on."""

from collections.abc import Iterable

from veery.agents.protocols.driver import Driver, driver_for
from veery.fleet.scan import scan_fleet
from veery.fleet.targets import Ambiguous, resolve
from veery.model.agent import Agent, Fleet
from veery.model.errors import NoSuchTarget
from veery.model.evidence import Life
from veery.model.states import State


def refresh_agent(agent: Agent, fleet: Fleet | None = None) -> Agent:
    """The agent as it is now. One that is no longer listed has stopped."""
    for listed in (fleet or scan_fleet()).agents:
        if listed.id == agent.id:
            return listed
    return agent._replace(
        state=State.STOPPED, life=Life.DEAD, reason=None, detail="", dialog_id=None, tmux=None
    )


def has_ended(agent: Agent) -> bool:
    return agent.life is Life.DEAD or agent.state is State.STOPPED


def driver_of(agent: Agent) -> Driver | None:
    return driver_for(agent.program)


def all_workers(fleet: Fleet) -> list[Agent]:
    return sorted((agent for agent in fleet.agents if agent.worker), key=lambda agent: agent.name)


def workers_named(fleet: Fleet, names: Iterable[str]) -> list[Agent]:
    """By whole names and ids. An agent that merely has the same name is never meant."""
    workers = fleet._replace(agents=tuple(all_workers(fleet)))
    found = {}
    for name in names:
        try:
            worker = resolve(workers, name, exact=True)
        except Ambiguous:
            raise
        except NoSuchTarget:
            fix = "`veery ls` lists them. This command takes no abbreviations."
            if any(name in (agent.name, agent.id) for agent in fleet.agents):
                fix = "That is an agent which veery did not start. `veery delete` ends any agent."
            raise NoSuchTarget(f"there is no worker {name!r}", fix) from None
        found[worker.id] = worker
    return list(found.values())
