"""How soon agents and colleagues learn of each other, with 50 worktrees that each have an agent."""

import json
import statistics
import time

from benchmarks import watching
from benchmarks.measuring import Figure, percentile
from tests.support.installed import stop_watcher
from tests.support.sandbox import until
from tests.support.sharing import colleague, publish, use_mcp, worktree
from tests.support.standin import StandIn

WORKTREES = 50
ROUNDS = 100


def run(box):
    stop_watcher(box)
    box.repository()
    folders = [worktree(box, f"task-{number}") for number in range(WORKTREES - 1)]
    for number, folder in enumerate(folders):
        agent = StandIn(box, f"agent-{number}", cwd=folder).working()
        agent.hook("PreToolUse", tool_name="Skill", tool_input={"skill": "build", "args": "tax"})
        for name in ("cart.py", "tax.py", "tests/test_tax.py"):
            agent.hook("PostToolUse", tool_name="Edit", tool_input={"file_path": name})
        box.veery("broadcast", f"Working on task {number}", cwd=folder)
    yield from locally(box, folder, WORKTREES)
    yield from _watched(box, [box.cwd, *folders])
    yield "with a team"
    yield _with_a_team(box)


def locally(box, folder, worktrees):
    return use_mcp(box, lambda tools: _through(tools, box, folder, worktrees))


async def _through(tools, box, folder, worktrees):
    assert len((await tools("get_activity"))["worktrees"]) == worktrees
    calls, by_tool, by_command = [], [], []

    async def seen_after(text, started):
        result = await tools.client.call_tool("get_activity", {})
        took = (time.perf_counter() - started) * 1000
        assert text in result.content[0].text
        return took

    for _ in range(ROUNDS):
        started = time.perf_counter()
        await tools.client.call_tool("get_activity", {})
        calls.append((time.perf_counter() - started) * 1000)
    for number in range(ROUNDS // 5):
        started = time.perf_counter()
        await tools("broadcast", message=f"by tool {number}")
        by_tool.append(await seen_after(f"by tool {number}", started))
        started = time.perf_counter()
        box.veery("broadcast", f"by command {number}", cwd=folder)
        by_command.append(await seen_after(f"by command {number}", started))
    median = statistics.median
    return [
        Figure("get_activity, at the SDK's client, median", median(calls), at_most=20),
        Figure("the same, 95th percentile", percentile(calls, 95)),
        Figure("from the tool broadcast to get_activity's answer", median(by_tool), at_most=100),
        Figure("from the start of `veery broadcast` to the same", median(by_command), at_most=100),
    ]


def _watched(box, folders):
    """The watcher looks for overlaps, and counts the changed files for each status line."""
    StandIn(box, "in-main").working()
    watcher = box.json("watcher", "start")["pid"]
    time.sleep(15)  # for its first look through the worktrees
    yield "the watcher"
    yield from watching.idle(watcher, WORKTREES)
    for folder in folders:
        box.veery("statusline", input=json.dumps({"cwd": str(folder)}), cwd=folder)
    time.sleep(5)
    yield "with a status line in each worktree"
    yield from watching.idle(watcher, WORKTREES)
    box.veery("watcher", "stop")


def _with_a_team(box):
    """The worst case: the reader has only just synced."""
    remote = publish(box)
    writer, reader = (colleague(box, remote, name, watcher=True) for name in ("dana", "lee"))
    for who in (writer, reader):
        box.veery("team", "join", "--yes", **who)
    time.sleep(3)  # for the first sync of each watcher
    started = time.perf_counter()
    box.veery("broadcast", "Adding OAuth", **writer)
    until(lambda: "Adding OAuth" in box.veery("team", "status", **reader).stdout, timeout=120)
    return Figure(
        "a broadcast, until a colleague has it", time.perf_counter() - started, "s", None, 65
    )
