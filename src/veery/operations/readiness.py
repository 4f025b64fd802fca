"""When a new worker can take a prompt, and the delivery of its first."""

import re
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from veery.agents.protocols.driver import Receipt
from veery.fleet.scan import scan_fleet
from veery.model.agent import Agent
from veery.model.errors import NoSuchTarget, Refused, TimedOut, VeeryError
from veery.model.states import Reason, State
from veery.operations.send import owes_first_prompt, send
from veery.operations.targets import driver_of, has_ended
from veery.store import workers as store
from veery.store.logs import log
from veery.store.workers import Worker
from veery.system import files
from veery.system.polling import poll
from veery.system.terminal import Terminal
from veery.workers import launch_pipe
from veery.workers.keyboard import Keyboard
from veery.workers.logfile import LogReader

_SIGNS = re.compile(
    r"^(?:>[ \xa0]|❯|\$ |>>> )|(?i:bypass[ .]permissions)|Claude Code v\d+(?:\.\d+)*"
)
_SHOWN = 15


class Stage(Enum):
    STARTING = auto()
    AT_DIALOG = auto()
    READY = auto()
    ENDED = auto()


class Ready(NamedTuple):
    agent: Agent
    receipt: Receipt | None  # of the first prompt, if there is one


def shows_ready(lines: Iterable[str], pattern: str = "") -> bool:
    """A `pattern` takes the place of the usual signs."""
    signs = re.compile(pattern) if pattern else _SIGNS
    return any(map(signs.search, lines))


class ReadinessProbe:
    """Reads the log and not the pane, since there nothing wraps or scrolls away."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._log = LogReader(store.run_folder(worker.id), worker.output_from)
        self._terminal = Terminal()
        self._last: list[str] = []
        self._sign_seen = False

    def look(self) -> tuple[Agent, Stage]:
        self._read()  # first, so that the look at the fleet knows of any agent that wrote this
        agent = next((a for a in scan_fleet().agents if a.id == self._worker.id), None)
        if agent is None:
            raise NoSuchTarget(f"{self._worker.name} has been cleaned")
        if has_ended(agent):
            self._read()
            return agent, Stage.ENDED
        return agent, self._stage(agent)

    def _read(self) -> None:
        self._terminal.feed(self._log.read())
        finished = self._terminal.take()
        lines = [*finished, *self._terminal.rows]
        self._sign_seen = self._sign_seen or shows_ready(lines, self._worker.ready_pattern)
        self._last = [*self._last, *filter(str.strip, finished)][-_SHOWN:]

    def _stage(self, agent: Agent) -> Stage:
        if agent.state is State.WAITING:
            begun = agent.reason in (Reason.PERMISSION, Reason.QUESTION, Reason.PLAN)
            return Stage.READY if begun and not owes_first_prompt(agent) else Stage.AT_DIALOG
        driver = driver_of(agent)
        if driver is None or self._worker.ready_pattern:
            described = agent.state is State.IDLE and not self._worker.ready_pattern
            ready = self._sign_seen or described
        elif agent.headless:
            ready = bool(agent.session_id)
        else:
            ready = False
            with suppress(VeeryError):
                has_box = driver.view(Keyboard(agent).screen()).draft is not None
                ready = has_box and (agent.state is State.IDLE or bool(agent.session_id))
        return Stage.READY if ready else Stage.STARTING

    def was_ready(self, agent: Agent) -> bool:
        """Whether a worker that has ended well had been ready before that."""
        finished = agent.worker is not None and agent.worker["exit_code"] == 0
        return finished and not self._worker.interactive and (self._sign_seen or agent.headless)

    def last_lines(self) -> str:
        rest = filter(str.strip, self._terminal.take(everything=True))
        lines = [f"  {line.rstrip()[:300]}" for line in [*self._last, *rest][-_SHOWN:]]
        return "\n".join(["Its last lines:", *lines]) if lines else "It has printed nothing."


def await_ready(worker_id: str, timeout: float) -> Ready:
    """Until the worker is ready and has taken its first prompt, if it has one.

    Raises Refused at a start-up dialog, TimedOut, or VeeryError if it dies. The worker stays.
    """
    lookout = ReadinessProbe(store.read(worker_id))
    for waited in poll(None, first=0.04):
        agent, stage = lookout.look()
        prompt = agent.worker["prompt"] if agent.worker else None
        kept = " The prompt is kept, and goes in once it is ready." if prompt == "kept" else ""
        if stage is Stage.ENDED:
            if prompt in ("kept", "failed") or not lookout.was_ready(agent):
                cause = f"{agent.name} ended before it was ready ({agent.detail})"
                raise VeeryError(cause, lookout.last_lines())
            return Ready(agent, prompt and Receipt.SENT)
        if prompt == "failed":
            raise VeeryError(
                f"{agent.name} runs, but its prompt was not typed: {_failure(worker_id)}"
            )
        if prompt in list(Receipt) and (agent.tmux or stage is Stage.READY):
            return Ready(agent, Receipt(prompt))
        if stage is Stage.READY and prompt is None:
            return Ready(agent, None)
        if stage is Stage.AT_DIALOG and prompt != "sending":
            raise Refused(
                f"{agent.name} is at a start-up dialog ({agent.detail})",
                f"Answer it in the pane (`veery attach {agent.name}`), or with "
                f"`veery answer {agent.name} allow`.{kept}",
            )
        if waited >= timeout and prompt != "sending":
            cause = f"{agent.name} is not ready after {timeout:g} s, and goes on running.{kept}"
            raise TimedOut(cause, lookout.last_lines())
    raise AssertionError


def _failure(worker_id: str) -> str:
    try:
        return files.read_bytes(f"{launch_pipe.kept_prompt(worker_id)}.error").decode()
    except OSError:
        return "the process that was to type it has died"


def deliver(worker_id: str) -> None:
    """Wait for as long as it takes, and type the kept prompt. It is marked first: never twice."""
    path = launch_pipe.kept_prompt(worker_id)

    def mark() -> None:
        store.update(worker_id, prompt="sending")
        files.remove(path)

    lookout = ReadinessProbe(store.read(worker_id))
    for _ in poll(None, first=0.05, longest=1):
        try:
            agent, stage = lookout.look()
            if stage is Stage.ENDED:
                return
            if stage is Stage.READY:
                text = files.read_bytes(path).decode()
                receipt = send(agent, text, wait=True, before_typing=mark)
                store.update(worker_id, prompt=receipt.value)
                return
        except TimedOut as error:
            if store.read(worker_id).prompt != "kept":
                raise
            log("workers", f"{worker_id}: {error.cause}")
        except VeeryError as error:
            files.write_atomic(f"{path}.error", str(error).encode(errors="replace"))
            raise
