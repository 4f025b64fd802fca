"""Tells the user that an agent needs them, once for each transition."""

import html
import json
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from veery.config.keys.watcher import NOTIFY_CHANNELS, NOTIFY_COMMAND, NOTIFY_ON
from veery.config.settings import Settings
from veery.fleet import reported
from veery.model import wire, wording
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.model.states import ICONS, Attention, Reason, State
from veery.model.text import one_line
from veery.store import muted
from veery.store.format import Format
from veery.store.logs import log
from veery.system import programs, tmux
from veery.system.tmux import Client
from veery.watcher.task import Task, Update

_DELAY_S = 0.7  # another hook may answer the dialog, or send the agent back to work
_MAX_AGE_S = 30.0  # what is older when the watcher first sees an agent is not announced
_TIMEOUT_S = 10
_ASKS = {
    Reason.PERMISSION: "needs permission",
    Reason.QUESTION: "has a question",
    Reason.PLAN: "has a plan for you",
    Reason.STARTUP: "waits at a start-up dialog",
}
_DID = {Attention.BLOCKED: "waits for you", Attention.FAILED: "failed", Attention.DONE: "is done"}
_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend"


class _Notified(NamedTuple):
    agents: dict[str, float]  # when each agent's last transition was dealt with
    limits: tuple[str, ...] = ()  # the latest that have been told of


_FORMAT = Format("notified.json", _Notified)


class Notifications(Task):
    def __init__(self) -> None:
        self._notified, self._limits = _FORMAT.load() or _Notified({})
        self._before: dict[str, Attention | None] = {}
        self._noticed: dict[str, float] = {}
        self._sender = ThreadPoolExecutor(1)

    def run(self, update: Update) -> float | None:
        agents, now = (*update.fleet.agents, *update.remote), time.monotonic()
        new = [agent for agent in agents if self._is_new(agent, update.fleet.now)]
        self._noticed = {agent.id: self._noticed.get(agent.id, now) for agent in new}
        due = [agent for agent in new if now - self._noticed[agent.id] >= _DELAY_S]
        self._before = {agent.id: _news(agent) for agent in agents}
        if due:
            silenced = set((muted.FORMAT.load() or muted.Muted(())).agents)
            wanted = []
            for agent in due:
                del self._noticed[agent.id]
                names = {muted.EVERYONE, agent.id, agent.host and agent.target}
                if not silenced & names and _is_wanted(agent, update) and self._is_first(agent):
                    wanted.append(agent)
            self._record(due, update)
            for agent in wanted:
                self._sender.submit(_send, agent, update.context.settings, update.clients)
        return min((_DELAY_S - (now - at) for at in self._noticed.values()), default=None)

    def _is_first(self, agent: Agent) -> bool:
        """Many agents at one limit make one notification. Their resets may be seconds apart."""
        limit, now = agent.limit, time.time()
        if not (limit and limit.resets_at and limit.resets_at > now):
            return True
        own = [
            f"{agent.program} {limit.kind} {limit.resets_at // 60 + step:.0f}"
            for step in (0, 1, -1)
        ]
        is_first = {*own}.isdisjoint(self._limits)
        self._limits = (*self._limits[-19:], own[0]) if is_first else self._limits
        return is_first

    def _is_new(self, agent: Agent, now: float) -> bool:
        if _news(agent) is None:
            return False
        if agent.id in self._noticed:
            return True
        notified = self._notified.get(agent.id, 0)
        if agent.id not in self._before:
            return agent.since > max(notified, now - _MAX_AGE_S)
        changed = self._before[agent.id] is not _news(agent)
        if changed and (agent.limit or (agent.queue and agent.queue.paused)):  # with an old state
            return True
        if agent.program == reported.PROGRAM or agent.host:  # times in whole seconds, or refreshed
            return changed and agent.since > notified - 1
        if notified > now or agent.since >= now:  # the clock has been set back
            return changed
        # Closing a menu brings back an old "done", and a short turn can fit between two scans.
        return agent.since > (notified if changed else max(notified, now - _MAX_AGE_S))

    def _record(self, agents: list[Agent], update: Update) -> None:
        self._notified = {id: at for id, at in self._notified.items() if id in self._before}
        self._notified |= {agent.id: update.fleet.now for agent in agents}
        with suppress(OSError, VeeryError):
            _FORMAT.save(_Notified(self._notified, self._limits))

    def finish(self, *, replaced: bool) -> None:
        self._sender.shutdown()


def _news(agent: Agent) -> Attention | None:
    """A limit is told of even if nobody needs you for it."""
    is_limited = agent.limit and (agent.limit.resets_at or 0) > time.time()
    return agent.attention or (Attention.FAILED if is_limited else None)


def _is_wanted(agent: Agent, update: Update) -> bool:
    unattended = agent.headless or (agent.worker and agent.worker.started_by_agent)
    if unattended and agent.attention is Attention.DONE:
        return False
    return _news(agent) in update.context.settings.get(NOTIFY_ON) and not update.in_focus(agent)


def _title_and_body(agent: Agent) -> tuple[str, str]:
    """A title that says who and where, and a body that says for what."""
    what = (agent.reason and _ASKS.get(agent.reason)) or _DID[agent.attention or Attention.DONE]
    if agent.queue and agent.queue.paused and not (agent.limit or agent.state is State.WAITING):
        return one_line(f"{ICONS[State.ERROR]} {agent.target} is held up"), agent.queue.why
    what = f"is {wording.limit_text(agent)}" if wording.limit_text(agent) else what
    where = ", ".join(filter(None, (agent.project, wording.place_text(agent))))
    title = f"{ICONS[agent.state]} {agent.target} {what}" + (f" ({where})" if where else "")
    return one_line(title), wording.detail_text(agent, time.time()) or agent.task


def _send(agent: Agent, settings: Settings, attached: Sequence[Client]) -> None:
    title, body = _title_and_body(agent)
    event = {"version": wire.VERSION, "event": _news(agent), "title": title, "body": body}
    channels: dict[str, Callable[[], None]] = {
        "tmux": lambda: tmux.show_message(attached, f"{title}: {body}" if body else title),
        "bell": lambda: tmux.ring_bell(attached),
        "desktop": lambda: _desktop(title, body),
    }
    chosen = [channels[name] for name in channels if name in settings.get(NOTIFY_CHANNELS)]
    if command := settings.get(NOTIFY_COMMAND):
        line = json.dumps(event | wire.agent_json(agent)) + "\n"
        chosen.append(lambda: _run(["/bin/sh", "-c", command], line.encode()))
    for channel in chosen:
        try:
            channel()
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
    done = programs.run(command, timeout_s=_TIMEOUT_S, stdin=stdin)
    if done.code:
        raise VeeryError(f"{command[0]} exited with {done.code}: {done.err}")
