"""Which agent a request to the MCP server comes from."""

import os
from collections.abc import Mapping, Sequence

from veery.agents.protocols.driver import starters
from veery.config.settings import Settings
from veery.model.agent import Agent
from veery.model.evidence import Life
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
