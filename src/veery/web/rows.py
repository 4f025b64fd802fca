"""What the page's list shows of an agent and of the fleet. Pure."""

from veery.model import usage_wording, wording
from veery.model.agent import Agent, Fleet
from veery.model.loose import Json
from veery.model.text import one_line


def is_agent_program(agent: Agent) -> bool:
    """What is typed into any other, such as a shell, could be a command line."""
    return agent.program not in ("", "reported")


def takes_prompts(agent: Agent) -> bool:
    return is_agent_program(agent) and not (agent.has_ended or agent.headless)


def _possible(agent: Agent) -> str:
    place = agent.checkout
    has_work = agent.git is not None or bool(agent.worker and agent.worker.worktree)
    has_work |= bool(place and place.worktree != place.project_path)
    actions = {
        "send": takes_prompts(agent),
        "interrupt": agent.is_busy,
        "check": has_work,
        "land": has_work and not agent.is_queued,
        "kill": not agent.has_ended,
        "resume": agent.has_ended and bool(agent.worker or agent.is_lost),
        "delete": bool(agent.worker) or agent.has_ended,
    }
    return " ".join(name for name, is_possible in actions.items() if is_possible)


def agent_row(agent: Agent, now: float) -> Json:
    """Without the fields that are empty: a page loads hundreds of these."""
    git, at_host = agent.git, f"{agent.host}:" if agent.host else ""
    fields = {
        "name": one_line(agent.target),
        "program": agent.program,
        "state": agent.state,
        "status": wording.state_text(agent),
        "attention": agent.attention,
        "since": round(agent.since, 1),
        "detail": "" if agent.is_lost else wording.detail_text(agent, now),
        "task": wording.task_text(agent),
        "project": one_line(at_host + (agent.project or "other")),
        "branch": one_line(agent.branch),
        "git": wording.git_text(agent, now),
        "git_tone": git and ("bad" if git.needs_fix else "good" if git.ready else ""),
        "check": git and git.check,
        "context": usage_wording.context_text(agent),
        "cost": usage_wording.agent_cost(agent),
        "alerts": usage_wording.alerts(agent),
        "labels": wording.labels(agent),
        "subagents": [one_line(f"{each.type}: {each.description}") for each in agent.subagents],
        "waits": bool(agent.queue),
        "paused": agent.queue and agent.queue.paused,
        "worker": bool(agent.worker),
        "remote": bool(agent.host),
        "can": _possible(agent),
    }
    return {key: value for key, value in fields.items() if value}


def limits(fleet: Fleet) -> list[Json]:
    """Each window of a subscription, and the day's budget."""
    quotas, day = fleet.quotas, fleet.budget
    parts = [(usage_wording.quota_text(q, quotas, fleet.now), q.used_percent) for q in quotas]
    parts += [(usage_wording.budget_text(day), 100 * day.spent_usd / day.budget_usd)] if day else []
    return [{"text": text, "percent": round(percent)} for text, percent in parts]
