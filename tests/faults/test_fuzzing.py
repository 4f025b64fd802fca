"""Real files with values of other types and stray bytes in them, through the real commands."""

import json
import os
import random

from tests.support.faults import READERS, WRITERS, contents, restore
from tests.support.sharing import member, plant, publish
from tests.support.standin import stamp
from veery.model.wire import agent_json
from veery.remote.decode import agent_from

ROUNDS = int(os.environ.get("VEERY_TEST_FUZZ_ROUNDS", "5"))
ODD = [
    None,
    True,
    -1,
    0,
    1e300,
    10**30,
    float("nan"),
    float("inf"),
    "",
    "x",
    "\0",
    "\ud800",
    "\x1b[2J",
    "9999-12-31T23:59:59-23:59",
    [],
    [None],
    [[]],
    {},
    {"type": []},
]


def mutated(value, dice):
    if dice.random() < 0.06:
        return dice.choice(ODD)
    if isinstance(value, dict):
        return {k: mutated(v, dice) for k, v in value.items() if dice.random() > 0.02}
    return [mutated(item, dice) for item in value] if isinstance(value, list) else value


def spoiled(data, dice):
    """As a JSON document, as JSON lines, or else as bytes."""
    for pieces in ([data], data.splitlines()):
        try:
            return "".join(
                f"{json.dumps(mutated(json.loads(p), dice))}\n" for p in pieces if p
            ).encode()
        except ValueError:
            continue
    at = dice.randrange(len(data) + 1)
    return data[:at] + dice.randbytes(dice.randrange(3)) + data[at + dice.randrange(3) :]


def test_no_file_makes_a_command_fail(box, call, busy):
    box.configure('stale_after_minutes = 30\n[tmux]\nsockets = ["a"]\n')
    busy.asking()
    plant(box, publish(box), {"dana": member("Adding OAuth", stamp())})
    for command in (*WRITERS, ["team", "join", "--yes"], ["team", "sync"], *READERS):
        call(*command)
    loop = {
        "status": "running",
        "current_iteration": 2,
        "task": "Tax",
        "terminal_pid": busy.pid,
        "started_at": stamp(),
    }
    (box.cwd / ".claude").mkdir(exist_ok=True)
    (box.cwd / ".claude/loop-state.json").write_text(json.dumps(loop))
    (box.cwd / ".claude/ralph-loop.local.md").write_text("---\niteration: 1\n---\nTax\n")
    folders = (box.state, box.home / ".claude", box.home / ".config", box.cwd / ".claude")
    saved = {folder: contents(folder) for folder in folders}
    status = {
        "session_id": busy.session_id,
        "cwd": str(box.cwd),
        "workspace": {"current_dir": str(box.cwd)},
        "model": {"display_name": "Opus"},
        "context_window": {"used_percentage": 80},
        "rate_limits": {"five_hour": {"used_percentage": 90, "resets_at": 2e9}},
    }
    for seed in range(ROUNDS):
        print("seed", seed)
        dice = random.Random(seed)
        for folder, files in saved.items():
            restore(folder, {file: spoiled(data, dice) for file, data in sorted(files.items())})
        for command in (
            ["ls", "--json"],
            ["status"],
            ["team", "status"],
            ["workflow", "log"],
            ["activity"],
            ["workflow", "show"],
            ["setup", "--dry-run"],
            ["log", "phase", "build", "RED", "start"],
        ):
            done = call(*command, code=None)
            assert done.returncode == 0 or command[0] != "ls", done.stderr
            assert "\x1b" not in done.stdout, (command, done.stdout)
            if "--json" in command:
                json.loads(done.stdout, parse_constant=int)
        assert call("statusline", input=json.dumps(mutated(status, dice))).stdout.count("\n") == 1


def test_a_hosts_json(call, busy):
    for seed, entry in enumerate(json.loads(call("ls", "--json").stdout)["agents"] * 100):
        fields = mutated(entry, random.Random(seed))
        agent = agent_from(fields if isinstance(fields, dict) else {}, "far", 0)
        assert agent_json(agent)["host"] == "far" and "\x1b" not in agent.name + agent.detail
