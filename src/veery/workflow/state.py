"""One worktree's workflow, as it is stored and as one caller sees it. No I/O."""

from veery.model import loose
from veery.model.loose import Json
from veery.model.text import TASK_LENGTH, one_line
from veery.model.times import iso
from veery.model.workflow import PHASE_ICONS, SUPERVISOR_MARKS, Workflow, shows_to


class State:
    """Hook events arrive late, so each part has the time at which it was last set.

    An owner is the session id of an agent. Subagents that were not logged are no part of this:
    the fleet knows them.
    """

    def __init__(self, stored: Json) -> None:
        """A stored field of the wrong shape counts as unset."""
        self.supervisor = loose.text(stored, "supervisor")
        self.step = loose.text(stored, "step")
        self.step_hooked_by = loose.text(stored, "step_hooked_by")  # empty if a script set it
        self.step_at = loose.number(stored, "step_at") or 0
        self.phase = loose.text(stored, "phase")
        self.phase_of = loose.text(stored, "phase_of")  # the step that it belongs to
        self.phase_at = loose.number(stored, "phase_at") or 0
        self.chain = {step: str(place) for step, place in loose.table(stored, "chain").items()}
        self.progress = loose.table(stored, "progress")  # current, total, task, at
        self.logged = loose.tables(stored, "logged")  # type, named, task, at, owner, stopped
        self.task_lists = loose.tables(stored, "task_lists")  # owner, at, items; newest last
        self.cleared_at = loose.number(stored, "cleared_at") or 0
        self.updated_at = loose.number(stored, "updated_at") or 0
        self.applied = loose.text(stored, "applied").split()  # the ids of the latest updates

    def stored(self) -> Json:
        return vars(self) | {"applied": " ".join(self.applied)}


def view(state: State, subagents: list[Json], caller: str | None) -> Workflow:
    """`subagents` are those that the fleet knows of, each with `type`, `task`, `at` and `owner`."""
    seen = [entry for entry in subagents if (_at(entry) or state.cleared_at) >= state.cleared_at]
    entries = sorted(_merged(state.logged, seen), key=_at)
    agents = [
        {
            "type": _words(entry, "type") or "agent",
            "task": _words(entry, "task"),
            "startedAt": iso(_at(entry) or None),
            "owner": _words(entry, "owner"),
        }
        for entry in entries
    ]
    progress = _progress(state, caller)
    fields = {
        "supervisor": state.supervisor if state.supervisor in SUPERVISOR_MARKS else None,
        "activeStep": one_line(state.step, TASK_LENGTH) or None,
        "tddPhase": state.phase if state.phase in PHASE_ICONS else None,
        "activeAgents": agents,
        "activeAgent": next((agent for agent in agents if shows_to(agent, caller)), None),
        "chainState": dict(state.chain),
        "progress": {key: progress.get(key) for key in ("current", "total")} if progress else None,
        "currentTask": _words(progress, "task"),
        "lastUpdate": iso(max([state.updated_at, *map(_at, entries)]) or None),
        "caller": caller,
    }
    return Workflow(fields)


def views(state: State, subagents: list[Json], callers: list[str]) -> list[Workflow]:
    """The `view` of each caller. Those that own nothing all see the same."""
    entries = (*state.logged, *state.task_lists, *subagents)
    owners = {loose.text(entry, "owner") for entry in entries}
    alike = {each: each if each in owners else " " for each in callers}  # which is no owner
    shown = {each: view(state, subagents, each).json for each in set(alike.values())}
    return [Workflow(shown[alike[each]] | {"caller": each}) for each in callers]


def _at(entry: Json) -> float:
    return loose.number(entry, "at") or 0


def _words(entry: Json, key: str) -> str | None:
    return one_line(loose.text(entry, key), TASK_LENGTH) or None


def plain_name(name: str) -> str:
    """The name without the prefix of a plugin or a folder: `x:build` is `build`."""
    return name.removeprefix("/").rpartition(":")[2]


def _merged(logged: list[Json], seen: list[Json]) -> list[Json]:
    """An agent that is both logged and seen is one entry, with the task that was logged."""
    merged, left = [], list(seen)
    for entry in logged:
        if entry.get("stopped"):
            continue
        twins = [
            other
            for other in left
            if plain_name(loose.text(other, "type")).lower() == entry.get("named")
            and shows_to(entry, other.get("owner"))
        ]
        if twins:
            twin = min(twins, key=lambda other: other.get("task") != entry.get("task"))
            left.remove(twin)
            task = entry.get("task") or twin.get("task")
            entry = entry | {"type": twin["type"], "task": task}
        merged.append(entry)
    return merged + left


def _progress(state: State, caller: str | None) -> Json:
    """A script's word or the caller's task list, whichever is newer."""
    own = [tasks for tasks in state.task_lists if shows_to(tasks, caller)]
    items = loose.tables(own[-1], "items") if own else []
    if not items or _at(own[-1]) < _at(state.progress):
        return state.progress
    return {
        "current": sum(item.get("status") == "done" for item in items),
        "total": len(items),
        "task": next((item.get("title") for item in items if item.get("status") == "active"), ""),
    }
