"""Reads an agent back from another veery's JSON, which is trusted no more than any other text."""

from contextlib import suppress
from typing import TypeVar

from veery.model import loose
from veery.model.agent import Agent, Place
from veery.model.checkout import Checkout
from veery.model.codec import from_json
from veery.model.errors import MALFORMED
from veery.model.evidence import Task
from veery.model.git_state import GitState
from veery.model.limit import Limit
from veery.model.loose import Json
from veery.model.queue import QueueState
from veery.model.sharing import Activity, FileOverlap, Loop
from veery.model.states import Attention, Reason, State
from veery.model.text import one_line
from veery.model.times import parse_iso
from veery.model.turn import Undelivered
from veery.model.usage import Usage
from veery.model.wire import agent_json
from veery.model.worker import WorkerInfo
from veery.model.workflow import Workflow

T = TypeVar("T")
_OWN_FIELDS = frozenset(agent_json(Agent("", "", "", State.UNKNOWN, 0)))


def _text(source: Json, key: str) -> str:
    return one_line(loose.text(source, key), 1000)


def _tasks(source: Json, key: str) -> tuple[Task, ...]:
    return tuple(
        Task(_text(task, "id"), _text(task, "type"), _text(task, "description"))
        for task in loose.tables(source, key)
    )


def _record(kind: type[T], fields: Json) -> T | None:
    """A field that this veery cannot read, such as a later one's new value, counts as unset."""
    readable: Json = {}
    for key, value in fields.items():
        with suppress(*MALFORMED):
            from_json(kind, {key: value})
            readable[key] = value
    return from_json(kind, readable) if fields else None


def _timed(kind: type[T], fields: Json, skew_s: float, *keys: str) -> T | None:
    """A record whose fields with these keys are times."""
    times = {key: parse_iso(fields.get(key)) for key in keys}
    return _record(kind, fields and fields | {k: at and at + skew_s for k, at in times.items()})


def agent_from(fields: Json, host: str, skew_s: float) -> Agent:
    """`skew_s` is how far this machine's clock is ahead of the host's."""
    state, reason, attention = (_text(fields, key) for key in ("state", "reason", "attention"))
    since, active_at = parse_iso(fields.get("since")), parse_iso(fields.get("last_activity_at"))
    place = loose.table(fields, "tmux")
    where = (_text(fields, key) for key in ("project", "project_path", "worktree", "branch"))
    checkout = Checkout(*where)
    undelivered = (_record(Undelivered, each) for each in loose.tables(fields, "undelivered"))
    return Agent(
        id=f"{host}:{_text(fields, 'id')}",
        name=_text(fields, "name"),
        program=_text(fields, "agent"),
        state=State(state) if state in list(State) else State.UNKNOWN,
        since=since + skew_s if since else 0,
        reason=Reason(reason) if reason in list(Reason) else None,
        detail=_text(fields, "detail"),
        certain=fields.get("confidence") == "certain",
        attention=Attention(attention) if attention in list(Attention) else None,
        dialog_id=_text(fields, "dialog_id") or None,
        last_activity_at=active_at and active_at + skew_s,
        pid=int(loose.number(fields, "pid") or 0) or None,
        session_id=_text(fields, "session_id"),
        task=_text(fields, "task"),
        last_prompt=_text(fields, "last_prompt"),
        cwd=_text(fields, "cwd"),
        checkout=checkout if checkout.project_path else None,
        host=host,
        tmux=Place(*(_text(place, key) for key in Place._fields)) if place else None,
        subagents=_tasks(fields, "subagents"),
        background=_tasks(fields, "background"),
        worker=_record(WorkerInfo, loose.table(fields, "worker")),
        undelivered=tuple(filter(None, undelivered)),
        headless=fields.get("headless") is True,
        workflow=Workflow(loose.table(fields, "workflow")) or None,
        activity=_timed(Activity, loose.table(fields, "activity"), 0, "updated_at"),
        loop=_record(Loop, loose.table(fields, "ralph")),
        overlaps=tuple(map(FileOverlap.parse, loose.tables(fields, "overlaps"))),
        git=_timed(GitState, loose.table(fields, "git"), skew_s, "checked_at", "updated_at"),
        limit=_timed(Limit, loose.table(fields, "limit"), skew_s, "resets_at"),
        queue=_timed(QueueState, loose.table(fields, "queue"), skew_s, "until"),
        usage=_record(Usage, loose.table(fields, "usage")),
        lost=fields.get("lost") is True,
        unknown_fields={key: value for key, value in fields.items() if key not in _OWN_FIELDS},
    )


def as_stale(agent: Agent) -> Agent:
    """The agent of a host that has fallen silent: its last state is no longer known to hold."""
    if agent.state is State.STOPPED:
        return agent
    stale = agent._replace(state=State.UNKNOWN, reason=Reason.STALE, detail=f"was {agent.state}")
    return stale._replace(certain=False, attention=None, dialog_id=None)
