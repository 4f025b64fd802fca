import pytest

from veery.model.agent import Agent
from veery.model.evidence import Life
from veery.model.states import Reason, State
from veery.model.worker import PromptStatus, WorkerInfo
from veery.operations.wait import _Waiter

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
    assert _Waiter(until).judge(found, NOW).outcome == outcome
