"""Lists the agents. `ls --json` imports this, so it stays light."""

import os
from collections.abc import Collection
from typing import NamedTuple

from veery.config.settings import Settings
from veery.fleet.scan import scan_fleet
from veery.model.agent import Agent, Fleet
from veery.model.errors import UsageError
from veery.model.loose import Json
from veery.model.states import State
from veery.model.wire import fleet_json
from veery.operations.queue.keep_going import keep_going
from veery.overview.fleet import current_fleet
from veery.overview.queue import with_queues
from veery.system import checkout, paths
from veery.worktrees.fleet import with_git


class Listing(NamedTuple):
    fleet: Fleet  # with just the agents that match
    unfiltered: int  # how many there are without the filters
    hosts: list[Json] | None  # how each answered, if they were asked
    lost: tuple[Agent, ...] = ()  # that `veery resume --all` would bring back

    def json(self) -> Json:
        return fleet_json(self.fleet) | ({} if self.hosts is None else {"hosts": self.hosts})


def list_agents(
    *,
    stopped: bool = False,
    states: Collection[State] = (),
    tags: Collection[str] = (),
    project: str = "",
    hosts: bool = False,
) -> Listing:
    """The agents, those that need you first. `stopped` adds those that stopped lately."""
    fleet, answers = _with_hosts() if hosts else (keep_going(current_fleet()), None)
    listed = [a for a in fleet.agents if stopped or State.STOPPED in states or a.is_listed]
    agents = [a for a in listed if (not states or a.state in states) and {*tags} <= {*a.tags}]
    agents = _of_project(agents, project) if project else agents
    lost = tuple(agent for agent in fleet.agents if agent.is_lost)
    return Listing(fleet._replace(agents=tuple(agents)), len(listed), answers, lost)


def summary() -> dict[str, int]:
    from veery.model.wording import tally

    return tally(with_queues(with_git(scan_fleet())).agents)


def _with_hosts() -> tuple[Fleet, list[Json]]:
    from veery.remote import hosts

    settings = Settings.load()
    asked = hosts.ask_once(settings)
    fleet = hosts.merged(current_fleet(settings), asked)
    notes = [hosts.trouble(host, fleet.now) for host in asked] or ["the config names no `hosts`"]
    return fleet.with_warnings(*filter(None, notes)), [hosts.host_json(host) for host in asked]


def _of_project(agents: list[Agent], word: str) -> list[Agent]:
    folder = paths.absolute(word)
    if os.path.isdir(folder):
        wanted = checkout.locate(folder).project_path
        placed = ((agent, agent.checkout) for agent in agents if agent.checkout)
        return [
            a for a, c in placed if c.project_path == wanted or paths.is_within(c.worktree, wanted)
        ]
    if named := [a for a in agents if a.project == word or paths.is_within(a.cwd, folder)]:
        return named
    raise UsageError(f"there is no folder {word}", "Give --project the path of a project.")
