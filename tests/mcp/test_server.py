import os

from tests.support.installed import stop_watcher
from tests.support.sharing import member, plant, publish, use_mcp, worktree
from tests.support.standin import StandIn, stamp
from veery.agents.calling import calling_agent
from veery.demo.stage import install_stand_in
from veery.fleet.gather import gather
from veery.mcp import results

READING = [
    "get_activity",
    "get_team_status",
    "list_worktrees",
    "get_ralph_status",
    "list_agents",
    "get_overlaps",
]


def test_seeing(box, call):
    stop_watcher(box)
    shop, tax = box.repository(), worktree(box, "tax")
    plant(box, publish(box), {"dana": member("x" * 9000, stamp())})
    call("team", "join", "--yes")
    other = StandIn(box, "other", cwd=tax).asking()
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
        assert len((await tools("list_agents", everywhere=True))["agents"]) == 2
        (overlap,) = (await tools("get_overlaps"))["overlaps"]
        assert (overlap["between"], overlap["merge"]) == (["shop", "tax"], "would conflict")
        (tax / ".claude/loop-state.json").write_text('{"iteration": 2, "status": "stuck"}')
        (loop,) = (await tools("get_ralph_status"))["loops"]
        assert (loop["id"], loop["iteration"], loop["status"]) == ("tax", 2, "stuck")
        assert "there is no folder" in await tools.refusal("get_activity", repository="/no/such")

    use_mcp(box, visit)


def test_controlling_on_the_older_protocol(box, call):
    stop_watcher(box)
    box.repository()
    install_stand_in(str(box.bin))
    StandIn(box, "by-hand").working()
    call("spawn", "plain", "--tmux", "--", "sleep", "600")

    async def visit(tools):
        assert "no worker" in await tools.refusal("kill", name="by-hand")
        assert "no agent program" in await tools.refusal("send", name="plain", text="y")
        assert (await tools("spawn", name="tax", worktree=True))["branch"] == "tax"
        assert next(a for a in gather().agents if a.name == "tax").worker["started_by_agent"]
        assert (await tools("send", name="tax", text="Hello"))["outcome"] == "delivered"
        assert (await tools("wait", name="tax"))["outcome"] == "needs_input"
        assert "at a dialog" in await tools.refusal("send", name="tax", text="1")
        call("answer", "tax", "allow")
        assert (await tools("wait", name="tax"))["outcome"] == "done"
        assert "NOTES.md" in (await tools("reply", name="tax"))["reply"]
        assert (await tools("kill", name="tax"))["outcome"] == "killed"

    use_mcp(box, visit, "--allow-control", mode="legacy")


def test_the_caller_is_named_or_an_ancestor(box, monkeypatch):
    first, second = StandIn(box, "first").working(), StandIn(box, "second").working()
    agents = gather().agents
    assert calling_agent(agents, {}) is None
    monkeypatch.setattr(os, "getppid", lambda: first.pid)
    assert calling_agent(agents, {"progressToken": 1}).name == "first"
    assert calling_agent(agents, {"threadId": second.session_id}).name == "second"


def test_a_long_result_is_cut_and_says_so():
    rows = [results.Activity(id=str(n), broadcast="x" * 500) for n in range(300)]
    packed = results.packed(results.Activities(worktrees=rows), [])
    assert len(packed.content[0].text) <= 48_000
    assert len(packed.structured_content["worktrees"]) + packed.structured_content["omitted"] == 300
