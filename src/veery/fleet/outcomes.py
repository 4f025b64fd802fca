"""Decides whether an agent has finished what it was asked, and how."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from veery.config.settings import Settings
from veery.fleet import turn_rules
from veery.fleet.turns import history, logged_turns
from veery.model.agent import Agent
from veery.model.errors import Refused, VeeryError
from veery.model.states import Reason, State
from veery.model.turn import LoggedTurn, Turn, TurnState
from veery.model.worker import PromptStatus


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
        if self.outcome is Outcome.INTERRUPTED and self.agent.is_stopped_at_budget:
            return Refused(f"{self.agent.name}: {self.note}", code="over_budget")
        kind = {Outcome.NEEDS_INPUT: Refused, Outcome.FAILED: VeeryError, Outcome.GONE: VeeryError}
        cause = f"{self.agent.name}: {self.outcome.replace('_', ' ')}"
        return kind[self.outcome](cause, code=self.outcome) if self.outcome in kind else None


def last_sent(turns: Sequence[Turn], logged: LoggedTurn | None) -> Turn | None:
    """The latest prompt, if it is veery's. `logged` is the newest in the agent's log."""
    last = max(turns, key=lambda turn: turn.sent_at, default=None)
    if last and logged and logged.at > max(last.sent_at, last.taken_at) + 0.01:
        return last if last.is_open and not last.has_arrived else None
    return last


def outcome_of(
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
    if agent.is_queued:
        return WaitResult(agent, Outcome.REACHED if until is agent.reason else Outcome.PENDING)
    if until and agent.has_ended:
        reached = until in (State.STOPPED, agent.state, agent.reason)
        return WaitResult(agent, Outcome.REACHED if reached else Outcome.GONE)
    if agent.has_ended:
        return WaitResult(agent, _of_ended(agent, sent, logged), turn=sent)
    if agent.state in (State.IDLE, State.ERROR):
        waits = any(turn.is_open for turn in turns) or agent.owes_first_prompt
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
    if ending.state is TurnState.INTERRUPTED and agent.is_stopped_at_budget:
        return WaitResult(agent, Outcome.INTERRUPTED, agent.detail, turn)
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


def flaw_of(result: WaitResult) -> str:
    """What is wrong with the way that the work has ended; empty if nothing is."""
    agent, worker = result.agent, result.agent.worker
    if result.outcome is Outcome.DONE:
        return ""
    if result.outcome is not Outcome.GONE:
        why = result.note or agent.detail
        ended = "failed" if result.outcome is Outcome.FAILED else "was interrupted"
        return f"{agent.name} {ended}" + f" ({why})" * bool(why)
    if not agent.program:
        return f"{agent.name} was lost before it had finished" * bool(worker and worker.lost)
    last = next(logged_turns(agent, Settings.load()), None)
    endings = {
        last.ending if last else TurnState.DONE,
        result.turn.state if result.turn else TurnState.DONE,
    }
    unasked = worker and worker.prompt in (PromptStatus.KEPT, PromptStatus.FAILED) and not last
    is_whole = endings == {TurnState.DONE} and not unasked and (last or not agent.headless)
    return "" if is_whole else f"{agent.name} stopped before it had finished its turn"
