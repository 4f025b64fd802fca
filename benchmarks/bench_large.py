"""`veery ls --json` beside very large transcripts, and after very many hook events."""

import json
import time

from benchmarks import fleets
from benchmarks.measuring import Figure, command, side_by_side
from tests.support.sandbox import Sandbox
from tests.support.standin import NO_SUCH_PID, reply, tool_result, turn_end, user

LS = ("veery", "ls", "--json")


def _huge_transcript(agent):
    turn = agent.transcript.read_bytes()
    with agent.transcript.open("ab") as file:
        while file.tell() < 500 << 20:
            file.write(turn * 100)


def _huge_line(agent):
    agent.write(user("Read it"), tool_result("c", stdout="x" * (20 << 20)), reply(), turn_end())


def _huge_last_line(agent):
    agent.write({"type": "novel", "content": "x" * (20 << 20)})


def _old_transcripts(agent):
    for number in range(10_000):
        agent.transcript.with_name(f"old-{number}.jsonl").write_text("{}\n")


CASES = {
    "a 500 MB transcript": _huge_transcript,
    "a 20 MB line in the last turn": _huge_line,
    "a 20 MB line at the very end": _huge_last_line,
    "10,000 old transcripts": _old_transcripts,
}


def _spool(box, agents, first, count):
    for number in range(first, first + count):
        agent = agents[number % len(agents)]
        payload = {
            "hook_event_name": ("PreToolUse", "PostToolUse")[number // len(agents) % 2],
            "session_id": agent.session_id,
            "cwd": str(agent.cwd),
            "transcript_path": str(agent.transcript),
            "tool_name": "Bash",
            "tool_input": {"command": "make test"},
            "tool_use_id": f"call-{number // len(agents) // 2}",
        }
        header = f"1\0{agent.pid}\0{agent.pid}\0{agent.pane}\0\0\0"
        with open(f"{box.state}/spool/claude.{NO_SUCH_PID}.{number}", "w") as file:
            file.write(header + json.dumps(payload))


def run(box):
    agents = fleets.grow(box, [], 1)
    for what, enlarge in CASES.items():
        with Sandbox() as other:
            enlarge(fleets.grow(other, [], 1)[0])
            assert other.json("ls")["agents"][0]["reason"] == "done"
            large, small = side_by_side(command(other, *LS), command(box, *LS))
            yield Figure(what, large, baseline=("a small transcript", small), at_most=1.25)
            yield Figure(f"{what}, memory", fleets.peak_megabytes(other, *LS), "MB", at_most=80)

    fleets.grow(box, agents, 20)
    for first in range(0, 1_000_000, 100_000):
        _spool(box, agents, first, 100_000)
        began = time.monotonic()
        memory = fleets.peak_megabytes(box, *LS)
        assert not any((box.state / "spool").iterdir())
        if first == 0:
            yield Figure("folding a backlog of 100,000 events", time.monotonic() - began, "s")
            yield Figure("the same, memory", memory, "MB", at_most=80)
    used = sum(path.stat().st_blocks * 512 for path in box.state.rglob("*")) / 2**20
    yield Figure("the state folder after 1,000,000 events", used, "MB", at_most=20)
