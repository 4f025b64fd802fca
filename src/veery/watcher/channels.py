"""The ways in which a notification reaches the user."""

import html
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from veery.config.keys.watcher import NOTIFY_CHANNELS, NOTIFY_COMMAND
from veery.config.settings import Settings
from veery.model import wire, wording
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.model.states import ICONS, Attention, Reason
from veery.model.text import one_line
from veery.store.logs import log
from veery.system import clients, programs
from veery.system.clients import Client

_TIMEOUT = 10
_ASKS = {
    Reason.PERMISSION: "needs permission",
    Reason.QUESTION: "has a question",
    Reason.PLAN: "has a plan for you",
    Reason.STARTUP: "waits at a start-up dialog",
}
_DID = {Attention.BLOCKED: "waits for you", Attention.FAILED: "failed", Attention.DONE: "is done"}
_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend"


def words(agent: Agent) -> tuple[str, str]:
    """A title that says who and where, and a body that says for what."""
    what = (agent.reason and _ASKS.get(agent.reason)) or _DID[agent.attention or Attention.DONE]
    where = ", ".join(filter(None, (agent.project, wording.place_words(agent))))
    title = f"{ICONS[agent.state]} {agent.target} {what}" + (f" ({where})" if where else "")
    return one_line(title), agent.detail or agent.task


def send(agent: Agent, settings: Settings, attached: Sequence[Client]) -> None:
    title, body = words(agent)
    event = {"version": wire.VERSION, "event": agent.attention, "title": title, "body": body}
    ways: dict[str, Callable[[], None]] = {
        "tmux": lambda: clients.show_message(attached, f"{title}: {body}" if body else title),
        "bell": lambda: clients.ring_bell(attached),
        "desktop": lambda: _desktop(title, body),
    }
    chosen = [way for name, way in ways.items() if name in settings.get(NOTIFY_CHANNELS)]
    if command := settings.get(NOTIFY_COMMAND):
        line = json.dumps(event | wire.agent_json(agent)) + "\n"
        chosen.append(lambda: _run(["/bin/sh", "-c", command], line.encode()))
    for way in chosen:
        try:
            way()
        except (VeeryError, OSError) as error:
            log("watcher", f"cannot notify: {one_line(str(error))}")


def _desktop(title: str, body: str) -> None:
    with suppress(programs.NotInstalled):
        if sys.platform == "darwin":
            _run(["osascript", "-e", _APPLESCRIPT, "--", title, body])
        else:  # the body is markup, in which notify-send also reads backslash escapes
            text = html.escape(body, quote=False).replace("\\", "\\\\")
            _run(["notify-send", "--app-name=veery", "--", title, text])


def _run(command: list[str], stdin: bytes | None = None) -> None:
    done = programs.run(command, timeout=_TIMEOUT, stdin=stdin)
    if done.code:
        raise VeeryError(f"{command[0]} exited with {done.code}: {done.err}")
