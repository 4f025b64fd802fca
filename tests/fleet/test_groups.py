import pytest

from veery.fleet.groups import roll_up
from veery.model.agent import Agent
from veery.model.states import Reason, State


def member(word, at):
    if word == "stale":
        return Agent("", "", "", State.UNKNOWN, at, Reason.STALE)
    return Agent("", "", "", State(word), at)


@pytest.mark.parametrize(
    ("members", "state", "updated_at"),
    [
        ("idle running waiting_for_input", "running", 3),
        ("error waiting_for_input idle", "waiting_for_input", 3),
        ("error idle stopped", "idle", 3),
        ("error stopped stale", "error", 2),
        ("stopped stopped", "stopped", 2),
        ("stopped stale", "unknown", 1),
        ("stale", "unknown", None),
        ("", "unknown", None),
    ],
)
def test_roll_up(members, state, updated_at):
    group = roll_up("", "", "", [member(word, at) for at, word in enumerate(members.split(), 1)])
    assert (group.state, group.updated_at) == (state, updated_at)
