"""What several agents see of one workflow."""

from veery.workflow.state import State, view, views


def test_each_sees_the_same_as_alone():
    tasks = {"owner": "planner", "at": 2, "items": [{"title": "Tax", "status": "active"}]}
    logged = [{"type": "Plan", "owner": "logger", "at": 1}, {"type": "Anyone", "at": 3}]
    state = State({"step": "build", "task_lists": [tasks], "logged": logged})
    subagents = [{"type": "Explore", "owner": "lead", "at": 2}]
    callers = ["planner", "logger", "lead", "one", "another"]
    found = views(state, subagents, callers)
    assert found == [view(state, subagents, caller) for caller in callers]
    assert [each.agent_text() for each in found[1:4]] == ["Plan +1", "Explore +1", "Anyone"]
    assert [each.progress for each in found[:2]] == ["0/1", ""]
