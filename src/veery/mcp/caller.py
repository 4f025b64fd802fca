"""Who calls the server, and from which worktree."""

import os
from collections.abc import Mapping

from mcp.server.mcpserver import Context

from veery.fleet.caller import calling_agent
from veery.fleet.scan import scan_fleet
from veery.model.agent import Agent
from veery.model.checkout import Checkout
from veery.sharing import worktrees
from veery.system.processes import Processes


def meta_of(context: Context) -> Mapping[str, object]:
    return context.request_context.meta or {}


class Caller:
    """Finding the agent takes a look at the whole fleet, so the answer is kept where it holds."""

    def __init__(self) -> None:
        self._ancestor: Agent | None = None
        self._nobody_for: set[str] | None = None

    def place(self, context: Context) -> Checkout:
        """Where the agent is now, which need not be where it started the server."""
        folder = self._folder(meta_of(context))
        return worktrees.here(folder if os.path.isdir(folder) else None)

    def _folder(self, meta: Mapping[str, object]) -> str:
        words = {value for value in meta.values() if isinstance(value, str)}
        if self._ancestor is None and words != self._nobody_for:
            agent = calling_agent(scan_fleet().agents, meta)
            if agent and agent.session_id in words:
                return agent.cwd
            self._ancestor, self._nobody_for = agent, words
        process = self._ancestor and self._ancestor.process
        return Processes().system.cwd(process.pid) if process else ""
