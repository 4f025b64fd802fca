"""The differences between one fleet and the next. Pure."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from veery.model.agent import Agent
from veery.model.loose import Json
from veery.model.wire import agent_json

_ACTIVITY_STEP_S = 60  # activity alone is a change only this often


class Change(NamedTuple):
    kind: str  # added, changed or removed
    agent: Agent
    before: Agent | None


class Changes:
    def __init__(self, agents: Iterable[Agent]) -> None:
        self._reported = {agent.id: agent for agent in agents}

    def since_last(self, agents: Iterable[Agent]) -> Iterator[Change]:
        now = {agent.id: agent for agent in agents}
        for id in [id for id in self._reported if id not in now]:
            gone = self._reported.pop(id)
            yield Change("removed", gone, gone)
        for id, agent in now.items():
            before = self._reported.get(id)
            if before is None or (before != agent and _differs(before, agent)):
                self._reported[id] = agent
                yield Change("changed" if before else "added", agent, before)


def _differs(before: Agent, after: Agent) -> bool:
    def essence(agent: Agent) -> Json:
        git = agent.git and agent.git.timeless()
        return agent_json(agent._replace(since=0, last_activity_at=None, git=git))

    moved = abs((after.last_activity_at or 0) - (before.last_activity_at or 0)) >= _ACTIVITY_STEP_S
    new_turn = after.attention is not None and after.since - before.since > 1
    return moved or new_turn or essence(before) != essence(after)
