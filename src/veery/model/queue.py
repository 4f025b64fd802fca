"""What veery is still to do for an agent."""

from enum import StrEnum
from typing import NamedTuple

from veery.model.loose import Json
from veery.model.times import iso


class Step(StrEnum):
    START = "start"
    RETRY = "retry"  # of a turn that has met a limit or an overloaded server
    PROMPT = "prompt"
    LAND = "land"
    INTERRUPT = "interrupt"  # of a worker that has spent its budget


class QueueState(NamedTuple):
    """The field `queue` of an agent."""

    next: Step = Step.PROMPT
    why: str = ""  # it has not been done yet
    paused: bool = False  # it will not go on without the user
    due: bool = False
    until: float | None = None  # the time that it waits for
    prompts: int = 0

    def json(self) -> Json:
        return {**self._asdict(), "until": iso(self.until)}
