"""What the tests of the release put in place, and look at."""

import json

from tests.support.sandbox import until
from tests.support.standin import tool_use, user

# The simulated agent answers the first, and asks a question about the second.
ANSWERED = "Totals are sometimes a cent off"
ASKED_ABOUT = "Retry invoices that could not be sent"

SLEEP = ("sleep", "600")
ECHO = ("sh", "-c", 'printf "> "; while read -r line; do echo "got $line"; done')
LOOP = {
    "iteration": 2,
    "max_iterations": 9,
    "status": "stuck",
    "task": "Add tax",
    "started_at": "2026-01-01T00:00:00Z",
    "terminal_pid": 1,
}


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


def program(file, script):
    put(file, f"#!/bin/sh\n{script}\n").chmod(0o755)


def without_watcher(box):
    put(box.state / "watcher.stopped", "")


def gated(gate, script):
    """A command that runs `script` once the file `gate` exists."""
    return "sh", "-c", f'until [ -e "$0" ]; do sleep 0.05; done; {script}', gate


def at_work(agent):
    """Makes a stand-in leave a skill, an edit, a subagent and a background task."""
    edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{agent.cwd}/cart.py"}}
    helper = {"subagent_type": "Explore", "description": "Find the rates"}
    task = {"id": "b1", "type": "shell", "command": "npm run dev"}
    agent.write(user("Add sales tax"))
    agent.hook("Stop", background_tasks=[task])
    agent.hook("UserPromptSubmit", prompt="Add sales tax")
    agent.hook("PreToolUse", tool_name="Skill", tool_input={"skill": "build", "args": "tax"})
    agent.hook("PostToolUse", **edit)
    agent.write(tool_use("a1", "Agent", **helper))
    agent.hook("PreToolUse", tool_name="Agent", tool_use_id="a1", tool_input=helper)
    agent.hook("SubagentStart", agent_id="a1", agent_type="Explore")
    return agent.presence("busy")


def hook_command(box):
    settings = json.loads((box.home / ".claude/settings.json").read_text())
    commands = [hook["command"] for group in settings["hooks"]["Stop"] for hook in group["hooks"]]
    return next(command for command in commands if "hook.sh" in command)


def fire(box, agent, event, **fields):
    """Runs the installed hook, as the stand-in's Claude Code would."""
    payload = {"hook_event_name": event, "session_id": agent.session_id, "cwd": str(agent.cwd)}
    payload |= {"transcript_path": str(agent.transcript), **fields}
    env = {"CLAUDE_PID": str(agent.pid)}
    done = box.run("sh", "-c", hook_command(box), input=json.dumps(payload), env=env)
    assert (done.stdout, done.stderr) == ("", "")


def prints(call, name, text):
    def logs():
        return call("logs", name).stdout

    until(lambda: text in logs(), f"{name} print {text!r}", explain=logs)


def assert_no_trouble(box):
    logs = [box.state / "logs" / name for name in ("errors.log", "watcher.log")]
    assert not (told := "".join(log.read_text() for log in logs if log.exists())), told
    assert not list(box.root.rglob("*.damaged-*"))
