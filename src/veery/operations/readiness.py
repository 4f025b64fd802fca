"""When a new worker can take a prompt, and the delivery of its first."""

import re
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum, auto

from veery.agents.protocols.driver import Receipt, driver_for
from veery.config.keys.workers import READY_TIMEOUT
from veery.config.settings import Settings
from veery.model.agent import Agent
from veery.model.errors import Refused, TimedOut, VeeryError
from veery.model.states import Reason, State
from veery.model.text import one_line
from veery.model.worker import PromptStatus
from veery.operations.first_prompt import claim_first_prompt, first_turn, type_first_prompt
from veery.operations.send import Sent, unconfirmed
from veery.operations.targets import find_agent, refresh_agent
from veery.store import turns
from veery.store import workers as store
from veery.store.logs import log
from veery.store.workers import Worker
from veery.system import installation
from veery.system.polling import poll
from veery.system.terminal import Terminal
from veery.workers.keyboard import Keyboard
from veery.workers.output import LogReader

_SIGNS = re.compile(
    r"^(?:>[ \xa0]|❯|\$ |>>> )|(?i:bypass[ .]permissions)|Claude Code v\d+(?:\.\d+)*"
)
_LINES_SHOWN = 15
_STILL_KEPT = " The prompt is kept, and goes in once it is ready."


class Stage(Enum):
    STARTING = auto()
    AT_DIALOG = auto()
    READY = auto()
    ENDED = auto()


def shows_ready(lines: Iterable[str], pattern: str = "") -> bool:
    """Whether a line says that it is ready. A `pattern` takes the place of the usual signs."""
    signs = re.compile(pattern) if pattern else _SIGNS
    return any(map(signs.search, lines))


class ReadinessProbe:
    """Tells whether a worker is ready. It reads the log and not the pane, where lines wrap."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._log = LogReader(store.run_folder(worker.id), worker.output_from)
        self._terminal = Terminal()
        self._last: list[str] = []
        self._sign_seen = False
        self._agent: Agent | None = None

    def check(self) -> tuple[Agent, Stage]:
        self._read()  # first, so that the scan knows of any agent that wrote this
        store.read(self._worker.id)  # which raises if it has been cleaned
        before = self._agent
        agent = self._agent = refresh_agent(before) if before else find_agent(self._worker.id)
        if agent.has_ended:
            self._read()
            return agent, Stage.ENDED
        return agent, self._stage(agent)

    def _read(self) -> None:
        self._terminal.feed(self._log.read())
        finished = self._terminal.take()
        lines = [*finished, *self._terminal.rows]
        self._sign_seen = self._sign_seen or shows_ready(lines, self._worker.ready_pattern)
        self._last = [*self._last, *filter(str.strip, finished)][-_LINES_SHOWN:]

    def _stage(self, agent: Agent) -> Stage:
        if agent.is_queued:
            return Stage.STARTING
        if agent.state is State.WAITING:
            begun = agent.reason in (Reason.PERMISSION, Reason.QUESTION, Reason.PLAN)
            return Stage.READY if begun and not agent.owes_first_prompt else Stage.AT_DIALOG
        driver = driver_for(agent.program)
        if driver is None or self._worker.ready_pattern:
            described = agent.state is State.IDLE and not self._worker.ready_pattern
            ready = self._sign_seen or described
        elif agent.headless:
            ready = bool(agent.session_id)
        else:
            ready = False
            with suppress(VeeryError):
                has_box = Keyboard(agent).view().draft is not None
                ready = has_box and (agent.state is State.IDLE or bool(agent.session_id))
        return Stage.READY if ready else Stage.STARTING

    def was_ready(self, agent: Agent) -> bool:
        """Whether a worker that has ended well had been ready before that."""
        finished = agent.worker is not None and agent.worker.exit_code == 0
        return finished and not self._worker.interactive and (self._sign_seen or agent.headless)

    def last_lines(self) -> str:
        rest = filter(str.strip, self._terminal.take(everything=True))
        lines = [f"  {line.rstrip()[:300]}" for line in [*self._last, *rest][-_LINES_SHOWN:]]
        return "\n".join(["Its last lines:", *lines]) if lines else "It has printed nothing."


def wait_until_ready(worker_id: str, timeout_s: float | None = None) -> None:
    """Wait until the worker is ready and has taken its first prompt, if it has one.

    Raises Refused at a start-up dialog, TimedOut, or VeeryError if it dies. The worker stays.
    """
    timeout_s = Settings.load().get(READY_TIMEOUT) if timeout_s is None else timeout_s
    probe = ReadinessProbe(store.read(worker_id))
    for waited in poll(None, first_s=0.04):
        agent, stage = probe.check()
        prompt = agent.worker.prompt if agent.worker else None
        kept = _STILL_KEPT if prompt is PromptStatus.KEPT else ""
        if stage is Stage.ENDED:
            if prompt in (PromptStatus.KEPT, PromptStatus.FAILED) or not probe.was_ready(agent):
                cause = f"{agent.name} ended before it was ready ({agent.detail})"
                raise VeeryError(cause, probe.last_lines())
            return
        if prompt is PromptStatus.FAILED:
            turn = first_turn(worker_id)
            cause = (turn and turn.note) or "the process that was to type it has died"
            raise VeeryError(f"{agent.name} runs, but its prompt was not typed: {cause}")
        if prompt is PromptStatus.UNCONFIRMED:
            turn = first_turn(worker_id)
            raise unconfirmed(agent, Sent(Receipt.UNCONFIRMED, turn.id if turn else ""))
        typed = prompt is not None and prompt.value in list(Receipt)
        if (typed and agent.tmux) or (stage is Stage.READY and (typed or prompt is None)):
            return
        if stage is Stage.AT_DIALOG and prompt is not PromptStatus.SENDING:
            raise Refused(
                f"{agent.name} is at a start-up dialog ({agent.detail})",
                f"Answer it in the pane (`veery attach {agent.name}`), or with "
                f"`veery answer {agent.name} allow`.{kept}",
                code="dialog_open",
            )
        if waited >= timeout_s and prompt is not PromptStatus.SENDING:
            cause = f"{agent.name} is not ready after {timeout_s:g} s, and goes on running.{kept}"
            raise TimedOut(cause, probe.last_lines())


def deliver(worker_id: str) -> None:
    """Wait for as long as it takes, and type the first prompt."""
    if (worker := store.read(worker_id)).prompt is not PromptStatus.KEPT:
        return  # this process has been restarted after it began to type
    probe, turn = ReadinessProbe(worker), claim_first_prompt(worker)
    for _ in poll(None, first_s=0.05, max_s=1):
        installation.restart_if_upgraded()
        try:
            agent, stage = probe.check()
            if stage is Stage.ENDED:
                return
            if stage is Stage.READY:
                type_first_prompt(agent, turn)
                return
        except TimedOut as error:
            log("workers", f"{worker_id}: {error.cause}")
        except VeeryError as error:
            turns.change(worker_id, turn.id, note=one_line(str(error), 400))
            raise
