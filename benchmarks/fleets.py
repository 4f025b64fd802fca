"""Fleets of real processes in real tmux panes, with evidence in Claude Code's formats."""

import contextlib
import json
import sys
import time

import psutil

from tests.support.standin import StandIn, billed, reply, tool_result, tool_use, turn_end, user

# As in a real transcript, bookkeeping lines dwarf the messages and come after them.
_SNAPSHOT = '{"parentUuid":"x","isSidechain":false,"attachment":{"text":"%s"}}\n' % ("s" * 60_000)
_SMALL = '{"type":"last-prompt","lastPrompt":"Add sales tax"}\n' * 5


def _past_turn(agent):
    call = billed(tool_use("c", message=f"msg_{agent.session_id}", command="ls"))
    agent.write(user("Add sales tax"), call, tool_result("c"), billed(reply()), turn_end())
    agent.hook("SessionStart", source="startup").hook("UserPromptSubmit", prompt="Add sales tax")
    for name in ("PreToolUse", "PostToolUse"):
        for call in range(4):
            agent.hook(name, tool_name="Bash", tool_input={"command": "ls"}, tool_use_id=f"c{call}")
    agent.hook("Stop", last_assistant_message="Finished.", background_tasks=[])


def grow(box, agents, size):
    """Add to `agents` until there are `size`: half of them done, the rest working or asking."""
    if not agents and box.cwd == box.home:
        box.repository()
    while len(agents) < size:
        session, count = f"s{len(agents) // 50}", min(size - len(agents), 50 - len(agents) % 50)
        panes = [box.pane("sleep", "36000", session=session, size=(80, 24))]
        window = [
            "new-window",
            "-dP",
            "-F",
            "#{pane_id}",
            "-t",
            f"={session}:",
            "sleep",
            "36000",
            ";",
        ]
        panes += box.tmux(*window * (count - 1)).split() if count > 1 else []
        for pane in panes:
            agent = StandIn(box, f"agent-{len(agents)}", pane=pane)
            _past_turn(agent)
            (agent.done, agent.working, agent.done, agent.asking)[len(agents) % 4]()
            with agent.transcript.open("a") as file:
                file.write(_SNAPSHOT + _SMALL)
            agents.append(agent)
    listed = box.json("ls")
    assert len(listed["agents"]) == size and not listed["warnings"], json.dumps(listed)[:2000]
    return agents


def cpu_seconds(pid):
    """Its own, and that of the programs that it has run."""
    return sum(psutil.Process(pid).cpu_times()[:4])


def idle_share(pid, pass_time=time.sleep):
    """Percent of one core, over a minute, which holds whole rounds of what is done now and then."""
    before = cpu_seconds(pid)
    pass_time(60)
    return (cpu_seconds(pid) - before) / 60 * 100


def megabytes(pid):
    return psutil.Process(pid).memory_info().rss / 2**20


def peak_megabytes(box, *words):
    """Of one run of a command. It is measured from a small parent, whose size a child inherits."""
    probe = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    kilobytes = int(box.run(sys.executable, "-c", probe, *words, timeout=600).stdout)
    return kilobytes / (2**20 if sys.platform == "darwin" else 2**10)


@contextlib.contextmanager
def counting_calls(box, program):
    """Yields a function that says how often `program` has been started since it was last asked."""
    link, tally = box.bin / program, box.root / "tally"
    real = link.resolve()
    link.unlink()
    link.write_text(f'#!/bin/sh\necho >>{tally}\nexec {real} "$@"\n')
    link.chmod(0o755)

    def calls():
        count = tally.stat().st_size
        tally.write_text("")
        return count

    tally.write_text("")
    try:
        yield calls
    finally:
        link.unlink()
        link.symlink_to(real)
