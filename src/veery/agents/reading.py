"""How veery reads an agent program's state."""

from typing import Protocol

from veery.agents import PROGRAMS, role
from veery.agents.scene import Scene
from veery.config.settings import Settings
from veery.model.agent import Agent
from veery.model.events import Event
from veery.model.evidence import Claim, Exchange, Sighting
from veery.model.loose import Json
from veery.model.process import Process
from veery.system.processes import Processes


class Reader(Protocol):
    variables: tuple[str, ...]  # those that say where the program keeps its files

    def event(self, payload: Json) -> Event:
        """Trim a hook's payload. Raises ValueError, with the cause, if it is not one."""

    def hook_owner(self, parent: int, claimed: int, processes: Processes) -> int:
        """The agent's pid, given the hook's parent and the pid in the program's own variable."""

    def is_program(self, candidate: Process, processes: Processes) -> bool:
        """Whether this process is an agent, and not one of the program's helpers."""

    def sightings(self, scene: Scene) -> list[Sighting]:
        """Every agent of this program that lives, or that has left evidence of its own."""

    def exchange(self, agent: Agent) -> Exchange:
        """The end of the agent's conversation, in full."""

    def history(self, folder: str, settings: Settings) -> Claim | None:
        """The last word of the newest conversation in `folder`; None if there are no logs."""

    def watched(self, settings: Settings) -> list[str]:
        """Folders in which a change can mean that an agent has come, gone or changed state."""


def readers(settings: Settings) -> dict[str, Reader]:
    return {program: role(program, "reader") for program in PROGRAMS}
