import pytest

from veery.fleet.turn_rules import Circumstances, advance
from veery.model.agent import Agent
from veery.model.evidence import Life
from veery.model.states import Reason, State
from veery.model.turn import LoggedTurn, Turn, TurnState
from veery.model.worker import PromptStatus, WorkerInfo

NOW = 1000.0
HELD = Turn("t", "digest", NOW - 100)
TYPED = HELD._replace(state=TurnState.TYPED, typed_at=NOW - 100, pid=7)
QUEUED = TYPED._replace(receipt="queued")
TAKEN = TYPED._replace(state=TurnState.TAKEN, taken_at=NOW - 99, receipt="delivered")
COMMAND = TAKEN._replace(is_command=True)
LOST = TYPED._replace(state=TurnState.LOST)
FIRST = HELD._replace(is_first=True)
PLAIN = TYPED._replace(receipt="sent")


def agent(state, reason=None, *, age=60, program="claude", pid=7, **more):
    return Agent("id", "a", program, state, NOW - age, reason, pid=pid, **more)


def ended(state=State.STOPPED, program="claude", **worker):
    return agent(state, program=program, pid=None, life=Life.DEAD, worker=WorkerInfo(**worker))


def log(ending=None, *, age=99, is_latest=True):
    ending = ending and TurnState(ending)
    return {"logged": LoggedTurn("Go", NOW - age, ending=ending, is_latest=is_latest)}


WORKS, DONE = agent(State.RUNNING), agent(State.IDLE, Reason.DONE)
STILL_DONE = agent(State.IDLE, Reason.DONE, age=500)  # from before the prompt
RESUMED = agent(State.IDLE, Reason.READY, pid=8)


@pytest.mark.parametrize(
    ("turn", "found", "known", "state"),
    [
        (HELD, DONE, {"has_sender": True}, "held"),
        (HELD, DONE, {}, "lost"),
        (FIRST, ended(prompt=PromptStatus.KEPT), {}, "held"),
        (FIRST, DONE._replace(worker=WorkerInfo(prompt=PromptStatus.FAILED)), {}, "lost"),
        (TYPED, STILL_DONE, {"has_sender": True}, "typed"),
        (TYPED._replace(typed_at=NOW - 5), STILL_DONE, {}, "typed"),
        (TYPED._replace(typed_at=NOW + 1), ended(), {}, "typed"),  # the agent was read before
        (TYPED, STILL_DONE, {}, "lost"),
        (TYPED, WORKS, log(), "taken"),
        (QUEUED, WORKS, {}, "typed"),
        (QUEUED, agent(State.IDLE, Reason.DONE, age=1), {}, "typed"),
        (QUEUED, agent(State.IDLE, Reason.INTERRUPTED), {}, "lost"),
        (QUEUED, agent(State.IDLE, Reason.READY), {}, "typed"),  # it may just have taken it out
        (QUEUED._replace(missed_since=NOW - 5), agent(State.IDLE, Reason.READY), {}, "lost"),
        (QUEUED, ended(lost=True), {}, "lost"),
        (QUEUED, WORKS._replace(pid=8), {}, "lost"),
        (QUEUED, WORKS._replace(pid=8, job="j"), {}, "typed"),
        (LOST, DONE, {}, "lost"),
        (LOST, DONE, log("done"), "done"),
        (TAKEN, DONE, log("done"), "done"),
        (TAKEN, WORKS, log("done"), "taken"),  # a hook has sent it back
        (TAKEN, WORKS, log("done", is_latest=False), "done"),
        (TAKEN, WORKS, log(is_latest=False), "interrupted"),
        (TAKEN, STILL_DONE, log(age=1), "taken"),
        (TAKEN, STILL_DONE, log(), "interrupted"),
        (TAKEN, agent(State.IDLE, Reason.INTERRUPTED), log("done"), "interrupted"),
        (TAKEN, agent(State.ERROR, Reason.API), log(), "failed"),
        (TAKEN, agent(State.WAITING, Reason.PERMISSION), log(), "taken"),
        (TAKEN, agent(State.WAITING, Reason.DIALOG), log("done"), "done"),
        (TAKEN, ended(lost=True), log(), "interrupted"),
        (TAKEN, ended(lost=True), log("done"), "done"),
        (TAKEN, RESUMED, log(), "interrupted"),
        (TAKEN, RESUMED, {}, "interrupted"),
        (TAKEN, DONE, {}, "done"),
        (TAKEN, STILL_DONE, {}, "interrupted"),
        (TAKEN, DONE, {"is_overtaken": True}, "interrupted"),
        (COMMAND, STILL_DONE, {}, "done"),
        (COMMAND, WORKS, {}, "taken"),
        (COMMAND, agent(State.ERROR, Reason.API), {}, "failed"),
        (PLAIN, agent(State.RUNNING, program="", worker=WorkerInfo()), {}, "typed"),
        (PLAIN, ended(program="", exit_code=0), {}, "done"),
        (PLAIN, ended(State.ERROR, program="", exit_code=3), {}, "failed"),
        (PLAIN, ended(program="", exit_code=0, killed=True), {}, "interrupted"),
        (TAKEN._replace(state=TurnState.FAILED), DONE, log("done"), "failed"),
    ],
)
def test_what_has_become_of_a_prompt(turn, found, known, state):
    assert advance(turn, Circumstances(found, NOW, **known)).state == state
