"""Looking at an agent's pane counts as having seen it."""

import time

from veery.fleet.attention import mark_seen
from veery.model.agent import Agent
from veery.model.states import Attention
from veery.watcher.task import Task, Update

_GLANCE = 1.5  # tmux tells nobody of a change of pane, so a look must last about this long
_EAGER_FOR = 300  # after that the usual, slower poll will do


class Focus(Task):
    _glance_at: float | None = None

    def attend(self, moment: Update) -> float | None:
        """The marks wait for this, so between two glances it is done in a hurry."""
        now = time.monotonic()
        hurried = self._glance_at is None or now < self._glance_at
        unseen = [agent for agent in moment.fleet.agents if agent.tmux and _is_unseen(agent)]
        if seen := {a.id: a for a in unseen if moment.in_focus(a, hurried=hurried)}:
            mark_seen(seen.values())
            agents = (
                a._replace(attention=None) if a.id in seen else a for a in moment.fleet.agents
            )
            moment.fleet = moment.fleet._replace(agents=tuple(agents))
        lately = any(moment.fleet.now - agent.since < _EAGER_FOR for agent in unseen)
        if not (moment.in_view and lately):
            self._glance_at = None
            return None
        if self._glance_at is None or not hurried:
            self._glance_at = now + _GLANCE
        return self._glance_at - now


def _is_unseen(agent: Agent) -> bool:
    return agent.attention in (Attention.DONE, Attention.FAILED)
