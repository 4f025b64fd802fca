"""Reads the state of Claude Code."""

import os

from veery.agents.claude import events, folders, process
from veery.agents.claude.scanner import Scanner
from veery.agents.protocols.reader import Reader
from veery.agents.protocols.scan_context import ScanContext
from veery.config.settings import Settings
from veery.model.agent import Agent
from veery.model.events import Event
from veery.model.evidence import Claim, Exchange, Observation
from veery.model.loose import Json
from veery.model.process import Process
from veery.system.processes import Processes


class ClaudeReader:
    variables: tuple[str, ...] = ("CLAUDE_CONFIG_DIR",)

    def event(self, payload: Json) -> Event:
        return events.trim(payload)

    def hook_owner(self, parent: int, claimed: int, processes: Processes) -> int:
        """A version that sets no pid variable passes on that of the agent which started it."""
        found = processes.get(parent)
        return parent if not claimed or (found and self.is_program(found, processes)) else claimed

    def is_program(self, candidate: Process, processes: Processes) -> bool:
        return process.is_agent(candidate, processes)

    def observations(self, context: ScanContext) -> list[Observation]:
        return Scanner(context).take()

    def exchange(self, agent: Agent) -> Exchange:
        from veery.agents.claude.history import exchange

        return exchange(agent)

    def history(self, folder: str, settings: Settings) -> Claim | None:
        from veery.agents.claude.history import last_word

        return last_word(folder, settings)

    def watched(self, settings: Settings) -> list[str]:
        return [
            os.path.join(config_dir, name)
            for config_dir in folders.read_dirs(settings)
            for name in ("sessions", "jobs")
        ]


READER: Reader = ClaudeReader()
