"""Tells the user that an agent needs them or a budget runs out, once for each transition."""

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import MappingProxyType
from typing import NamedTuple

from veery.config.keys.watcher import AWAY_AFTER, NOTIFY_ON
from veery.config.settings import Settings
from veery.fleet import reported
from veery.model import wording
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.model.states import ICONS, Attention, Reason, State
from veery.model.usage import NEARLY_SPENT, DailyBudget
from veery.model.usage_wording import agent_cost, budget_text
from veery.store import muted
from veery.store.format import Format
from veery.watcher.channels import Notification, send
from veery.watcher.held_posts import Held, is_out_of_reach, still_held
from veery.watcher.posts import Posts, channels_in
from veery.watcher.task import Task, Update

_DELAY_S = 0.7  # another hook may answer the dialog, or send the agent back to work
_MAX_AGE_S = 30.0  # what is older when the watcher first sees an agent is not announced
_CONNECTING_S = 60.0  # so long after its start, the watcher may not know other hosts' agents
_BUDGET = "budget"
_BUDGETS_KEPT = 500
_ASKS = {
    Reason.PERMISSION: "needs permission",
    Reason.QUESTION: "has a question",
    Reason.PLAN: "has a plan for you",
    Reason.STARTUP: "waits at a start-up dialog",
}
_DID = {Attention.BLOCKED: "waits for you", Attention.FAILED: "failed", Attention.DONE: "is done"}


class _Notified(NamedTuple):
    agents: dict[str, float]  # when each agent's last transition was dealt with
    limits: tuple[str, ...] = ()  # the latest that have been told of
    budgets: tuple[str, ...] = ()  # likewise
    held: Mapping[str, Held] = MappingProxyType({})  # by agent


_FORMAT = Format("notified.json", _Notified)


class Notifications(Task):
    holds_posts = False  # for which the watcher has to stay

    def __init__(self) -> None:
        self._notified, self._limits, self._budgets, held = _FORMAT.load() or _Notified({})
        self._held = dict(held)
        self._started = time.monotonic()
        self._before: dict[str, Attention | None] = {}
        self._noticed: dict[str, float] = {}
        self._sender = ThreadPoolExecutor(1)
        self._posts = Posts()

    def run(self, update: Update) -> float | None:
        agents, now = (*update.fleet.agents, *update.remote), time.monotonic()
        new = [agent for agent in agents if self._is_new(agent, update.fleet.now)]
        self._noticed = {agent.id: self._noticed.get(agent.id, now) for agent in new}
        due = [agent for agent in new if now - self._noticed[agent.id] >= _DELAY_S]
        self._before = {agent.id: _news(agent) for agent in agents}
        settings, held_before = update.context.settings, dict(self._held)
        budgets = _about_budgets(agents, update.fleet.budget)
        if spent := budgets.keys() - {*self._budgets}:
            self._budgets = (*self._budgets[-_BUDGETS_KEPT:], *spent)
        costs = [budgets[key] for key in sorted(spent) if not _is_muted(budgets[key].agent)]
        waits = [_about(agent) for agent in due if self._announces(agent, update)]
        unanswered, next_post_s = self._release(agents, update)
        self.holds_posts = bool(next_post_s)
        if spent or due or self._held != held_before:
            self._record(due, update)
        for each in (*costs, *waits):
            self._sender.submit(send, each, settings, update.clients)
        for each in (*costs, *unanswered):
            self._posts.send(each, settings)
        delays = (_DELAY_S - (now - at) for at in self._noticed.values())
        return min((*delays, *next_post_s), default=None)

    def _announces(self, agent: Agent, update: Update) -> bool:
        """Whether to tell of a transition here. Its post is held even for the pane in focus."""
        del self._noticed[agent.id]
        self._held.pop(agent.id, None)
        if not _is_wanted(agent, update.context.settings):
            return False
        in_focus = update.in_focus(agent)
        is_told = not in_focus and self._is_first(agent)
        if (is_told or (in_focus and agent.needs_you)) and channels_in(update.context.settings):
            self._held[agent.id] = Held(_news(agent) or "", update.fleet.now, agent.dialog_id)
        return is_told

    def _release(
        self, agents: Sequence[Agent], update: Update
    ) -> tuple[list[Notification], list[float]]:
        """The held posts that are due, and the seconds until each of the others is."""
        settings, now = update.context.settings, update.fleet.now
        if time.monotonic() - self._started > _CONNECTING_S:
            self._held = {id: held for id, held in self._held.items() if id in self._before}
        released, left = [], []
        for agent in [agent for agent in agents if agent.id in self._held]:
            held = still_held(self._held.pop(agent.id), agent, _news(agent), now)
            if held is None or _is_muted(agent):
                continue
            if is_out_of_reach(agent) or agent.id in self._noticed:
                self._held[agent.id] = held
            elif (left_s := held.since + settings.get(AWAY_AFTER) - now) > 0:
                self._held[agent.id] = held
                left.append(left_s)
            else:
                released.append(_about(agent))
        return released, left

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
            _FORMAT.save(_Notified(self._notified, self._limits, self._budgets, self._held))

    def finish(self, *, replaced: bool) -> None:
        self._sender.shutdown()


