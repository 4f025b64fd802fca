"""The differences between one fleet and the next. Pure."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from veery.model.agent import Agent
from veery.model.loose import Json
from veery.model.usage import Usage
from veery.model.wire import agent_json

_ACTIVITY_STEP_S = 60  # activity alone is a change only this often
_USAGE_STEP_S = 10  # and the usage alone this often


class Change(NamedTuple):
    kind: str  # added, changed or removed
    agent: Agent
    before: Agent | None


class Changes:
    def __init__(self, agents: Iterable[Agent], at: float) -> None:
        self._reported = {agent.id: agent for agent in agents}
        self._usage_at = at

    def since_last(self, agents: Iterable[Agent], at: float) -> Iterator[Change]:
        now = {agent.id: agent for agent in agents}
        if with_usage := abs(at - self._usage_at) >= _USAGE_STEP_S:
            self._usage_at = at
        for id in [id for id in self._reported if id not in now]:
            gone = self._reported.pop(id)
            yield Change("removed", gone, gone)
        for id, agent in now.items():
            before = self._reported.get(id)
            if before is None or (before != agent and _differs(before, agent, with_usage)):
                self._reported[id] = agent
                yield Change("changed" if before else "added", agent, before)


def _differs(before: Agent, after: Agent, with_usage: bool) -> bool:
    def essence(agent: Agent) -> Json:
        git = agent.git and agent.git.timeless()
        usage = (with_usage and agent.usage) or Usage()
        return agent_json(agent._replace(since=0, last_activity_at=None, git=git, usage=usage))

    moved = abs((after.last_activity_at or 0) - (before.last_activity_at or 0)) >= _ACTIVITY_STEP_S
    new_turn = after.attention is not None and after.since - before.since > 1
    return moved or new_turn or essence(before) != essence(after)
