"""One whole run of the status line, with the watcher running and a workflow under way."""

import itertools
import json
import sys
import time

from benchmarks.measuring import Figure, command, side_by_side
from tests.support import programs
from tests.support.sandbox import until
from tests.support.standin import StandIn, reply
from veery.model.status_command import compose
from veery.store import snapshot
from veery.system import paths

ROUNDS = 30


def _unchanged(box, what, payload):
    """The installed command, with the agent's clock going on."""
    installed, clock = (
        compose(str(box.bin / "veery"), "", inherit=False),
        itertools.count(1000, 2000),
    )

    def refresh():
        now = payload.replace('"total_duration_ms": 0', f'"total_duration_ms": {next(clock)}')
        command(box, "sh", "-c", installed, input=now.encode())()

    for _ in range(5):
        refresh()
        time.sleep(0.5)
    bare = command(box, "sh", "-c", f"printf x >{box.root}/file", input=payload.encode())
    own, shell = side_by_side(refresh, bare, rounds=200)
    return Figure(
        f"{what}, unchanged", own, baseline=("`sh -c 'printf x > file'`", shell), at_most=3
    )


def figures(box, agent, what, shows, rival=None):
    payload = json.dumps(
        {
            "session_id": agent.session_id,
            "transcript_path": str(agent.transcript),
            "cwd": str(box.cwd),
            "workspace": {"current_dir": str(box.cwd), "project_dir": str(box.cwd)},
            "model": {"id": "claude-opus", "display_name": "Opus"},
            "cost": {"total_cost_usd": 1.25, "total_duration_ms": 0},
            "more": "x" * 900,  # as long as the real one
            "context_window": {"used_percentage": 42},
        }
    )
    box.veery("workflow", "step", "build", "start")
    box.veery("log", "phase", "build", "RED", "start")

    def prepared():
        line = box.veery("statusline", input=payload).stdout
        counted = "changed" in (snapshot.FACTS.load(paths.key(str(box.cwd))) or {})
        return counted and "🔴 RED" in line and shows in line

    until(prepared, f"a snapshot, and {shows} in the line", 60)
    yield _unchanged(box, what, payload)
    contenders = [(box.bin / "veery", "statusline"), (sys.executable, "-c", "pass")]
    contenders += [(rival,)] if rival else []
    runs = (command(box, *words, input=payload.encode()) for words in contenders)
    own, python, *other = side_by_side(*runs, rounds=ROUNDS)
    yield Figure(what, own, baseline=("`python -c pass`", python), at_most=2.5)
    if other:
        yield Figure(what, own, baseline=("ccstatusline", other[0]), at_most=1 / 6)


def run(box):
    box.repository()
    box.configure("[statusline]\nlimit_percent = 75\n")
    agent = StandIn(box).working()
    rival = programs.provide(box, "ccstatusline")

    yield from figures(box, agent, "in a small repository", "✅", rival)

    box.repository("large")
    for number in range(50_000):
        file = box.cwd / f"part{number // 250}" / f"{number}.py"
        file.parent.mkdir(exist_ok=True)
        file.touch()
    box.run("sh", "-c", "git add . && git commit -qm more && echo >>cart.py", timeout=300)
    yield from figures(box, agent, "in a repository of 50,000 files", "📝 1")

    megabyte = (json.dumps(reply("x" * 900)).ljust(1023) + "\n").encode() * 1024
    with agent.transcript.open("ab") as file:
        file.writelines(megabyte for _ in range(500))
    yield from figures(box, agent, "and beside a transcript of 500 MB", "📝 1")