def _news(agent: Agent) -> Attention | None:
    """A limit is told of even if nobody needs you for it."""
    is_limited = agent.limit and (agent.limit.resets_at or 0) > time.time()
    return agent.attention or (Attention.FAILED if is_limited else None)


def _is_muted(agent: Agent | None) -> bool:
    names = {muted.EVERYONE, *((agent.id, agent.host and agent.target) if agent else ())}
    return not names.isdisjoint((muted.FORMAT.load() or muted.Muted(())).agents)


def _is_wanted(agent: Agent, settings: Settings) -> bool:
    if agent.is_stopped_at_budget:
        return False  # which has been told of
    unattended = agent.headless or (agent.worker and agent.worker.started_by_agent)
    if unattended and agent.attention is Attention.DONE:
        return False
    return _news(agent) in settings.get(NOTIFY_ON) and not _is_muted(agent)


def _about(agent: Agent) -> Notification:
    event = _news(agent) or ""
    what = (agent.reason and _ASKS.get(agent.reason)) or _DID[agent.attention or Attention.DONE]
    if agent.queue and agent.queue.paused and not (agent.limit or agent.state is State.WAITING):
        headline = f"{ICONS[State.ERROR]} {agent.target} is held up"
        return Notification(event, headline, agent.queue.why, agent)
    what = f"is {wording.limit_text(agent)}" if wording.limit_text(agent) else what
    where = ", ".join(filter(None, (agent.project, wording.place_text(agent))))
    body = wording.detail_text(agent, time.time()) or agent.task
    return Notification(event, f"{ICONS[agent.state]} {agent.target} {what}", body, agent, where)


def _about_budgets(agents: Sequence[Agent], day: DailyBudget | None) -> dict[str, Notification]:
    """By a key that is new with each budget, and again when that is spent."""
    found = {}
    for agent in (agent for agent in agents if agent.is_near_budget):
        what = "has spent" if agent.is_over_budget else f"has spent {NEARLY_SPENT:.0%} of"
        title, body = f"{agent.target} {what} its budget", agent_cost(agent)
        body += "; `veery budget` lets it go on" * agent.is_over_budget
        found[f"{agent.id} {agent.budget_usd} {what}"] = Notification(_BUDGET, title, body, agent)
    if day and day.spent_usd >= NEARLY_SPENT * day.budget_usd:
        is_over = day.spent_usd >= day.budget_usd
        title = f"{'All' if is_over else format(NEARLY_SPENT, '.0%')} of the daily budget is spent"
        body = budget_text(day) + "; the queue starts no more" * is_over
        found[f"{day.resets_at} {day.budget_usd} {is_over}"] = Notification(_BUDGET, title, body)
    return found
