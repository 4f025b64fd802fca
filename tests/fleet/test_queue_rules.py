import pytest

from veery.fleet.queue_rules import Facts, Surroundings, decide, retry_at
from veery.model.agent import Agent
from veery.model.evidence import Life
from veery.model.git_state import GitState
from veery.model.limit import Limit
from veery.model.states import State
from veery.model.turn import Turn, TurnState
from veery.model.usage import DailyBudget, Usage
from veery.model.worker import WorkerInfo
from veery.store.past import Fate
from veery.store.queues import Prompt, Queue
from veery.store.workers import Dependency, Pending

NOW = 100_000.0
PROMPTS = Queue(prompts=(Prompt("p", 0, "Go on"),))


def worker(name, *, land=False, git=None, limit=None, ended=False, **facts):
    agent = Agent(
        name, name, "claude", State.IDLE, 0, worker=WorkerInfo(land=land), git=git, limit=limit
    )
    return Facts(agent._replace(life=Life.DEAD if ended else Life.ALIVE), **facts)


def waiting(name, order=1, after="", **more):
    return worker(
        name, pending=Pending(order, after=tuple(Dependency(n, n) for n in after)), **more
    )


def outcomes(*fleet, **around):
    states = decide({each.agent.id: each for each in fleet}, Surroundings(NOW, **around))
    return {id: "due" if s.due else "paused" if s.paused else "waits" for id, s in states.items()}


@pytest.mark.parametrize(
    ("facts", "outcome"),
    [
        ({}, "due"),
        ({"is_working": True}, "waits"),
        ({"is_sending": True}, "waits"),
        ({"is_landing": True}, "due"),  # the landing waits for it
        ({"flaw": "a failed"}, "paused"),
        ({"queue": PROMPTS._replace(paused="an earlier turn failed")}, "paused"),
        ({"ended": True}, "paused"),
        ({"flaw": "a failed", "limit": Limit(continues=True)}, "waits"),
        ({"flaw": "a failed", "retry_at": NOW + 1}, "waits"),
        ({"flaw": "a failed", "retry_at": NOW}, "due"),
        ({"lacks_environment": True}, "due"),
    ],
)
def test_a_follow_up(facts, outcome):
    assert outcomes(worker("a", **{"queue": PROMPTS} | facts)) == {"a": outcome}


@pytest.mark.parametrize(
    ("facts", "outcome"),
    [
        ({}, "due"),
        ({"ended": True}, "due"),
        ({"has_worked": False}, "waits"),
        ({"is_landing": True}, "waits"),
        ({"flaw": "a was interrupted"}, "paused"),
        ({"lacks_environment": True}, "paused"),
    ],
)
def test_a_landing(facts, outcome):
    assert outcomes(worker("a", land=True, **facts)) == {"a": outcome}


@pytest.mark.parametrize(
    ("cost", "state", "facts", "expected"),
    [
        (4.99, State.RUNNING, {"is_working": True}, None),
        (None, State.RUNNING, {"is_working": True}, None),
        (5, State.RUNNING, {"is_working": True}, ("interrupt", True)),
        (5, State.WAITING, {"is_working": True, "queue": PROMPTS}, ("interrupt", True)),
        (5, State.IDLE, {}, None),
        (5, State.IDLE, {"queue": PROMPTS}, ("prompt", False)),
        (5, State.IDLE, {"land": True}, ("land", True)),
    ],
)
def test_a_workers_budget(cost, state, facts, expected):
    own = worker("a", **facts)
    limited = own.agent.worker._replace(budget_usd=5)
    agent = own.agent._replace(state=state, worker=limited, usage=Usage(cost_usd=cost))
    found = decide({"a": own._replace(agent=agent)}, Surroundings(NOW)).get("a")
    assert (found and (found.next, found.due)) == expected


