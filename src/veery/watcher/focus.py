"""Looking at an agent's pane counts as having seen it."""

from veery.fleet.attention import mark_seen
from veery.model.agent import Agent
from veery.model.states import Attention
from veery.watcher.duty import Moment

_GLANCE = 1.5  # tmux tells nobody of a change of pane, so a look must last about this long
_EAGER_FOR = 300  # after that the usual, slower poll will do


class Focus:
    def attend(self, moment: Moment) -> float | None:
        unseen = [agent for agent in moment.fleet.agents if agent.tmux and _is_unseen(agent)]
        if seen := {agent.id: agent for agent in unseen if moment.in_focus(agent)}:
            mark_seen(seen.values())
            agents = (
                a._replace(attention=None) if a.id in seen else a for a in moment.fleet.agents
            )
            moment.fleet = moment.fleet._replace(agents=tuple(agents))
        attached = any(pane.window_shown for pane in moment.scene.panes)
        lately = any(moment.fleet.now - agent.since < _EAGER_FOR for agent in unseen)
        return _GLANCE if attached and lately else None

    def finish(self, *, replaced: bool) -> None:
        pass


def _is_unseen(agent: Agent) -> bool:
    return agent.attention in (Attention.DONE, Attention.FAILED)
