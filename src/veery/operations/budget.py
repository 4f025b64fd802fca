"""Sets a worker's budget, and stops the worker once that is spent."""

from contextlib import suppress

from veery.agents import PROGRAMS
from veery.config.settings import Settings
from veery.model.agent import Agent, Fleet
from veery.model.errors import Refused, UsageError, VeeryError
from veery.model.usage_wording import agent_cost
from veery.operations.queue.keep_going import keep_going
from veery.operations.targets import refresh_agent
from veery.overview.fleet import current_fleet
from veery.overview.usage import with_usage
from veery.store import workers
from veery.system.polling import poll

_STOPS_WITHIN_S = 10.0


def check_budget(usd: float | None, program: str) -> None:
    if usd is not None and not 0 < usd < 1e9:
        raise UsageError("a budget is an amount of dollars above zero, such as 5 or 2.50")
    if usd and program not in PROGRAMS:
        raise UsageError(f"a budget is for {', '.join(PROGRAMS)}, whose tokens veery can count")


def set_budget(worker: Agent, usd: float | None) -> Agent:
    """None takes the budget away. What the worker has spent so far counts."""
    check_budget(usd, worker.program)
    workers.update(worker.id, budget_usd=usd, stopped_at_budget=False)
    return next((a for a in keep_going(current_fleet()).agents if a.id == worker.id), worker)


def require_budget(agent: Agent) -> None:
    (agent,) = with_usage(Fleet((agent,), (), (), 0), Settings.load()).agents
    if agent.is_over_budget:
        cause = f"{agent.name} has spent its budget ({agent_cost(agent)}); nothing was sent"
        raise Refused(cause, f"`veery budget {agent.name} USD` raises it.", code="over_budget")


def stop_at_budget(agent: Agent) -> None:
    """A worker that goes on, as with subagents in the background, is killed. It can be resumed.

    So is a headless one at once: after Ctrl-C it would exit as if it had finished.
    """
    from veery.operations.clean import kill
    from veery.operations.interrupt import interrupt

    workers.update(agent.id, stopped_at_budget=True)
    for waited in poll(_STOPS_WITHIN_S) if not agent.headless else ():
        with suppress(VeeryError):
            interrupt(agent, timeout_s=max(_STOPS_WITHIN_S - waited, 0))
            return
    if (now := refresh_agent(agent)).is_busy:
        kill([now])
