"""Shows and sets where the work in a worktree stands, in the name of the calling agent."""

import re
import time

from veery.agents.protocols.extensions import calling_session
from veery.config.settings import Settings
from veery.model.checkout import Checkout
from veery.model.errors import UsageError, Warn, ignore
from veery.model.loose import Json
from veery.model.text import TASK_LENGTH, one_line
from veery.model.workflow import PHASE_ICONS, SUPERVISOR_MARKS, Workflow
from veery.store import spool
from veery.system import paths
from veery.workflow import agent_types, history, store
from veery.workflow.hook_events import catch_up, chain, step_name, tdd_commands
from veery.workflow.state import plain_name

STEP_STATUSES = ("start", "done", "failed", "pending")
_AGENT_EVENTS = {"starting": "agent_start", "completed": "agent_end", "failed": "agent_end"}


def show_workflow(place: Checkout, warn: Warn = ignore) -> Workflow:
    from veery.operations.targets import scan_for  # `veery log` does without these
    from veery.overview.fleet import with_features
    from veery.workflow.fleet import of_worktree

    fleet = with_features(scan_for([], warn), warn)
    return of_worktree(fleet, place.worktree, calling_session(), warn)


def workflow_log(place: Checkout, warn: Warn = ignore) -> list[Json]:
    _take_in_hook_events(warn)
    return history.read(place.worktree)


def set_step(place: Checkout, name: str, status: str, warn: Warn = ignore) -> None:
    if not (step := step_name(name)) or status not in STEP_STATUSES:
        raise UsageError(
            "a step needs a name and a status", "Try `veery workflow step build start`."
        )
    _take_in_hook_events(warn)
    steps = chain(Settings.load(place.worktree, warn))
    update = {"kind": "step", "step": step, "status": status, "chain": steps}
    _record(place, "step", f"{step} {status}", update)


def set_progress(place: Checkout, fraction: str, task: str = "", warn: Warn = ignore) -> None:
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", fraction)
    current, total = map(int, found.groups()) if found else (0, 0)
    if not total or current > total:
        raise UsageError(f"{fraction!r} is not a progress", "Write a part of a total, such as 3/8.")
    _take_in_hook_events(warn)
    task = one_line(task, TASK_LENGTH)
    update = {"kind": "progress", "current": current, "total": total, "task": task}
    _record(place, "progress", f"{current}/{total} {task}", update)


def set_supervisor(place: Checkout, mode: str, warn: Warn = ignore) -> None:
    if mode not in SUPERVISOR_MARKS:
        raise UsageError(f"the supervisor is {' or '.join(SUPERVISOR_MARKS)}, not {mode!r}")
    _take_in_hook_events(warn)
    _record(place, "supervisor", mode, {"kind": "supervisor", "mode": mode})


def clear_workflow(place: Checkout, warn: Warn = ignore) -> None:
    _take_in_hook_events(warn)
    _record(place, "clear", "", {"kind": "clear"})


def log_phase(place: Checkout, command: str, name: str, status: str, warn: Warn = ignore) -> None:
    step, phase = step_name(command), name.strip().lower()
    settings = Settings.load(place.worktree, warn)
    counts = phase in PHASE_ICONS and step.lower() in tdd_commands(settings)
    update = {"kind": "phase_start", "step": step, "phase": phase if counts else ""}
    starts = status.lower().split()[:1] == ["start"]
    _record(place, "phase", f"{command} {name} {status}", update if starts else None)


def log_agent(place: Checkout, command: str, kind: str, message: str, warn: Warn = ignore) -> None:
    name, settings = one_line(kind, TASK_LENGTH), Settings.load(place.worktree, warn)
    folders = [*filter(None, (paths.current_folder(), place.worktree, place.project_path))]
    known = agent_types.is_known(name, folders, settings)
    word, task = [*re.split(r"\s*:\s*|\s+", one_line(message), maxsplit=1), ""][:2]
    update = {
        "kind": _AGENT_EVENTS.get(word.lower()),
        "type": name if known else "agent",
        "named": plain_name(name).lower(),
        "task": one_line(task, TASK_LENGTH),
    }
    _record(place, "agent", f"{command} {name} {message}", update if update["kind"] else None)
    if not known:
        fix = "define it, or list it in workflow.agent_types"
        warn(warning := f"{name!r} is not a known agent type, so it shows as `agent`; {fix}")
        _record(place, "warning", warning, None)


def _take_in_hook_events(warn: Warn) -> None:
    """The hooks' events came before this operation, so they must count before it."""
    if spool.entries():
        from veery.fleet.scan import scan_fleet

        scan_fleet()
    catch_up(warn)


def _record(place: Checkout, kind: str, text: str, update: Json | None) -> None:
    """If the update or the log fails, the other is still made. Raises OSError or TooNew."""
    now, owner = time.time(), calling_session()
    try:
        if update:
            store.change(place.worktree, [{**update, "at": now, "owner": owner}])
    finally:
        history.write(place.worktree, now, owner, kind, text)
