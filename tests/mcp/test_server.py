import importlib
import os

import pytest

from tests.support.installed import stop_watcher
from tests.support.sharing import member, plant, publish, use_mcp, worktree
from tests.support.standin import StandIn, billed, reply, stamp
from veery.fleet.scan import scan_fleet
from veery.operations.caller import calling_agent
from veery.worktrees import state, topic

READING = [
    "get_activity",
    "get_team_status",
    "list_worktrees",
    "get_ralph_status",
    "list_agents",
    "get_overlaps",
]


@pytest.fixture
def results():
    """Not imported at the top, where each test process would spend a second on the SDK."""
    return importlib.import_module("veery.mcp.results")


def test_seeing(box, call, results):
    stop_watcher(box)
    shop, tax = box.repository(), worktree(box, "tax")
    plant(box, publish(box), {"dana": member("x" * 9000, stamp())})
    call("team", "join", "--yes")
    box.configure("usage.models.own = {input = 1000, output = 0, context_window = 100}")
    other = StandIn(box, "other", cwd=tax).write(billed(reply(), 90, model="own")).asking()
    StandIn(box, "stranger", cwd=box.home).working()
    for folder in (shop, tax):
        (folder / "cart.py").write_text(folder.name)

    async def visit(tools):
        listed = (await tools.client.list_tools()).tools
        assert [tool.name for tool in listed] == [*READING, "broadcast"]
        assert [tool.name for tool in listed if tool.annotations.read_only_hint] == READING
        assert all(tool.output_schema and tool.description for tool in listed)

        await tools("broadcast", message="Prices")
        call("broadcast", "Adding tax", cwd=tax)
        other.hook("PreToolUse", tool_name="Skill", tool_input={"skill": "review"})
        found = await tools("get_activity")
        own, theirs = found["worktrees"]
        assert (own["own"], own["broadcast"], found["notice"]) == (True, "Prices", results.NOTICE)
        assert (theirs["skill"], theirs["broadcast"]) == ("review", "Adding tax")
        assert "own" not in theirs
        (dana,) = (await tools("get_team_status"))["team"]
        assert (dana["member"], len(dana["broadcast"])) == ("dana", 500)

        assert (await tools("list_worktrees"))["worktrees"][1]["agents"] == ["other"]
        (agent,) = (await tools("list_agents"))["agents"]
        assert (agent["name"], agent["reason"], agent["needs_you"]) == ("other", "permission", True)
        assert (agent["usage"]["cost_usd"], agent["alert"]) == (0.09, "context nearly full")
        state.refresh(topic.at(str(tax)))
        assert "1 not committed" in (await tools("list_agents"))["agents"][0]["git"]
        assert len((await tools("list_agents", everywhere=True))["agents"]) == 2
        (overlap,) = (await tools("get_overlaps"))["overlaps"]
        assert (overlap["between"], overlap["merge"]) == (["shop", "tax"], "would conflict")
        (tax / ".claude/loop-state.json").write_text('{"iteration": 2, "status": "stuck"}')
        (loop,) = (await tools("get_ralph_status"))["loops"]
        assert (loop["id"], loop["iteration"], loop["status"]) == ("tax", 2, "stuck")
        assert "there is no folder" in await tools.refusal("get_activity", repository="/no/such")

    use_mcp(box, visit)


def test_the_caller_is_named_or_an_ancestor(box, monkeypatch):
    first, second = StandIn(box, "first").working(), StandIn(box, "second").working()
    agents = scan_fleet().agents
    assert calling_agent(agents, {}) is None
    monkeypatch.setattr(os, "getppid", lambda: first.pid)
    assert calling_agent(agents, {"progressToken": 1}).name == "first"
    assert calling_agent(agents, {"threadId": second.session_id}).name == "second"


def test_a_long_result_is_cut_and_says_so(results):
    rows = [results.Activity(id=str(n), broadcast="x" * 500) for n in range(300)]
    packed = results.packed(results.Activities(worktrees=rows), [])
    assert len(packed.content[0].text) <= 48_000
    assert len(packed.structured_content["worktrees"]) + packed.structured_content["omitted"] == 300
