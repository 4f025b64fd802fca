import pytest

from veery.fleet.outcomes import of_latest
from veery.model.agent import Agent
from veery.model.evidence import Life
from veery.model.states import Reason, State
from veery.model.turn import LoggedTurn, Turn, TurnState
from veery.model.worker import PromptStatus, WorkerInfo

NOW = 1000.0


def agent(state, reason=None, *, age=60, **more):
    return Agent("id", "a", "claude", state, NOW - age, reason, **more)


def ended(state=State.STOPPED, **worker):
    return agent(state, life=Life.DEAD, worker=WorkerInfo(**worker))


def ready(prompt):
    return agent(State.IDLE, Reason.READY, worker=WorkerInfo(prompt=prompt))


@pytest.mark.parametrize(
    ("found", "until", "outcome"),
    [
        (agent(State.RUNNING), None, "pending"),
        (agent(State.UNKNOWN), None, "pending"),
        (agent(State.IDLE, Reason.DONE), None, "done"),
        (agent(State.IDLE, Reason.DONE, age=0.1), None, "pending"),
        (agent(State.IDLE, Reason.DONE, headless=True, worker=WorkerInfo()), None, "pending"),
        (agent(State.IDLE, Reason.INTERRUPTED), None, "interrupted"),
        (agent(State.WAITING, Reason.PLAN), None, "needs_input"),
        (agent(State.ERROR, Reason.API), None, "failed"),
        (agent(State.STOPPED), None, "gone"),
        (ready(None), None, "done"),
        (ready(PromptStatus.KEPT), None, "pending"),
        (ready(PromptStatus.SENDING), None, "pending"),
        (ready(PromptStatus.FAILED), None, "failed"),
        (ready(PromptStatus.UNCONFIRMED), None, "failed"),
        (ended(exit_code=0), None, "done"),
        (ended(exit_code=0, killed=True), None, "gone"),
        (ended(exit_code=0, prompt=PromptStatus.KEPT), None, "gone"),
        (ended(lost=True), None, "gone"),
        (ended(State.ERROR, exit_code=2), None, "failed"),
        (agent(State.WAITING, Reason.PLAN), State.IDLE, "pending"),
        (agent(State.WAITING, Reason.PLAN), Reason.PLAN, "reached"),
        (ended(exit_code=0), State.STOPPED, "reached"),
        (ended(exit_code=0), State.IDLE, "gone"),
    ],
)
def test_outcomes(found, until, outcome):
    assert of_latest(found, until, [], None, NOW).outcome == outcome


def sent(state, age=100):
    taken_at = 0 if state in ("held", "typed", "lost") else NOW - age
    return Turn("t", "", NOW - age, TurnState(state), NOW - age, taken_at, ended_at=NOW - age + 1)


def logged(ending, age=100):
    return LoggedTurn("Go", NOW - age, ending=ending and TurnState(ending), ended_at=NOW - age + 1)


DONE, RESUMED = agent(State.IDLE, Reason.DONE), agent(State.IDLE, Reason.READY)


@pytest.mark.parametrize(
    ("found", "turns", "newest", "outcome"),
    [
        (DONE, [sent("held", 10)], logged("done"), "pending"),
        (DONE, [sent("typed", 10)], logged("done"), "pending"),
        (DONE, [sent("lost", 10)], logged("done"), "failed"),
        (DONE, [sent("lost", 200)], logged("done"), "done"),  # somebody has typed another since
        (DONE, [sent("lost", 200), sent("done")], logged("done"), "done"),
        (DONE, [], logged(None, age=1), "pending"),  # its state has yet to follow
        (RESUMED, [], logged("done"), "done"),
        (RESUMED, [], logged(None), "interrupted"),
        (RESUMED, [], logged("failed"), "failed"),
        (RESUMED, [sent("interrupted")], None, "interrupted"),
        (agent(State.ERROR, Reason.API), [sent("done")], logged("failed"), "failed"),
        (agent(State.WAITING, Reason.STARTUP), [sent("held")], None, "needs_input"),
        (ended(exit_code=0), [], logged("done"), "done"),
        (ended(exit_code=0), [], logged(None), "gone"),
        (ended(exit_code=0), [sent("lost", 10)], logged("done"), "gone"),
    ],
)
def test_done_takes_evidence_about_the_latest_prompt(found, turns, newest, outcome):
    assert of_latest(found, None, turns, newest, NOW).outcome == outcome
