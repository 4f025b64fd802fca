"""Decides when to tell the user that an agent needs them: once for each transition."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from veery.config.keys.watcher import NOTIFY_ON
from veery.fleet import reported
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.model.states import Attention
from veery.store import muted
from veery.store.format import Format
from veery.watcher import channels
from veery.watcher.task import Update

_HOLD = 0.7  # another hook may answer the dialog, or send the agent back to work
_NEWS_FOR = 30.0  # what is older when the watcher first sees an agent is not announced


class _Notified(NamedTuple):
    agents: dict[str, float]  # when each agent's last transition was dealt with


_FORMAT = Format("notified.json", _Notified)


class Notifications:
    def __init__(self) -> None:
        self._told = (_FORMAT.load() or _Notified({})).agents
        self._before: dict[str, Attention | None] = {}
        self._noticed: dict[str, float] = {}
        self._sender = ThreadPoolExecutor(1)

    def attend(self, moment: Update) -> float | None:
        agents, now = (*moment.fleet.agents, *moment.remote), time.monotonic()
        news = [agent for agent in agents if self._is_news(agent, moment.fleet.now)]
        self._noticed = {agent.id: self._noticed.get(agent.id, now) for agent in news}
        ripe = [agent for agent in news if now - self._noticed[agent.id] >= _HOLD]
        self._before = {agent.id: agent.attention for agent in agents}
        if ripe:
            self._record(ripe, moment)
            silenced = set((muted.FORMAT.load() or muted.Muted(())).agents)
            for agent in ripe:
                del self._noticed[agent.id]
                names = {muted.EVERYONE, agent.id, agent.host and agent.target}
                if not silenced & names and _is_wanted(agent, moment):
                    self._sender.submit(channels.send, agent, moment.settings, moment.clients)
        return min((_HOLD - (now - at) for at in self._noticed.values()), default=None)

    def _is_news(self, agent: Agent, now: float) -> bool:
        if agent.attention is None:
            return False
        if agent.id in self._noticed:
            return True
        told = self._told.get(agent.id, 0)
        if agent.id not in self._before:
            return agent.since > max(told, now - _NEWS_FOR)
        changed = self._before[agent.id] is not agent.attention
        if agent.program == reported.PROGRAM or agent.host:  # times in whole seconds, or refreshed
            return changed and agent.since > told - 1
        if told > now or agent.since >= now:  # the clock has been set back
            return changed
        # Closing a menu brings back an old "done", and a short turn can fit between two looks.
        return agent.since > (told if changed else max(told, now - _NEWS_FOR))

    def _record(self, agents: list[Agent], moment: Update) -> None:
        self._told = {id: at for id, at in self._told.items() if id in self._before}
        self._told |= {agent.id: moment.fleet.now for agent in agents}
        with suppress(OSError, VeeryError):
            _FORMAT.save(_Notified(self._told))

    def finish(self, *, replaced: bool) -> None:
        self._sender.shutdown()


def _is_wanted(agent: Agent, moment: Update) -> bool:
    unattended = agent.headless or (agent.worker and agent.worker.started_by_agent)
    if unattended and agent.attention is Attention.DONE:
        return False
    return agent.attention in moment.settings.get(NOTIFY_ON) and not moment.in_focus(agent)
