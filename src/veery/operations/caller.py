"""Finds the agent that calls the MCP server, and the workers that it may drive."""

import os
from collections.abc import Mapping, Sequence

from veery.agents.protocols.driver import starters
from veery.config.settings import Settings
from veery.fleet.scan import scan_fleet
from veery.model.agent import Agent
from veery.model.checkout import Checkout
from veery.model.errors import Refused
from veery.model.evidence import Life
from veery.operations.targets import workers_named
from veery.system import checkout
from veery.system.processes import Processes


def calling_agent(agents: Sequence[Agent], meta: Mapping[str, object]) -> Agent | None:
    """The agent whose conversation the request's `_meta` names, or else the nearest ancestor.

    None where neither tells. The server then goes by its own folder, and marks no agent.
    """
    alive = [agent for agent in agents if agent.life is not Life.DEAD and not agent.host]
    named = {value for value in meta.values() if value and isinstance(value, str)}
    if found := next((agent for agent in alive if agent.session_id in named), None):
        return found
    by_pid = {agent.process.pid: agent for agent in alive if agent.process}
    processes, known = Processes(), starters(Settings()).values()
    for process in processes.lineage(os.getppid()):
        if any(starter.is_shared(process, processes) for starter in known):
            return None  # it starts the servers of all its agents, so ancestry would mislead
        if agent := by_pid.get(process.pid):
            return agent
    return None


class Caller:
    """Finding the agent takes a scan of the whole fleet, so the answer is kept where it holds."""

    def __init__(self) -> None:
        self._ancestor: Agent | None = None
        self._nobody_for: set[str] | None = None

    def place(self, meta: Mapping[str, object]) -> Checkout:
        """The checkout that the agent is in now, which need not be where it started the server."""
        folder = self._folder(meta)
        return checkout.here(folder if os.path.isdir(folder) else None)

    def _folder(self, meta: Mapping[str, object]) -> str:
        words = {value for value in meta.values() if isinstance(value, str)}
        if self._ancestor is None and words != self._nobody_for:
            agent = calling_agent(scan_fleet().agents, meta)
            if agent and agent.session_id in words:
                return agent.cwd
            self._ancestor, self._nobody_for = agent, words
        process = self._ancestor and self._ancestor.process
        return Processes().system.cwd(process.pid) if process else ""

    def find_worker(self, name: str, meta: Mapping[str, object]) -> Agent:
        """Another project's worker takes its id or `project/name`, so none is hit by mistake."""
        fleet, project = scan_fleet(), self.place(meta).project_path
        meant = tuple(a for a in fleet.agents if a.name != name or a.project_path == project)
        (worker,) = workers_named(fleet._replace(agents=meant), [name])
        if worker is calling_agent(fleet.agents, meta):
            raise Refused(f"{name} is the agent that is calling")
        return worker
