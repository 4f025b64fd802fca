"""The subagents and background shells that the hook events of a conversation leave running."""

from collections.abc import Sequence

from veery.agents.hooks.dialogs import SAME_MOMENT_S
from veery.model import loose
from veery.model.events import DESCRIPTION, LAUNCHED, TASKS, Event, Kind
from veery.model.evidence import Task

_ENDS_OF_TURN = (Kind.STOP, Kind.FAIL, Kind.INTERRUPT)


def listed_by(event: Event) -> list[loose.Json] | None:
    return loose.tables(dict(event.extra), TASKS) if TASKS in event.extra else None


def _task(entry: loose.Json) -> Task:
    return Task(loose.text(entry, "id"), loose.text(entry, "type"), loose.text(entry, DESCRIPTION))


def subagents(events: Sequence[Event]) -> list[Task]:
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
            active[event.subagent] = Task(
                event.subagent, event.subagent_type, description, event.at
            )
        elif event.subagent and (event.kind is Kind.SUBAGENT_STOP or event.kind in _ENDS_OF_TURN):
            active.pop(event.subagent, None)
            stopped[event.subagent] = event.at
        elif event.kind is Kind.TOOL_END:
            unclaimed = [e for e in unclaimed if e.call != event.call]
        elif event.kind in _ENDS_OF_TURN:
            listed = listed_by(event)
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


def background(events: Sequence[Event]) -> tuple[Task, ...]:
    tasks: dict[str, Task] = {}
    for event in events:
        if (listed := listed_by(event)) is not None:
            left = (_task(entry) for entry in listed if entry.get("kind") != "subagent")
            tasks = {task.id: tasks.get(task.id, task) for task in left}
        elif LAUNCHED in event.extra and not event.subagent_type:
            shell = Task(event.extra[LAUNCHED], "shell", event.extra.get(DESCRIPTION, ""), event.at)
            tasks[shell.id] = shell
    return tuple(tasks.values())
