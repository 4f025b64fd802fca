"""What scripts tell of a workflow, by `veery workflow` and `veery log`."""

import re
import time
from collections.abc import Callable

from veery.agents.protocols.extensions import calling_session
from veery.config.keys.workflow import CHAIN, TDD_COMMANDS
from veery.config.settings import Settings
from veery.model.errors import UsageError
from veery.model.loose import Json
from veery.model.text import TASK_LENGTH, one_line
from veery.model.workflow import PHASE_ICONS
from veery.system import checkout
from veery.workflow import agent_types, history, store
from veery.workflow.view import plain_name

_AGENT_EVENTS = {"starting": "agent_start", "completed": "agent_end", "failed": "agent_end"}


def step_name(word: str) -> str:
    name = one_line(word, TASK_LENGTH)
    return plain_name(name) if re.fullmatch(r"/?[\w.:-]+", name) else name


def tdd_commands(settings: Settings) -> list[str]:
    return [step_name(command).lower() for command in settings.get(TDD_COMMANDS)]


def chain(settings: Settings) -> list[str]:
    return [step_name(step) for step in settings.get(CHAIN)]


class Reporter:
    """Speaks for the calling agent, in the worktree of `folder`. Raises OSError or TooNew."""

    def __init__(self, folder: str, warn: Callable[[str], None]) -> None:
        where = checkout.locate(folder)
        self.worktree = where.worktree
        self.settings = Settings.load(where.worktree)
        self._folders = [folder, where.project_path]
        self._owner = calling_session()
        self._warn = warn

    def step(self, name: str, status: str) -> None:
        if not (step := step_name(name)):
            raise UsageError("the step has no name", "Try `veery workflow step build start`.")
        update = {"kind": "step", "step": step, "status": status, "chain": chain(self.settings)}
        self._record("step", f"{step} {status}", update)

    def progress(self, fraction: str, task: str) -> None:
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", fraction)
        current, total = map(int, found.groups()) if found else (0, 0)
        if not total or current > total:
            raise UsageError(
                f"{fraction!r} is not a progress", "Write so many of a total, such as 3/8."
            )
        task = one_line(task, TASK_LENGTH)
        update = {"kind": "progress", "current": current, "total": total, "task": task}
        self._record("progress", f"{current}/{total} {task}", update)

    def supervisor(self, mode: str) -> None:
        self._record("supervisor", mode, {"kind": "supervisor", "mode": mode})

    def clear(self) -> None:
        self._record("clear", "", {"kind": "clear"})

    def phase(self, command: str, name: str, status: str) -> None:
        step, phase = step_name(command), name.strip().lower()
        counts = phase in PHASE_ICONS and step.lower() in tdd_commands(self.settings)
        update = {"kind": "phase_start", "step": step, "phase": phase if counts else ""}
        starts = status.lower().split()[:1] == ["start"]
        self._record("phase", f"{command} {name} {status}", update if starts else None)

    def agent(self, command: str, kind: str, message: str) -> None:
        name = one_line(kind, TASK_LENGTH)
        known = agent_types.is_known(name, self._folders, self.settings)
        if not known:
            warning = (
                f"{name!r} is not a known agent type, so it shows as `agent`; "
                "define it, or list it in workflow.agent_types"
            )
            self._warn(warning)
        word, task = [*re.split(r"\s*:\s*|\s+", one_line(message), maxsplit=1), ""][:2]
        update = {
            "kind": _AGENT_EVENTS.get(word.lower()),
            "type": name if known else "agent",
            "named": plain_name(name).lower(),
            "task": one_line(task, TASK_LENGTH),
        }
        self._record("agent", f"{command} {name} {message}", update if update["kind"] else None)
        if not known:
            self._record("warning", warning, None)

    def _record(self, kind: str, text: str, update: Json | None) -> None:
        """If the update or the log fails, the other is still made."""
        now = time.time()
        try:
            if update:
                store.change(self.worktree, [{**update, "at": now, "owner": self._owner}])
        finally:
            history.write(self.worktree, now, self._owner, kind, text)
