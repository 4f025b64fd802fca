"""What is kept of a worker once it is cleaned: for those that wait for it, and to resume it."""

from enum import StrEnum
from typing import NamedTuple

from veery.model.agent import Agent
from veery.model.errors import ignore
from veery.model.evidence import Life
from veery.model.states import State
from veery.model.worker import Conversation, WorkerInfo
from veery.store.format import Format

FOLDER = "past"


class Fate(StrEnum):
    LANDED = "landed"
    FINISHED = "finished"  # well, and it had no worktree
    DELETED = "deleted"


class Past(NamedTuple):
    id: str
    name: str
    project: str
    at: float
    fate: Fate
    program: str = ""
    command: tuple[str, ...] = ()
    cwd: str = ""
    tags: tuple[str, ...] = ()
    conversations: tuple[Conversation, ...] = ()

    @property
    def has_landed(self) -> bool:
        return self.fate is Fate.LANDED

    def as_agent(self) -> Agent:
        agent = Agent(self.id, self.name, self.program, State.STOPPED, self.at, detail=self.fate)
        return agent._replace(life=Life.DEAD, worker=WorkerInfo(tags=self.tags))


FORMAT = Format(FOLDER + "/{key}.json", Past, durable=True, cached=True)


def load_all() -> list[Past]:
    """Newest first."""
    return sorted(FORMAT.load_all(ignore).values(), key=lambda each: -each.at)


def named(word: str, project: str) -> Past | None:
    """The one with this id, or the latest of this name in the project."""
    found = (p for p in load_all() if p.id == word or (p.name, p.project) == (word, project))
    return next(found, None)
