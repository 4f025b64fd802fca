"""The fleet as JSON. Fields may be added here, and never removed."""

from collections.abc import Iterable

from veery.model.agent import Agent, Fleet, Group
from veery.model.codec import to_json
from veery.model.evidence import Task
from veery.model.loose import Json
from veery.model.times import iso

VERSION = 1


def _tasks(tasks: Iterable[Task]) -> list[Json]:
    return [{**task._asdict(), "started_at": iso(task.started_at)} for task in tasks]


def agent_json(agent: Agent) -> Json:
    checkout, place = agent.checkout, agent.tmux
    return {
        "id": agent.id,
        "name": agent.name,
        "agent": agent.program or None,
        "pid": agent.pid,
        "session_id": agent.session_id or None,
        "state": agent.state,
        "reason": agent.reason,
        "detail": agent.detail or None,
        "confidence": "certain" if agent.certain else "uncertain",
        "since": iso(agent.since),
        "needs_you": agent.needs_you,
        "attention": agent.attention,
        "task": agent.task or None,
        "last_prompt": agent.last_prompt or None,
        "last_activity_at": iso(agent.last_activity_at),
        "dialog_id": agent.dialog_id,
        "cwd": agent.cwd or None,
        "project": checkout and checkout.project,
        "project_path": checkout and checkout.project_path,
        "worktree": checkout and checkout.worktree,
        "branch": checkout and checkout.branch,
        "host": agent.host,
        "tmux": place and {key: value or None for key, value in place._asdict().items()},
        "headless": agent.headless,
        "subagents": _tasks(agent.subagents),
        "background": _tasks(agent.background),
        "worker": agent.worker and to_json(agent.worker),
        "undelivered": [to_json(prompt) for prompt in agent.undelivered],
        "workflow": agent.workflow.json if agent.workflow else None,
        "activity": agent.activity and agent.activity.json(),
        "ralph": agent.loop and agent.loop._asdict(),
        "overlaps": [overlap.json() for overlap in agent.overlaps],
        "git": agent.git and agent.git.json(),
        "limit": agent.limit and agent.limit.json(),
        "queue": agent.queue and agent.queue.json(),
        "usage": agent.usage and agent.usage.json(),
        "lost": agent.is_lost,
        **agent.unknown_fields,
    }


def group_json(group: Group) -> Json:
    return {**group._asdict(), "updated_at": iso(group.updated_at), "needs_you": group.needs_you}


def fleet_json(fleet: Fleet) -> Json:
    return {
        "version": VERSION,
        "agents": [agent_json(agent) for agent in fleet.agents],
        "groups": [group_json(group) for group in fleet.groups],
        "subscriptions": [quota.json() for quota in fleet.quotas],
        "daily_budget": fleet.budget and fleet.budget.json(),
        "warnings": list(fleet.warnings),
    }
