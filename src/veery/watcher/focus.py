"""Looking at an agent's pane counts as having seen it."""

import time

from veery.fleet.attention import mark_seen
from veery.model.agent import Agent
from veery.model.states import Attention
from veery.watcher.task import Task, Update

_POLL_S = 1.5  # tmux tells nobody of a change of pane, so a visit must last about this long
_POLL_FOR_S = 300  # after that the usual, slower poll will do


class Focus(Task):
    _poll_at: float | None = None

    def run(self, update: Update) -> float | None:
        """The marks wait for this, so between two polls it is done in a hurry."""
        now = time.monotonic()
        hurried = self._poll_at is None or now < self._poll_at
        unseen = [agent for agent in update.fleet.agents if agent.tmux and _is_unseen(agent)]
        if seen := {a.id: a for a in unseen if update.in_focus(a, hurried=hurried)}:
            mark_seen(seen.values())
            every = update.fleet.agents
            agents = (a._replace(attention=None) if a.id in seen else a for a in every)
            update.fleet = update.fleet._replace(agents=tuple(agents))
        lately = any(update.fleet.now - agent.since < _POLL_FOR_S for agent in unseen)
        if not (update.in_view and lately):
            self._poll_at = None
            return None
        if self._poll_at is None or not hurried:
            self._poll_at = now + _POLL_S
        return self._poll_at - now


def _is_unseen(agent: Agent) -> bool:
    return agent.attention in (Attention.DONE, Attention.FAILED)
