"""Waits for agents to stop working."""

import time
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from veery.config.settings import Settings
from veery.fleet import turn_rules
from veery.fleet.attention import mark_seen
from veery.fleet.turns import history, logged_turns
from veery.model.agent import Agent
from veery.model.errors import Refused, UsageError, VeeryError
from veery.model.states import Reason, State
from veery.model.turn import LoggedTurn, Turn, TurnState
from veery.model.worker import PromptStatus
from veery.operations.delivery import owes_first_prompt
from veery.operations.targets import refresh_agents
from veery.operations.turns import find_turn, last_sent
from veery.system.polling import poll

_REREAD_LOG_S = 2.0  # while nothing about a working agent changes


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
    turn: Turn | None = None  # None for a prompt that veery did not send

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
    turn: str | None = None,
) -> list[WaitResult]:
    """Return one result for each agent. At the timeout it returns, with some of them PENDING.

    It is about the latest prompt, whoever typed it, or about the one with the id `turn`.
    """
    if turn is not None and (until or len(agents) != 1):
        raise UsageError("--turn is for one agent, and does not go with --for")
    settings = Settings.load()
    results = {agent.id: WaitResult(agent, Outcome.PENDING) for agent in agents}
    pending, read_at = set(results), 0.0
    for _ in poll(timeout_s, first_s=0.05):
        now = time.time()
        for agent in refresh_agents([results[id].agent for id in pending], ask_tmux=False):
            before = results[agent.id]
            works_on = agent.state is State.RUNNING and agent.since == before.agent.since
            if turn is None:
                results[agent.id] = _of_latest(agent, until, settings, now)
            elif not works_on or abs(now - read_at) > _REREAD_LOG_S:
                found, read_at = find_turn(agent, history(agent, settings, now), turn), now
                results[agent.id] = of_turn(agent, found, now)
        pending = {id for id in pending if results[id].outcome is Outcome.PENDING}
        if not pending or (any_one and len(pending) < len(results)):
            break
    mark_seen(result.agent for id, result in results.items() if id not in pending)
    return list(results.values())


def _of_latest(
    agent: Agent, until: State | Reason | None, settings: Settings, now: float
) -> WaitResult:
    """The log is read only once there may be an outcome."""
    if agent.state in (State.RUNNING, State.UNKNOWN) and not agent.has_ended:
        return of_latest(agent, until, [], None, now)
    turns = history(agent, settings, now)
    return of_latest(agent, until, turns, next(logged_turns(agent, settings), None), now)


def of_turn(agent: Agent, turn: Turn, now: float) -> WaitResult:
    if turn.is_open:
        return WaitResult(agent, _unfinished(agent, now), turn=turn)
    return _ended_as(agent, turn_rules.Ending(turn.state, turn.ended_at, turn.note), turn)


def of_latest(
    agent: Agent,
    until: State | Reason | None,
    turns: Sequence[Turn],
    logged: LoggedTurn | None,
    now: float,
) -> WaitResult:
    """`logged` is the newest prompt in the agent's log."""
    sent = last_sent(turns, logged)
    if until and agent.has_ended:
        reached = until in (State.STOPPED, agent.state, agent.reason)
        return WaitResult(agent, Outcome.REACHED if reached else Outcome.GONE)
    if agent.has_ended:
        return WaitResult(agent, _of_ended(agent, sent, logged), turn=sent)
    if agent.state in (State.IDLE, State.ERROR):
        waits = any(turn.is_open for turn in turns) or owes_first_prompt(agent)
        if waits or turn_rules.works_until_exit(agent):
            return WaitResult(agent, Outcome.PENDING, turn=sent)
        if sent and sent.state is TurnState.LOST:
            return of_turn(agent, sent, now)
    if until:
        reached = until in (agent.state, agent.reason)
        return WaitResult(agent, Outcome.REACHED if reached else Outcome.PENDING, turn=sent)
    if not turn_rules.rests(agent, now):
        return WaitResult(agent, _unfinished(agent, now), turn=sent)
    ending = turn_rules.shown_ending(agent)
    if sent and (ending is None or ending.at <= sent.ended_at or ending.state is TurnState.DONE):
        return of_turn(agent, sent, now)
    if logged and not sent and not (ending := turn_rules.logged_ending(logged, agent, now)):
        return WaitResult(agent, Outcome.PENDING)
    return _ended_as(agent, ending, sent) if ending else _never_asked(agent)


def _unfinished(agent: Agent, now: float) -> Outcome:
    asks = agent.state is State.WAITING and not 0 <= now - agent.since < turn_rules.SETTLE_S
    return Outcome.GONE if agent.has_ended else Outcome.NEEDS_INPUT if asks else Outcome.PENDING


def _ended_as(agent: Agent, ending: turn_rules.Ending, turn: Turn | None) -> WaitResult:
    if ending.state is TurnState.LOST:
        return WaitResult(agent, Outcome.FAILED, f"the prompt was lost: {ending.note}", turn)
    if ending.state is TurnState.INTERRUPTED and agent.has_ended:
        return WaitResult(agent, Outcome.GONE, turn=turn)
    return WaitResult(agent, Outcome(ending.state), ending.note, turn)


def _never_asked(agent: Agent) -> WaitResult:
    if agent.worker and agent.worker.prompt in (PromptStatus.FAILED, PromptStatus.UNCONFIRMED):
        return WaitResult(agent, Outcome.FAILED, "its first prompt never reached it")
    return WaitResult(agent, Outcome.DONE)


def _of_ended(agent: Agent, sent: Turn | None, logged: LoggedTurn | None) -> Outcome:
    """An exit with 0 is not enough: an agent can be told to quit in the middle of a turn."""
    endings = [turn_rules.exit_ending(agent).state]
    if agent.program and agent.worker:
        unasked = agent.worker.prompt in (PromptStatus.KEPT, PromptStatus.FAILED)
        endings += [TurnState.LOST] * unasked
        if not agent.headless:
            endings += [sent.state] if sent else []
            endings += [logged.ending or TurnState.INTERRUPTED] if logged else []
    if endings[0] is TurnState.FAILED:
        return Outcome.FAILED
    return Outcome.DONE if set(endings) == {TurnState.DONE} else Outcome.GONE
