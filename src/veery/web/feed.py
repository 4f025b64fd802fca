"""Keeps all that a page shows without asking, as items by key, and wakes the pages' streams."""

import asyncio
import itertools
import json
import threading
import time
from collections import defaultdict

from veery.model.agent import Agent
from veery.model.errors import NoSuchTarget, VeeryError
from veery.model.loose import Json
from veery.model.states import State
from veery.model.text import one_line, plain
from veery.operations.background import off_thread
from veery.operations.follow import Follower, Scan
from veery.operations.queue.keep_going import keep_going
from veery.operations.watcher import ensure_watcher
from veery.store.logs import log_crash
from veery.web import cards, rows

_TENDING_S = 20.0
_LOOKS_AFTER_S = (1, 4)  # at a new dialog, which its pane may draw late
_LOOK_AFTER_FAILURE_S = 15
_LOOKS_AT_ONCE = 3  # for each host, and for dialogs apart from replies


class Feed:
    """Items are `fleet`, and `agent:ID`, `card:ID` and `work:ID`. Use it on the event loop."""

    def __init__(self) -> None:
        self.items: dict[str, str] = {}  # as JSON; never changed, only replaced
        self.agents: dict[str, Agent] = {}
        self.scanned_at = time.time()
        self.changed = asyncio.Event()  # a new one takes its place each time
        self._items: dict[str, str] = {}  # the next, in the making
        self._follower = Follower(slowness=2)  # it runs all day, mostly for nobody
        self._thread: threading.Thread | None = None
        self._looks: dict[str, asyncio.Task[None]] = {}
        self._looking = defaultdict[object, asyncio.Semaphore](
            lambda: asyncio.Semaphore(_LOOKS_AT_ONCE)
        )

    def start(self) -> None:
        loop = asyncio.get_running_loop()
        self._thread = threading.Thread(target=self._follow, args=[loop], daemon=True)
        self._thread.start()

    async def stop(self) -> None:
        self._follower.stop()
        if thread := self._thread:
            await off_thread(lambda: thread.join(1))

    def agent(self, id: str) -> Agent:
        if id not in self.agents:
            raise NoSuchTarget("this agent is no longer listed")
        return self.agents[id]

    def put(self, key: str, value: Json | None) -> None:
        if value is None:
            self._items.pop(key, None)
        else:
            self._items[key] = _encode(value)
        self._announce()

    def refresh(self, agent_id: str = "") -> None:
        """Read the fleet again, and that agent's card."""
        self._follower.wake()
        if agent_id in self.agents:
            self._look_at(self.agents[agent_id])

    def _announce(self) -> None:
        if self._items != self.items:
            self.items = dict(self._items)
            self.changed.set()
            self.changed = asyncio.Event()

    def _follow(self, loop: asyncio.AbstractEventLoop) -> None:
        """In a thread of its own. An agent's words change with it, and with the minute."""
        known: dict[str, tuple[Agent, int, str]] = {}
        tended_at = -_TENDING_S
        try:
            for scan in self._follower:
                now, before = scan.fleet.now, known
                known, minute = {}, int(now // 60)
                for agent in (each for each in scan.agents if each.is_listed or each.is_lost):
                    old = before.get(agent.id)
                    is_same = old and old[:2] == (agent, minute)
                    row = old[2] if old and is_same else _encode(rows.agent_row(agent, now))
                    known[agent.id] = agent, minute, row
                loop.call_soon_threadsafe(self._take, scan, known)
                if time.monotonic() - tended_at >= _TENDING_S:
                    tended_at = time.monotonic()
                    ensure_watcher()
                    keep_going(scan.fleet)
        except Exception as error:
            if not loop.is_closed():
                notice = f"No longer live, after a bug in veery: see {log_crash(error)}"
                loop.call_soon_threadsafe(self.put, "fleet", {"notices": [notice]})

    def _take(self, scan: Scan, known: dict[str, tuple[Agent, int, str]]) -> None:
        before, self.agents = self.agents, {id: agent for id, (agent, _, _) in known.items()}
        for id in before.keys() - known.keys():
            del self._items[f"agent:{id}"]
            self._drop_card(id)
        for id, (agent, _, row) in known.items():
            self._items[f"agent:{id}"] = row
            old = before.get(id)
            if (old and cards.subject(old)) != cards.subject(agent):
                if old and old.dialog_id != agent.dialog_id:
                    self._drop_card(id)
                self._look_at(agent)
        self.scanned_at = scan.fleet.now
        notices = [one_line(warning, 400) for warning in scan.warnings]
        self.put("fleet", {"notices": notices, "limits": rows.limits(scan.fleet)})

    def _drop_card(self, id: str) -> None:
        self._stop_looking(id)
        self._items.pop(f"card:{id}", None)

    def _stop_looking(self, id: str) -> None:
        if look := self._looks.pop(id, None):
            look.cancel()

    def _look_at(self, agent: Agent) -> None:
        if cards.subject(agent) is None:
            self._drop_card(agent.id)
        else:
            self._stop_looking(agent.id)
            self._looks[agent.id] = asyncio.create_task(self._read_card(agent))

    async def _read_card(self, agent: Agent) -> None:
        is_dialog = agent.state is State.WAITING
        for pause_s in itertools.chain(_LOOKS_AFTER_S * is_dialog, itertools.repeat(None)):
            try:
                async with self._looking[agent.host, is_dialog]:
                    shown = await off_thread(lambda: cards.card(agent))
            except VeeryError as error:
                shown, pause_s = {"error": plain(str(error))}, pause_s or _LOOK_AFTER_FAILURE_S
            self.put(f"card:{agent.id}", shown)
            if pause_s is None:
                return
            await asyncio.sleep(pause_s)


def _encode(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"))