@pytest.mark.parametrize(
    ("spent", "counting", "outcome"),
    [(4.99, False, "due"), (5, False, "waits"), (0, True, "waits")],
)
def test_the_days_budget_holds_all_but_landings(spent, counting, outcome):
    fleet = waiting("a"), worker("b", queue=PROMPTS), worker("c", land=True)
    budget = DailyBudget(5, spent, NOW + 1, counting)
    assert outcomes(*fleet, budget=budget) == {"a": outcome, "b": outcome, "c": "due"}


@pytest.mark.parametrize(
    ("needed", "outcome"),
    [
        (worker("a"), "due"),
        (worker("a", has_worked=False), "waits"),
        (worker("a", is_working=True), "waits"),
        (worker("a", queue=PROMPTS), "waits"),
        (worker("a", flaw="a failed"), "paused"),
        (worker("a", flaw="a failed", limit=Limit(continues=True)), "waits"),
        (worker("a", has_worktree=True), "waits"),
        (worker("a", has_worktree=True, git=GitState(merged=True)), "due"),
        (worker("a", has_worktree=True, git=GitState(merged=True), is_working=True), "waits"),
        (worker("a", has_worktree=True, queue=Queue(paused="its landing failed")), "paused"),
        (waiting("a", after="x"), "waits"),  # which is itself paused
        (Fate.LANDED, "due"),
        (Fate.FINISHED, "due"),
        (Fate.DELETED, "paused"),
    ],
)
def test_a_dependency(needed, outcome):
    fleet, fates = ([], {"a": needed}) if isinstance(needed, Fate) else ([needed], {})
    assert outcomes(waiting("b", after="a"), *fleet, fates=fates)["b"] == outcome


@pytest.mark.parametrize(
    ("other", "due"),
    [
        (worker("x"), "ab"),
        (worker("x", is_working=True), "a"),
        (worker("x", is_landing=True), "a"),
        (worker("x", limit=Limit(continues=True)), "a"),
        (worker("x", queue=PROMPTS), "xa"),
        (worker("x", queue=PROMPTS, flaw="x failed"), "ab"),
        (waiting("x", 0, after="c"), "ab"),
        (Facts(Agent("x", "by hand", "claude", State.RUNNING, 0), is_working=True), "ab"),
    ],
)
def test_two_places_go_in_order(other, due):
    found = outcomes(waiting("c", 3), waiting("a", 1), waiting("b", 2), other, max_running=2)
    assert "".join(id for id, outcome in found.items() if outcome == "due") == due


def test_a_limit_holds_back_its_program_but_no_landing():
    fleet = waiting("a"), worker("b", queue=PROMPTS), worker("c", land=True)
    assert outcomes(*fleet, resets={"claude": NOW + 1}) == {"a": "waits", "b": "waits", "c": "due"}
    assert {*outcomes(*fleet, resets={"claude": NOW, "codex": NOW + 1}).values()} == {"due"}


def tried(worked_s=1, state=TurnState.FAILED):
    return Turn("t", "", 0, state, taken_at=1, ended_at=1 + worked_s, is_retry=True)


@pytest.mark.parametrize(
    ("cause", "turns", "after_s"),
    [
        ({}, [], None),
        ({"overloaded": True}, [], 10),
        ({"overloaded": True}, [tried()], 40),
        ({"overloaded": True}, [tried(9999)] * 2, 160),
        ({"overloaded": True}, [tried()] * 3, None),
        ({"overloaded": True}, [*[tried()] * 3, Turn("t", "", 0, TurnState.FAILED)], 10),
        ({"limit": Limit(resets_at=NOW + 50)}, [], 52),
        ({"limit": Limit(resets_at=NOW + 50)}, [tried()], None),
        ({"limit": Limit(resets_at=NOW + 50)}, [tried(3600)], 52),
        ({"limit": Limit(resets_at=NOW + 50, continues=True)}, [], None),
        ({"limit": Limit(resets_at=NOW - 90_000)}, [], None),
        ({"limit": Limit()}, [], None),
    ],
)
def test_retries(cause, turns, after_s):
    agent = Agent("a", "a", "claude", State.ERROR, NOW, **cause)
    assert retry_at(agent, turns, 10, NOW) == (after_s and NOW + after_s)
