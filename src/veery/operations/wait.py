"""Waits for agents to stop working."""

import time
from collections.abc import Collection, Sequence

from veery.config.settings import Settings
from veery.fleet.attention import mark_seen
from veery.fleet.outcomes import Outcome, WaitResult, of_turn, outcome_of
from veery.fleet.targets import resolve
from veery.fleet.turns import history
from veery.model.agent import Agent
from veery.model.errors import UsageError, Warn, ignore
from veery.model.queue import Step
from veery.model.states import Reason, State
from veery.model.turn import TurnState
from veery.operations.queue.keep_going import keep_going
from veery.operations.targets import find_tagged, refresh_agents, scan_for
from veery.operations.turns import find_turn, with_queued
from veery.overview.fleet import current_fleet
from veery.overview.queue import may_wait
from veery.store import past, queues, workers
from veery.system.checkout import current_project
from veery.system.polling import poll

__all__ = ["Outcome", "WaitResult", "find_awaited", "wait"]

_REREAD_LOG_S = 2.0  # while nothing about a working agent changes


def find_awaited(
    targets: Sequence[str], tags: Sequence[str] = (), warn: Warn = ignore
) -> list[Agent]:
    """A worker that has landed is gone, and can still be waited for."""
    if tags:
        landed = [p.as_agent() for p in past.load_all() if p.has_landed and {*tags} <= {*p.tags}]
        return find_tagged(tags, warn, required=not landed) or landed
    fleet = scan_for(targets, warn)

    def find(word: str) -> Agent:
        if not any(word in (agent.name, agent.id) for agent in fleet.agents):
            gone = past.named(word, current_project())
            if gone and gone.has_landed:
                return gone.as_agent()
        return resolve(fleet, word)

    return list(map(find, targets))


def wait(
    agents: Sequence[Agent],
    *,
    until: State | Reason | None = None,
    any_one: bool = False,
    timeout_s: float | None = None,
    turn: str | None = None,
    through_limits: bool = False,
    through: Collection[Step] = (Step.START, Step.PROMPT, Step.LAND),
) -> list[WaitResult]:
    """Return one result for each agent. At the timeout it returns, with some of them PENDING.

    It is about the latest prompt, whoever typed it, or about the one with the id `turn`. For the
    latest, it also waits `through` those steps of the agent's queue.
    """
    if turn is not None and (until or len(agents) != 1):
        raise UsageError("--turn is for one agent, and does not go with --for")
    settings = Settings.load()
    results = {agent.id: WaitResult(agent, Outcome.PENDING) for agent in agents}
    pending, read_at = set(results), 0.0
    for _ in poll(timeout_s, first_s=0.05):
        now = time.time()
        for agent in _refresh([results[id].agent for id in pending], settings):
            works_on = agent.state is State.RUNNING and agent.since == results[agent.id].agent.since
            if agent.has_ended and not until and _has_landed(agent):
                result = WaitResult(agent, Outcome.DONE, "landed")
            elif turn is None:
                result = outcome_of(agent, until, settings, now)
                result = result if until else _through_queue(result, through)
            elif not works_on or abs(now - read_at) > _REREAD_LOG_S:
                turns = with_queued(agent, history(agent, settings, now))
                result, read_at = of_turn(agent, find_turn(agent, turns, turn), now), now
            else:
                continue
            if result.outcome is Outcome.FAILED and _goes_on(agent, now, limits=through_limits):
                result = result._replace(outcome=Outcome.PENDING)
                turn = turn if result.turn and result.turn.state is TurnState.QUEUED else None
            results[agent.id] = _unless_paused(result) if turn or not until else result
        pending = {id for id in pending if results[id].outcome is Outcome.PENDING}
        if not pending or (any_one and len(pending) < len(results)):
            break
    mark_seen(result.agent for id, result in results.items() if id not in pending)
    return list(results.values())


def _refresh(agents: Sequence[Agent], settings: Settings) -> list[Agent]:
    """What an agent's queue waits for depends on the whole fleet."""
    fresh, with_files = refresh_agents(agents, ask_tmux=False), queues.ids()
    if not any(may_wait(agent, with_files) for agent in fresh):
        return [agent._replace(queue=None) for agent in fresh]
    whole = {agent.id: agent for agent in keep_going(current_fleet(settings)).agents}
    return [whole.get(agent.id) or agent._replace(queue=None) for agent in fresh]


def _has_landed(agent: Agent) -> bool:
    """Its record may still be there, or be there again."""
    if not (agent.worker and (gone := past.FORMAT.load(agent.id))):
        return False
    is_current = (worker := workers.find(agent.id)) is None or gone.at > worker.started_at
    return gone.has_landed and is_current and not agent.queue


def _through_queue(result: WaitResult, through: Collection[Step]) -> WaitResult:
    queue = result.agent.queue
    if not (queue and queue.next in through):
        return result
    if queue.paused and result.outcome is Outcome.DONE:
        has_failed = queue.next is Step.LAND
        outcome = Outcome.FAILED if has_failed else Outcome.NEEDS_INPUT
        return result._replace(outcome=outcome, note=f"its queue is paused: {queue.why}")
    stands = queue.paused or result.agent.limit or result.outcome is Outcome.NEEDS_INPUT
    return result if stands else WaitResult(result.agent, Outcome.PENDING)


def _unless_paused(result: WaitResult) -> WaitResult:
    """What has not begun would otherwise be waited for in vain."""
    agent, turn = result.agent, result.turn
    waits = agent.is_queued or (turn is not None and turn.state is TurnState.QUEUED)
    if waits and agent.queue and agent.queue.paused and result.outcome is Outcome.PENDING:
        return result._replace(outcome=Outcome.NEEDS_INPUT, note=agent.queue.why)
    return result


def _goes_on(agent: Agent, now: float, *, limits: bool) -> bool:
    """Whether a turn that has failed is to be taken up again, or at least could not be yet."""
    is_retried = bool(agent.queue and agent.queue.next is Step.RETRY and not agent.queue.paused)
    if (limit := agent.limit) is None:
        return is_retried
    return limits and (is_retried or limit.continues or now < (limit.resets_at or 0))
