"""Gathers the facts that the queues depend on, and shows what `queue_rules` makes of them."""

from collections.abc import Collection
from contextlib import suppress

from veery.config.keys.queue import CONTINUE, MAX_RUNNING, RETRY_PAUSE
from veery.config.settings import Settings
from veery.fleet import attention, groups, queue_rules, turn_rules
from veery.fleet.outcomes import Outcome, flaw_of, last_sent, of_latest
from veery.fleet.queue_rules import Facts, Surroundings
from veery.fleet.turns import history, logged_turns
from veery.model.agent import Agent, Fleet
from veery.model.errors import VeeryError
from veery.model.queue import QueueState, Step
from veery.model.states import Attention, Reason, State
from veery.model.turn import TurnState
from veery.store import past, queues, workers
from veery.store.queues import Queue, Reset, Resets
from veery.store.workers import Dependency, Pending
from veery.system.processes import Processes


def with_states(fleet: Fleet, waiting: Collection[str]) -> Fleet:
    """`waiting` has the ids of the agents for which something may wait."""
    settings, agents, now = Settings.load(), {a.id: a for a in fleet.agents}, fleet.now
    known = {id: facts_of(agents[id], settings, now) for id in waiting}
    needed = {each.id for f in known.values() if f.pending for each in f.pending.after}
    known |= {id: facts_of(agents[id], settings, now) for id in (needed - {*known}) & {*agents}}
    if bound := settings.get(MAX_RUNNING):
        others = (a for a in fleet.agents if a.worker and a.id not in known)
        known |= {a.id: Facts(a, is_working=_is_working(a, settings, now)) for a in others}
    fates = _fates(needed - {*agents})
    around = Surroundings(now, bound, _resets(fleet), fates, fleet.budget)
    states = queue_rules.decide(known, around)
    for id, state in states.items():
        _keep_paused(known[id], state)
    shown = sorted((_shown(a, states.get(a.id)) for a in fleet.agents), key=attention.order)
    return fleet._replace(
        agents=tuple(shown), groups=groups.recount(fleet.groups, fleet.agents, shown)
    )


def failed_dependencies(fleet: Fleet, pending: Pending) -> list[Dependency]:
    settings, needed = Settings.load(), {each.id for each in pending.after}
    known = {a.id: facts_of(a, settings, fleet.now) for a in fleet.agents if a.id in needed}
    fates = _fates(needed - {*known})
    return [d for d in pending.after if (why := queue_rules.unmet(d, known, fates)) and why[0]]


def _fates(ids: Collection[str]) -> dict[str, past.Fate]:
    return {id: gone.fate for id in ids if (gone := past.FORMAT.load(id))}


def _is_working(agent: Agent, settings: Settings, now: float) -> bool:
    if agent.has_ended or agent.is_queued:
        return False
    if agent.owes_first_prompt or turn_rules.works_until_exit(agent):
        return True
    is_open = (t.is_open and t.state is not TurnState.HELD for t in history(agent, settings, now))
    return not turn_rules.rests(agent, now) or any(is_open)


def facts_of(agent: Agent, settings: Settings, now: float) -> Facts:
    worker = None
    with suppress(VeeryError):
        worker = workers.find(agent.id) if agent.worker else None
    queue, processes, runner = queues.load(agent.id), Processes(), queues.live_runner()
    pending = worker.pending if worker else None
    facts = Facts(
        agent,
        queue,
        pending if agent.is_queued else None,
        _is_working(agent, settings, now),
        has_worktree=bool(worker and (worker.worktree or worker.agent_worktree))
        or bool(pending and pending.worktree),
        is_sending=bool(queue.sender and processes.find(queue.sender)),
        is_landing=bool(queue.lander and processes.find(queue.lander)),
        lacks_environment=bool(runner and agent.id not in runner.environments),
    )
    return facts if facts.is_working or agent.is_queued else _at_rest(facts, settings, now)


def _at_rest(facts: Facts, settings: Settings, now: float) -> Facts:
    agent = facts.agent
    turns = history(agent, settings, now)
    if not agent.has_ended and any(t.is_queued and t.state is TurnState.HELD for t in turns):
        return facts  # its sender has died, and the next takes over
    logged = next(logged_turns(agent, settings), None)
    result = of_latest(agent, None, turns, logged, now)
    if result.outcome is Outcome.PENDING:
        return facts._replace(is_working=True)
    flaw = flaw_of(result)
    if agent.worker and agent.worker.killed and not (flaw or logged):
        flaw = f"{agent.name} was killed"
    ended_at = max(agent.since, result.turn.ended_at if result.turn else 0)
    facts = facts._replace(
        flaw="" if ended_at <= facts.queue.continued_at and not agent.has_ended else flaw,
        has_worked=bool(turns or logged or agent.has_ended or agent.reason is Reason.DONE),
    )
    may_retry = agent.tmux and agent.state is State.ERROR and facts.flaw and not agent.headless
    if may_retry and settings.get(CONTINUE):
        own = turns if last_sent(turns, logged) else ()
        facts = facts._replace(
            retry_at=queue_rules.retry_at(agent, own, settings.get(RETRY_PAUSE), now)
        )
    return facts


def _resets(fleet: Fleet) -> dict[str, float]:
    """A limit outlasts the agent that has met it, unless that one has finished a turn since."""
    before = queues.RESETS.load() or Resets()
    recovered = {agent.id for agent in fleet.agents if agent.reason is Reason.DONE}
    resets = {
        p: r for p, r in before.programs.items() if r.at > fleet.now and r.agent_id not in recovered
    }
    for agent in fleet.agents:
        if (at := agent.limit and agent.limit.resets_at) and at > fleet.now:
            resets[agent.program] = max(
                resets.get(agent.program, Reset(0, "")), Reset(at, agent.id)
            )
    if resets != before.programs:
        with suppress(OSError, VeeryError):  # a reader works without a state folder, too
            queues.RESETS.save(Resets(resets))
    return {program: reset.at for program, reset in resets.items()}


def _keep_paused(facts: Facts, state: QueueState) -> None:
    """A turn that has gone wrong stays so, whatever the agent is asked afterwards."""
    agent, before = facts.agent, facts.queue
    if state.paused and state.why == facts.flaw and not (before.paused or agent.limit):

        def paused(queue: Queue) -> Queue:
            return queue._replace(paused=facts.flaw) if queue == before else queue

        with suppress(OSError, VeeryError):
            queues.update(agent.id, paused)


def _shown(agent: Agent, state: QueueState | None) -> Agent:
    """What goes on by itself does not need the user, and what is paused does, seen or not."""
    agent = agent._replace(queue=state)
    if state is None or agent.attention is Attention.BLOCKED:
        return agent
    if state.paused:
        agent = agent._replace(attention=Attention.FAILED)
    elif agent.is_queued or state.next is Step.RETRY or agent.attention is Attention.DONE:
        agent = agent._replace(attention=None)
    return agent._replace(detail=state.why) if agent.is_queued else agent
