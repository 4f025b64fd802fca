"""What the hooks do with no script."""

import json

import pytest

from tests.support.standin import StandIn
from veery.model.workflow import Workflow


@pytest.fixture
def agent(box):
    return StandIn(box).working()


def typed(agent, name, source="projectSettings"):
    agent.hook("UserPromptSubmit", prompt=f"/{name} now")
    agent.hook("UserPromptExpansion", command_name=name, command_source=source)


def picked(agent, name):
    agent.hook("PreToolUse", tool_name="Skill", tool_input={"skill": name})


def launch(agent, id, kind, description):
    given = {"subagent_type": kind, "description": description}
    agent.hook("PreToolUse", tool_name="Agent", tool_use_id=id, tool_input=given)
    agent.hook("SubagentStart", agent_id=id, agent_type=kind)


def used(agent, tool, result=None, **arguments):
    agent.hook("PostToolUse", tool_name=tool, tool_input=arguments, tool_response=result)


def labels(call):
    listed = json.loads(call("ls", "--json").stdout)["agents"]
    return {agent["name"]: Workflow(agent["workflow"] or {}).label() for agent in listed}


def test_a_command_is_the_step_until_the_next_plain_prompt(agent, call, show):
    picked(agent, "red")
    assert json.loads(call("ls", "--json").stdout)["agents"][0]["workflow"] is None
    typed(agent, "x:build")
    typed(agent, "tdd:red")
    assert labels(call) == {"shop-1": "build · 🔴 RED"}
    picked(agent, "green")
    typed(agent, "init", source="builtin")
    typed(agent, "veery:status", source="plugin")
    picked(agent, "simplify")
    agent.hook("UserPromptSubmit", prompt="<task-notification>done</task-notification>")
    agent.hook("UserPromptSubmit", prompt="from another agent", session_id="other")
    assert "build · 🟢 GREEN" in call("ls").stdout
    assert "build · 🟢 GREEN" in call("status", "shop-1").stdout
    agent.hook("UserPromptSubmit", prompt="/tmp/x is broken")
    shown = show()
    assert (shown["activeStep"], shown["tddPhase"], shown["supervisor"]) == (None, None, None)
    assert shown["chainState"] == {"build": "done"}


def test_a_defined_command_counts_by_its_prompt_and_under_a_built_in_name(box, agent, show):
    (box.cwd / ".claude/commands").mkdir(parents=True)
    (box.cwd / ".claude/commands/review.md").touch()
    agent.hook("UserPromptSubmit", prompt="/review")
    agent.hook("UserPromptSubmit", prompt="/undefined")
    assert show()["activeStep"] == "review"


def test_a_step_that_a_script_set_outlasts_prompts(agent, call, show):
    typed(agent, "build")
    call("workflow", "step", "build", "start")
    typed(agent, "build")
    agent.hook("UserPromptSubmit", prompt="go on")
    assert show()["activeStep"] == "build"


def test_events_that_are_folded_late_do_not_undo_a_script(agent, call):
    typed(agent, "plan")
    agent.hook("UserPromptSubmit", prompt="go on")
    typed(agent, "build")
    picked(agent, "red")
    call("log", "phase", "build", "GREEN", "start")
    assert labels(call) == {"shop-1": "build · 🟢 GREEN"}


def test_two_agents_each_see_their_own_subagents(box, agent, call):
    other = StandIn(box, "shop-2").working()
    for id in "abc":
        launch(agent, id, "Explore", f"Find {id}")
    launch(other, "d", "Plan", "Think")
    assert labels(call) == {"shop-1": "🤖 Explore: Find a +2", "shop-2": "🤖 Plan: Think"}
    agent.hook("SubagentStop", agent_id="a", agent_type="Explore")
    other.hook("SubagentStop", agent_id="d", agent_type="Plan")
    assert labels(call) == {"shop-1": "🤖 Explore: Find b +1", "shop-2": ""}


def test_an_agent_that_is_logged_and_seen_shows_once(agent, call, show):
    env = {"CLAUDE_CODE_SESSION_ID": agent.session_id}
    launch(agent, "a", "tax", "Seen")
    assert not call("log", "agent", "build", "tax", "starting: Logged", env=env).stderr
    assert labels(call) == {"shop-1": "🤖 tax: Logged ⚡"}
    agent.hook("SubagentStop", agent_id="a", agent_type="tax")
    assert (show()["activeAgents"], show()["supervisor"]) == ([], "intervening")
    assert not call("log", "agent", "build", "tax", "completed: it", env=env).stderr
    assert show()["supervisor"] == "watching"


def test_what_a_killed_agent_owned_ends_with_it(agent, call, show):
    typed(agent, "build")
    launch(agent, "a", "Explore", "Seen")
    call("log", "agent", "x", "Plan", "starting", env={"CLAUDE_CODE_SESSION_ID": agent.session_id})
    assert len(show()["activeAgents"]) == 2
    agent.kill()
    assert (show()["activeStep"], show()["activeAgents"]) == (None, [])


def test_the_task_list_gives_the_progress(agent, show):
    for id in "123":
        used(agent, "TaskCreate", {"task": {"id": id}}, subject=f"Task {id}")
    for id, status in (("1", "completed"), ("2", "in_progress"), ("3", "deleted")):
        used(agent, "TaskUpdate", taskId=id, status=status)
    shown = show(agent.session_id)
    assert (shown["progress"], shown["currentTask"]) == ({"current": 1, "total": 2}, "Task 2")
    assert show("another")["progress"] is None

    used(agent, "TodoWrite", todos=[{"content": "Only", "status": "completed"}])
    assert show(agent.session_id)["progress"] == {"current": 1, "total": 1}
    agent.hook("UserPromptSubmit", prompt="something else")
    assert show(agent.session_id)["progress"] is None
