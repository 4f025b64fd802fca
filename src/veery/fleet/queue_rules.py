"""Decides what each queue waits for, and which steps are due. Pure."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from veery.model.agent import Agent
from veery.model.queue import QueueState, Step
from veery.model.text import count
from veery.model.times import moment
from veery.model.turn import Turn, TurnState
from veery.model.usage import DailyBudget
from veery.model.usage_wording import dollars
from veery.store.past import Fate
from veery.store.queues import Queue
from veery.store.workers import Dependency, Pending

MAX_RETRIES = 3
_AFTER_RESET_S = 2.0  # the server's clock is not this machine's
_PROGRESS_S = 600.0  # a turn that has worked this long meets a new limit, and not the old one
_TOO_LATE_S = 86400.0
NO_ENVIRONMENT = (
    "its environment is gone; run `veery queue` in a shell like the one that spawned it"
)
_UNDER_WAY = {
    Step.START: "starting",
    Step.RETRY: "being told to continue",
    Step.PROMPT: "being sent",
    Step.LAND: "landing",
    Step.INTERRUPT: "being interrupted: its budget is spent",
}


class Facts(NamedTuple):
    agent: Agent
    queue: Queue = Queue()
    pending: Pending | None = None  # of a worker that waits for its start
    is_working: bool = False
    flaw: str = ""  # in how its last turn has ended
    has_worked: bool = True  # it has had a turn
    has_worktree: bool = False
    retry_at: float | None = None
    is_sending: bool = False
    is_landing: bool = False
    lacks_environment: bool = False

    @property
    def step(self) -> Step | None:
        if self.pending:
            return Step.START
        if self.agent.is_over_budget and self.agent.is_busy:
            return Step.INTERRUPT
        if self.retry_at is not None:
            return Step.RETRY
        if self.queue.prompts:
            return Step.PROMPT
        is_to_land = self.is_landing or (self.agent.worker and self.agent.worker.land)
        return Step.LAND if is_to_land else None

    @property
    def goes_on(self) -> bool:
        """Its turn has failed, and will be taken up again without the user."""
        is_retried = self.retry_at is not None and not self.queue.paused
        return is_retried or bool(self.agent.limit and self.agent.limit.continues)

    @property
    def has_a_place(self) -> bool:
        """It counts towards `spawn.max_running`. A landing may ask for a fix at any time."""
        busy = self.is_working or self.goes_on or self.is_sending or self.is_landing
        return busy and self.agent.worker is not None


class Surroundings(NamedTuple):
    now: float
    max_running: int = 0
    resets: Mapping[str, float] = {}  # by program
    fates: Mapping[str, Fate] = {}  # of cleaned workers, by id
    budget: DailyBudget | None = None


def retry_at(agent: Agent, turns: Sequence[Turn], pause_s: float, now: float) -> float | None:
    """When veery tells an agent to go on, if at all. `turns` is empty after a prompt by hand."""
    tries = 0
    for turn in reversed(turns):
        worked_long = agent.limit and turn.ended_at - turn.taken_at >= _PROGRESS_S
        if not turn.is_retry or turn.state is TurnState.DONE or (turn.has_arrived and worked_long):
            break
        tries += 1
    at = None
    if limit := agent.limit:
        if limit.resets_at and not (limit.continues or tries):
            at = limit.resets_at + _AFTER_RESET_S
    elif agent.overloaded and tries < MAX_RETRIES:
        at = agent.since + pause_s * 4**tries
    return at if at and now - at < _TOO_LATE_S else None


def decide(fleet: Mapping[str, Facts], around: Surroundings) -> dict[str, QueueState]:
    """The state of each queue in which something waits. Workers that have started come first."""
    taken, states = sum(each.has_a_place for each in fleet.values()), {}
    for each in sorted(fleet.values(), key=lambda f: f.pending.order if f.pending else 0):
        if (step := each.step) is None:
            continue
        state = QueueState(step, prompts=len(each.queue.prompts))
        if step is Step.INTERRUPT:
            states[each.agent.id] = state._replace(due=True, why=_UNDER_WAY[step])
            continue
        state = (
            _before_start(each, state, fleet, around) if each.pending else _own(each, state, around)
        )
        if not state.why:
            state = _shared(each, state, taken, around)
        if not state.why and each.lacks_environment and step in (Step.START, Step.LAND):
            state = state._replace(why=NO_ENVIRONMENT, paused=True)
        if not state.why:
            state = state._replace(due=True, why=each.queue.note or _UNDER_WAY[step])
            taken += each.agent.worker is not None and not each.has_a_place
        states[each.agent.id] = state
    return states


def _own(facts: Facts, state: QueueState, around: Surroundings) -> QueueState:
    agent, lands = facts.agent, state.next is Step.LAND
    if facts.is_sending or (lands and facts.is_landing):
        return state._replace(why=facts.queue.note or _UNDER_WAY[state.next])
    if agent.is_over_budget and not lands:
        return state._replace(why="its budget is spent; `veery budget` raises it", paused=True)
    if facts.queue.paused:
        return state._replace(why=facts.queue.paused, paused=True)
    if facts.retry_at is not None:
        why = f"is told to continue at {moment(facts.retry_at, around.now)}"
        return (
            state._replace(why=why, until=facts.retry_at) if around.now < facts.retry_at else state
        )
    if facts.is_working or facts.goes_on:
        return state._replace(why="waits for the turn to end")
    if agent.has_ended and not lands:
        return state._replace(why=f"{agent.name} has ended", paused=True)
    if facts.flaw:
        return state._replace(why=facts.flaw, paused=True)
    return state._replace(why="waits for a first turn") if lands and not facts.has_worked else state


def _before_start(
    facts: Facts, state: QueueState, fleet: Mapping[str, Facts], around: Surroundings
) -> QueueState:
    assert facts.pending
    if facts.pending.problem:
        return state._replace(why=facts.pending.problem, paused=True)
    left = [one for each in facts.pending.after if (one := unmet(each, fleet, around.fates))]
    paused, why = max(left, key=lambda one: one[0], default=(False, ""))
    return state._replace(why=why, paused=paused)


def unmet(
    needed: Dependency, fleet: Mapping[str, Facts], fates: Mapping[str, Fate]
) -> tuple[bool, str] | None:
    """Whether it takes the user, and why the dependency is not met. None if it is."""
    if (facts := fleet.get(needed.id)) is None:
        is_met = fates.get(needed.id) in (Fate.LANDED, Fate.FINISHED)
        return None if is_met else (True, f"waits for {needed.name}, which was deleted")
    agent = facts.agent
    waits = f"waits for {agent.name} to {'land' if facts.has_worktree else 'finish'}"
    if facts.pending or facts.is_working or facts.goes_on or facts.is_sending or facts.is_landing:
        return False, waits
    if facts.has_worktree and agent.git and agent.git.merged and not facts.queue.prompts:
        return None
    if trouble := facts.queue.paused or facts.flaw:
        return True, f"{waits}, but {trouble.partition(': ')[0].partition(' (')[0]}"
    is_met = facts.has_worked and not (facts.has_worktree or facts.queue.prompts)
    return None if is_met else (False, waits)


def _shared(facts: Facts, state: QueueState, taken: int, around: Surroundings) -> QueueState:
    program, now = facts.agent.program, around.now
    reset = around.resets.get(program, 0)
    if state.next is not Step.LAND and reset > now:
        return state._replace(why=f"{program} is limited until {moment(reset, now)}", until=reset)
    if state.next is not Step.LAND and (budget := around.budget):
        if budget.spent_usd >= budget.budget_usd:
            why = f"the daily budget of {dollars(budget.budget_usd)} is spent"
            return state._replace(why=why, until=budget.resets_at)
        if budget.counting:
            return state._replace(why="today's cost is being counted")
    if facts.agent.worker and not facts.has_a_place and 0 < around.max_running <= taken:
        return state._replace(
            why=f"waits for a place: {count(taken, 'worker')} at work, of {around.max_running}"
        )
    return state
