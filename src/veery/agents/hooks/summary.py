"""Sums up the hook events of one process. Pure, and the same for every program."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from veery.agents.hooks.dialogs import SAME_MOMENT_S, open_asks
from veery.model import loose
from veery.model.codec import convert
from veery.model.events import DESCRIPTION, LAUNCHED, TASKS, Event, HookRecord, Kind
from veery.model.evidence import Claim, Life, Observation, Source, Task
from veery.model.states import Reason, State
from veery.model.text import TASK_LENGTH, one_line

_ENDINGS = {
    Kind.STOP: (State.IDLE, Reason.DONE),
    Kind.FAIL: (State.ERROR, Reason.API),
    Kind.INTERRUPT: (State.IDLE, Reason.INTERRUPTED),
}
_WORK = {Kind.PROMPT, Kind.WAKE, Kind.TOOL_START, Kind.ASK}


class Prompt(NamedTuple):
    """A prompt that a person gave. Of several, `max` picks the latest."""

    at: float = 0.0  # 0 if the source does not say when
    text: str = ""


class HookSummary(NamedTuple):
    """The state of one conversation, according to its hooks."""

    session_id: str
    claim: Claim
    cwd: str
    transcript: str
    task: str
    last_prompt: Prompt
    subagents: tuple[Task, ...]
    background: tuple[Task, ...]
    ended: Event | None


def by_session(events: Sequence[Event]) -> dict[str, list[Event]]:
    """The events by session id. The conversation with the newest event comes last."""
    sessions: dict[str, list[Event]] = {}
    for event in events:
        sessions[event.session_id] = sessions.pop(event.session_id, [])
        sessions[event.session_id].append(event)
    return sessions


def current_session(events: Sequence[Event]) -> list[Event]:
    """The events of the conversation that speaks for a process which may hold several."""
    if len({event.session_id for event in events}) < 2:
        return list(events)
    replaced_at = max(
        (e.at for e in events if e.kind is Kind.SESSION_START and e.reason in ("clear", "resume")),
        default=0,
    )

    def rank(session: list[Event]) -> tuple[bool, bool, bool, float]:
        hooks, last = summarize(session), session[-1].at
        live = not hooks.ended and last >= replaced_at
        state = hooks.claim.state if live else None
        return live, state is State.WAITING, state is State.RUNNING, last

    return max(by_session(events).values(), key=rank)


def summarize(
    events: Sequence[Event],
    answered: Callable[[Event], bool] = lambda ask: False,
    finished: Callable[[Task], bool] = lambda subagent: False,
) -> HookSummary:
    """Sum up one conversation. `answered` and `finished` add what only other sources saw."""
    hooks, asks = _summarize_cached(_EventsKey(events))
    if not asks and not hooks.subagents:
        return hooks
    subagents = tuple(task for task in hooks.subagents if not finished(task))
    working = {"", *(task.id for task in subagents)}
    started = {event.subagent for event in events if event.kind is Kind.SUBAGENT_START}
    live = (ask for ask in asks if ask.subagent in working or ask.subagent not in started)
    still_open = [ask for ask in live if not answered(ask)]
    claim = hooks.claim
    if still_open:
        ask = min(still_open, key=lambda ask: (not ask.tool, ask.at))
        reason = Reason(ask.reason) if ask.reason in list(Reason) else Reason.DIALOG
        claim = _claim(ask, State.WAITING, reason)._replace(call=ask.call)
    elif subagents and claim.state is not State.RUNNING:
        note = f"{claim.note}, and a subagent has not stopped"
        at = max(claim.at, *(e.at for e in events if e.subagent in working))
        claim = Claim(Source.HOOKS, State.RUNNING, at, note=note, since=claim.since)
    return hooks._replace(claim=claim, subagents=subagents)


class _EventsKey:
    """Events as a cache key. A record that has not changed is the very same objects."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.events = tuple(events)

    def __hash__(self) -> int:
        return id(self.events[-1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _EventsKey) and self.events == other.events


@lru_cache(maxsize=1200)
def _summarize_cached(key: _EventsKey) -> tuple[HookSummary, list[Event]]:
    """The summary from the events alone, and the dialogs that they leave open."""
    events = key.events
    edges = [e for e in events if e.kind in (Kind.SESSION_START, Kind.SESSION_END, Kind.PROMPT)]
    main = [event for event in events if not event.subagent] or events
    prompts = (Prompt(e.at, e.detail) for e in events if e.kind is Kind.PROMPT and not e.subagent)
    hooks = HookSummary(
        session_id=events[-1].session_id,
        claim=_main_thread(events),
        cwd=next((e.cwd for e in reversed(main) if e.cwd), ""),
        transcript=next((e.transcript for e in reversed(main) if e.transcript), ""),
        task=one_line(next((e.detail for e in events if e.kind is Kind.PROMPT), ""), TASK_LENGTH),
        last_prompt=max(prompts, default=Prompt()),
        subagents=tuple(_running_subagents(events)),
        background=_background_tasks(events),
        ended=edges[-1] if edges and edges[-1].kind is Kind.SESSION_END else None,
    )
    return hooks, open_asks(events)


def _claim(event: Event, state: State, reason: Reason | None = None) -> Claim:
    return Claim(Source.HOOKS, state, event.at, reason, event.detail, event.name, event.at)


def _main_thread(events: Sequence[Event]) -> Claim:
    claim = Claim(Source.HOOKS, State.UNKNOWN, events[-1].at, note=events[-1].name)
    before_compacting = None
    calls_at = {event.call: event.at for event in events if event.kind is Kind.TOOL_START}
    endings = [n for n, event in enumerate(events) if event.kind in _ENDINGS and not event.subagent]
    for event in events[max(endings, default=0) :]:
        kind, at_rest = event.kind, claim.state in (State.IDLE, State.ERROR)
        if event.subagent:
            continue
        if kind is Kind.TOOL_END and at_rest:
            # The end of a call that began within the last turn does not begin another.
            began = calls_at.get(event.call, event.at - SAME_MOMENT_S)
            if began <= claim.at:
                continue
        if kind in _WORK or kind in (Kind.TOOL_END, Kind.COMPACT_START):
            if kind is Kind.COMPACT_START:
                before_compacting = claim if event.reason == "manual" or at_rest else None
            since = claim.since if claim.state is State.RUNNING else event.at
            detail = event.detail if kind in (Kind.TOOL_START, Kind.COMPACT_START) else ""
            claim = _claim(event, State.RUNNING)._replace(since=since, detail=detail)
        elif kind in _ENDINGS:
            left = [task for task in _listed_tasks(event) or () if task.get("kind") != "shell"]
            claim = _claim(event, *_ENDINGS[kind])._replace(final=not left)
        elif kind is Kind.COMPACT_END and before_compacting:
            rested = before_compacting.state is State.IDLE
            claim = before_compacting if rested else _claim(event, State.IDLE, Reason.READY)
            claim, before_compacting = claim._replace(at=event.at, note=event.name), None
        elif kind is Kind.SESSION_START:
            if claim.state is State.UNKNOWN or event.at > claim.at + SAME_MOMENT_S:
                claim = _claim(event, State.IDLE, Reason.READY)
        elif kind is Kind.AT_PROMPT and not at_rest:
            cut_off = claim.state is State.RUNNING
            reason = Reason.INTERRUPTED if cut_off else Reason.READY
            claim = _claim(event, State.IDLE, reason)._replace(detail="")
    return claim


def last_prompt(hooks: HookSummary | None, logged: Prompt) -> str:
    """The latest prompt that the hooks or the log know of, on one line."""
    return one_line(max(logged, hooks.last_prompt if hooks else logged).text, TASK_LENGTH)


def ended_observation(record: HookRecord, hooks: HookSummary) -> Observation:
    """An agent whose process is gone, as its hooks last reported it."""
    gone = Observation(record.agent_id, None, Life.DEAD, (hooks.claim,), pid=record.pid)
    told = convert(Observation, gone, hooks, last_prompt=hooks.last_prompt.text)
    return told._replace(active_at=record.events[-1].at, subagents=(), background=())


def _listed_tasks(event: Event) -> list[loose.Json] | None:
    return loose.tables(dict(event.extra), TASKS) if TASKS in event.extra else None


def _task(entry: loose.Json) -> Task:
    return Task(loose.text(entry, "id"), loose.text(entry, "type"), loose.text(entry, DESCRIPTION))


def _running_subagents(events: Sequence[Event]) -> list[Task]:
    launches = [e for e in events if DESCRIPTION in e.extra and e.subagent_type]
    launched = {e.extra[LAUNCHED]: e for e in launches if LAUNCHED in e.extra}
    claimed = {event.call for event in launched.values()}
    unclaimed = [e for e in launches if e.kind is Kind.TOOL_START and e.call not in claimed]
    active: dict[str, Task] = {}
    stopped: dict[str, float] = {}
    for event in events:
        if event.kind is Kind.SUBAGENT_START:
            launch = launched.get(event.subagent)
            earlier = (e for e in unclaimed if e.at <= event.at + SAME_MOMENT_S)
            same = [e for e in earlier if e.subagent_type == event.subagent_type]
            if not launch and same:
                unclaimed.remove(launch := same[0])
            description = launch.extra[DESCRIPTION] if launch else ""
            task = Task(event.subagent, event.subagent_type, description, event.at)
            active[task.id] = task
        elif event.subagent and (event.kind is Kind.SUBAGENT_STOP or event.kind in _ENDINGS):
            active.pop(event.subagent, None)
            stopped[event.subagent] = event.at
        elif event.kind is Kind.TOOL_END:
            unclaimed = [e for e in unclaimed if e.call != event.call]
        elif event.kind in _ENDINGS:
            listed = _listed_tasks(event)
            if listed is None:  # those in the foreground end with the turn
                active = {id: task for id, task in active.items() if id in launched}
                continue
            left = (_task(entry) for entry in listed if entry.get("kind") == "subagent")
            active = {
                task.id: task._replace(started_at=active.get(task.id, task).started_at)
                for task in left
                if task.id in active or task.id not in stopped
            }
    return list(active.values())


def _background_tasks(events: Sequence[Event]) -> tuple[Task, ...]:
    tasks: dict[str, Task] = {}
    for event in events:
        if (listed := _listed_tasks(event)) is not None:
            left = (_task(entry) for entry in listed if entry.get("kind") != "subagent")
            tasks = {task.id: tasks.get(task.id, task) for task in left}
        elif LAUNCHED in event.extra and not event.subagent_type:
            shell = Task(event.extra[LAUNCHED], "shell", event.extra.get(DESCRIPTION, ""), event.at)
            tasks[shell.id] = shell
    return tuple(tasks.values())
