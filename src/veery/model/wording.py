"""How every surface puts an agent's state into words."""

from collections.abc import Iterable

from veery.model.agent import Agent
from veery.model.states import Attention, State
from veery.model.times import span

QUIET_AFTER = 600.0
_WORDS = {State.WAITING: "waiting"}


def state_words(agent: Agent) -> str:
    """Such as `waiting: permission`, with `?` after a verdict that is uncertain."""
    words = _WORDS.get(agent.state, agent.state.value)
    words = f"{words}: {agent.reason}" if agent.reason else words
    return words if agent.certain or agent.state is State.UNKNOWN else f"{words}?"


def detail_words(agent: Agent, now: float) -> str:
    """The detail, after a word of warning if a running agent has long done nothing."""
    silence = now - (agent.last_activity_at or now)
    if agent.state is not State.RUNNING or not agent.program or silence < QUIET_AFTER:
        return agent.detail
    return " · ".join(filter(None, (f"quiet {span(silence)}", agent.detail)))


def place_words(agent: Agent) -> str:
    return f"{agent.tmux.session} {agent.tmux.pane}".strip() if agent.tmux else ""


def attention_words(agents: Iterable[Agent]) -> str:
    """Such as `2 blocked, 1 done`."""
    kinds = [agent.attention for agent in agents]
    return ", ".join(f"{kinds.count(kind)} {kind}" for kind in Attention if kind in kinds)
