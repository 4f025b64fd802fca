"""Waits for agents to stop working, and fetches their answers."""

import time
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from veery.agents.protocols.driver import Receipt, driver_for
from veery.agents.protocols.reader import readers
from veery.config.settings import Settings
from veery.fleet.attention import mark_seen
from veery.model.agent import Agent
from veery.model.errors import Refused, VeeryError
from veery.model.evidence import Exchange
from veery.model.states import Reason, State
from veery.model.worker import PromptStatus, WorkerInfo
from veery.operations.send import RECEIPT_TIMEOUT_S, find_receipt, owes_first_prompt
from veery.operations.targets import refresh_agents
from veery.store import sends
from veery.system.polling import poll

_SETTLE_S = 0.3  # sources lag behind each other, so a state this fresh may yet be told differently
_NO_TURN_AFTER_S = 3.0  # at rest for this long after a prompt: that one starts no turn
_UNTYPED = (PromptStatus.FAILED, PromptStatus.UNCONFIRMED)


class Outcome(StrEnum):
    DONE = "done"
    INTERRUPTED = "interrupted"
    REACHED = "reached"  # the state that was asked for
    NEEDS_INPUT = "needs_input"
    FAILED = "failed"
    GONE = "gone"
    PENDING = "pending"  # at the timeout, or when another came first


class WaitResult(NamedTuple):
    agent: Agent
    outcome: Outcome
    note: str = ""

    def error(self) -> VeeryError | None:
        """The outcome as a failure, for a front end to which it is one."""
        kind = {Outcome.NEEDS_INPUT: Refused, Outcome.FAILED: VeeryError, Outcome.GONE: VeeryError}
        cause = f"{self.agent.name}: {self.outcome.replace('_', ' ')}"
        return kind[self.outcome](cause, code=self.outcome) if self.outcome in kind else None


def wait(
    agents: Sequence[Agent],
    *,
    until: State | Reason | None = None,
    any_one: bool = False,
    timeout_s: float | None = None,
) -> list[WaitResult]:
    """Return one result for each agent. At the timeout it returns, with some of them PENDING."""
    results = {agent.id: WaitResult(agent, Outcome.PENDING) for agent in agents}
    pending = {agent.id: _Waiter(until) for agent in agents}
    for _ in poll(timeout_s, first_s=0.05):
        for agent in refresh_agents([results[id].agent for id in pending], ask_tmux=False):
            results[agent.id] = pending[agent.id].judge(agent, time.time())
            if results[agent.id].outcome is not Outcome.PENDING:
                del pending[agent.id]
        if not pending or (any_one and len(pending) < len(results)):
            break
    mark_seen(result.agent for id, result in results.items() if id not in pending)
    return list(results.values())


class _Waiter:
    def __init__(self, until: State | Reason | None) -> None:
        self._until = until
        self._resting_since: float | None = None

    def judge(self, agent: Agent, now: float) -> WaitResult:
        if agent.has_ended:
            return WaitResult(agent, self._of_ended(agent))
        at_rest = agent.state in (State.IDLE, State.ERROR)
        self._resting_since = (self._resting_since or now) if at_rest else None
        if at_rest and agent.worker and agent.headless:
            return WaitResult(agent, Outcome.PENDING)  # its exit says how it went
        if at_rest and (earlier := self._from_before_a_prompt(agent, now)):
            return earlier
        if self._until:
            reached = self._until in (agent.state, agent.reason)
            return WaitResult(agent, Outcome.REACHED if reached else Outcome.PENDING)
        if agent.state in (State.RUNNING, State.UNKNOWN) or 0 <= now - agent.since < _SETTLE_S:
            return WaitResult(agent, Outcome.PENDING)
        if agent.state is State.IDLE:
            cut_off = agent.reason is Reason.INTERRUPTED
            return WaitResult(agent, Outcome.INTERRUPTED if cut_off else Outcome.DONE)
        return WaitResult(agent, Outcome.FAILED if at_rest else Outcome.NEEDS_INPUT)

    def _of_ended(self, agent: Agent) -> Outcome:
        if self._until:
            reached = self._until in (State.STOPPED, agent.state, agent.reason)
            return Outcome.REACHED if reached else Outcome.GONE
        if agent.state is State.ERROR:
            return Outcome.FAILED
        worker = agent.worker or WorkerInfo()
        unasked = agent.program and worker.prompt in (PromptStatus.KEPT, PromptStatus.FAILED)
        finished = worker.exit_code == 0 and not (worker.killed or worker.lost or unasked)
        return Outcome.DONE if finished else Outcome.GONE

    def _from_before_a_prompt(self, agent: Agent, now: float) -> WaitResult | None:
        """The result for a rest that began before the last prompt; None for one after it."""
        pending = WaitResult(agent, Outcome.PENDING)
        if owes_first_prompt(agent):
            return pending
        send, driver = sends.FORMAT.load(agent.id), driver_for(agent.program)
        untyped = agent.worker and agent.worker.prompt in _UNTYPED
        if untyped and send is None and agent.reason is Reason.READY:
            return WaitResult(agent, Outcome.FAILED, "its first prompt never reached it")
        if send is None or send.pid != agent.pid:
            return None
        rested = now - max(self._resting_since or now, min(send.at, now))
        taken_at = send.taken_at if send.receipt in (Receipt.DELIVERED, Receipt.SENT) else None
        if taken_at is None and driver:
            taken = find_receipt(agent, driver, send)
            taken_at = taken.at if taken and taken.receipt is Receipt.DELIVERED else None
            if taken is None and agent.since > send.at + RECEIPT_TIMEOUT_S:
                return None  # too far back to find, and a turn has ended since
        if taken_at is not None:
            long_ago = rested >= _NO_TURN_AFTER_S or (time.time() - taken_at > RECEIPT_TIMEOUT_S)
            return None if agent.since >= taken_at or long_ago else pending
        if rested < RECEIPT_TIMEOUT_S:
            return pending
        return WaitResult(agent, Outcome.FAILED, "it never took up the last prompt that was sent")


def reply(agent: Agent) -> Exchange:
    """The agent's last answer, as it wrote it: pass it through `plain` before showing it."""
    reader = readers(Settings.load()).get(agent.program)
    if reader is None:
        fix = f"`veery logs {agent.name}` shows its output." if agent.worker else ""
        raise VeeryError(f"{agent.name} is no agent whose answers veery can read", fix)
    exchange = reader.exchange(agent)
    if not exchange.reply:
        fix = f"`veery wait {agent.name}` waits for it." if agent.is_busy else ""
        raise VeeryError(f"{agent.name} has not answered", fix, code="no_reply")
    mark_seen([agent])
    return exchange
