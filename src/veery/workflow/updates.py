"""How each update changes a workflow. No I/O.

An update is JSON, so that it can wait on disk: `kind` names a function here, `at` is its time,
`owner` the session that it came from, and the rest is that function's to read.
"""

from collections.abc import Callable

from veery.model import loose
from veery.model.loose import Json
from veery.model.workflow import shows_to
from veery.workflow.state import State

_MAX_ENTRIES = 1000  # steps in the chain, and logged agents
_MAX_TASK_LISTS = 8


def apply(state: State, update: Json) -> None:
    """A hook's update yields to whatever was set after its event."""
    hooked = update["kind"] in _FROM_HOOKS
    if hooked and update["at"] < state.cleared_at:
        return
    if "step" in update:  # in any case, it is the step that the workflow already has
        known = (*state.chain, state.phase_of, *update.get("chain", ()), update["step"])
        update = update | {"step": next(s for s in known if s.lower() == update["step"].lower())}
    before = repr(vars(state))
    (_FROM_HOOKS if hooked else _FROM_SCRIPTS)[update["kind"]](state, update)
    if not hooked or repr(vars(state)) != before:
        state.updated_at = max(state.updated_at, update["at"]) if hooked else update["at"]


def _place(state: State, step: str, place: str, update: Json) -> None:
    chain = dict.fromkeys(update.get("chain", ()), "pending") | state.chain | {step: place}
    for old in [name for name in chain if name != step][: 1 - _MAX_ENTRIES]:
        del chain[old]
    state.chain = chain


def _drop_phase(state: State, at: float) -> None:
    if state.phase_at <= at:
        state.phase, state.phase_of, state.phase_at = "", "", at


def _end_step(state: State, place: str, at: float) -> None:
    if state.step:
        state.chain[state.step] = place
        if (loose.number(state.progress, "at") or 0) <= at:
            state.progress = {}
    state.step, state.step_hooked_by, state.step_at = "", "", at


def _start_step(state: State, update: Json) -> None:
    step, at = update["step"], update["at"]
    if state.step != step:
        _end_step(state, "done", at)
    if state.phase_of != step:
        _drop_phase(state, at)
    state.step, state.step_at = step, at
    _place(state, step, "active", update)


def _step(state: State, update: Json) -> None:
    step, status = update["step"], update["status"]
    state.supervisor = state.supervisor or "watching"
    if status == "start":
        _start_step(state, update)
        state.step_hooked_by = ""
        return
    if state.step == step:
        _end_step(state, status, update["at"])
    if state.phase_of == step:
        _drop_phase(state, update["at"])
    _place(state, step, status, update)


def _progress(state: State, update: Json) -> None:
    state.progress = {key: update[key] for key in ("current", "total", "task", "at")}


def _supervisor(state: State, update: Json) -> None:
    state.supervisor = update["mode"]


def _clear(state: State, update: Json) -> None:
    vars(state).update(vars(State({})), applied=state.applied, cleared_at=update["at"])


def _phase_start(state: State, update: Json) -> None:
    """`phase` is empty for one that is not of TDD."""
    if update["phase"]:
        state.phase, state.phase_of, state.phase_at = update["phase"], update["step"], update["at"]
    others = [entry for entry in state.logged if not shows_to(entry, update["owner"])]
    if state.logged and not others:
        state.supervisor = "watching"
    state.logged = others


def _agent_start(state: State, update: Json) -> None:
    entry = {key: update[key] for key in ("type", "named", "task", "owner")}
    others = [other for other in state.logged if not entry.items() <= other.items()]
    state.logged = [*others, entry | {"at": update["at"]}][-_MAX_ENTRIES:]
    state.supervisor = "intervening"


def _of_type(state: State, update: Json) -> list[Json]:
    """The logged agents of a type: the caller's own first, and then the oldest."""
    same = (entry for entry in state.logged if entry.get("named") == update["named"])
    shown = (entry for entry in same if shows_to(entry, update["owner"]))
    return sorted(shown, key=lambda entry: entry.get("owner") != update["owner"])


def _agent_end(state: State, update: Json) -> None:
    if found := _of_type(state, update):
        state.logged.remove(
            min(found, key=lambda e: (e.get("task") != update["task"], not e.get("stopped")))
        )
    if not state.logged:
        state.supervisor = "watching"


def _command(state: State, update: Json) -> None:
    if update["at"] >= state.step_at and (state.step != update["step"] or state.step_hooked_by):
        _start_step(state, update)
        state.step_hooked_by = update["owner"]


def _phase_command(state: State, update: Json) -> None:
    step = state.step or state.phase_of
    if step.lower() in update["tdd_commands"] and update["at"] >= state.phase_at:
        state.phase, state.phase_of, state.phase_at = update["phase"], step, update["at"]


def _prompt(state: State, update: Json) -> None:
    owner = update["owner"]
    if state.step and state.step_hooked_by == owner and update["at"] >= state.step_at:
        _end_step(state, "done", update["at"])
        _drop_phase(state, update["at"])
    state.task_lists = [
        tasks
        for tasks in state.task_lists
        if tasks.get("owner") != owner
        or any(item.get("status") != "done" for item in loose.tables(tasks, "items"))
    ]


def _departure(state: State, update: Json) -> None:
    _prompt(state, update)
    state.logged = [
        entry
        for entry in state.logged
        if entry.get("owner") != update["owner"] or (loose.number(entry, "at") or 0) > update["at"]
    ]


def _subagent_stop(state: State, update: Json) -> None:
    """Hide the subagent's logged entry, which stays until the script reports back."""
    for entry in _of_type(state, update):
        if not entry.get("stopped") and (loose.number(entry, "at") or 0) <= update["at"]:
            entry["stopped"] = True
            return


def _tasks(state: State, update: Json) -> None:
    owner = update["owner"]
    own = next((tasks for tasks in state.task_lists if tasks.get("owner") == owner), {})
    items = {} if update["whole"] else {str(i.get("id")): i for i in loose.tables(own, "items")}
    for change in update["items"]:
        given = {key: value for key, value in change.items() if value}
        items[change["id"]] = items.get(change["id"], {}) | given
    kept = [item for item in items.values() if item.get("status") != "gone"]
    others = [tasks for tasks in state.task_lists if tasks is not own][1 - _MAX_TASK_LISTS :]
    state.task_lists = [*others, {"owner": owner, "at": update["at"], "items": kept}]


_FROM_SCRIPTS: dict[str, Callable[[State, Json], None]] = {
    "step": _step,
    "progress": _progress,
    "supervisor": _supervisor,
    "clear": _clear,
    "phase_start": _phase_start,
    "agent_start": _agent_start,
    "agent_end": _agent_end,
}
_FROM_HOOKS: dict[str, Callable[[State, Json], None]] = {
    "command": _command,
    "phase_command": _phase_command,
    "prompt": _prompt,
    "departure": _departure,
    "subagent_stop": _subagent_stop,
    "tasks": _tasks,
}
