"""How every surface puts an agent's state into words."""

from collections.abc import Iterable

from veery.model import sharing, workflow
from veery.model.agent import Agent
from veery.model.states import Attention, Reason, State
from veery.model.text import one_line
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


def tally(agents: Iterable[Agent]) -> dict[str, int]:
    """Each live agent once: under why it needs you, else as running, idle or unknown."""
    counts = dict.fromkeys((*Attention, State.RUNNING, State.IDLE, State.UNKNOWN), 0)
    for agent in agents:
        if agent.attention or agent.state in counts:
            counts[agent.attention or agent.state] += 1
        elif agent.state is State.ERROR and agent.reason is not Reason.EXIT:
            counts[State.IDLE] += 1  # its failure has been seen, and it is back at its prompt
    return {kind.value: number for kind, number in counts.items()}


def labels(agent: Agent) -> list[str]:
    """What the features add to an agent, each in a few words."""
    tags = [f"#{one_line(str(tag), 30)}" for tag in (agent.worker or {}).get("tags", ())]
    steps = workflow.label(agent.extras.get("workflow"), with_agents=not agent.subagents)
    return [*filter(None, [steps]), *sharing.labels(agent.extras), *tags]
