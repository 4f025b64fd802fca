"""Checks the watcher, without starting it."""

import time
from collections.abc import Iterator

from veery.diagnose.finding import Finding, Status, Subject
from veery.model.times import span
from veery.system import files, paths
from veery.watcher import control

_TIME_TO_START = 10
_COST = "so there are no tmux marks or notifications"
_START = "Run `veery watcher start`."


def watcher(subject: Subject) -> Iterator[Finding]:
    process, held = control.running(), control.is_held()
    data = {"running": process is not None, "stopped": held, "pid": process and process.pid}
    tried_at = files.modified_at(paths.state("watcher.tried"))
    if process and process.suspended:
        message = f"the watcher is suspended, {_COST}"
        found = Finding(Status.BROKEN, message, f"Run `kill -CONT {process.pid}`.")
    elif process:
        age = span(time.time() - process.started_at)
        found = Finding(Status.OK, f"the watcher is running: pid {process.pid}, {age}")
    elif held:
        found = Finding(Status.NOTE, f"the watcher was stopped, {_COST}", _START)
    elif tried_at and time.time() - tried_at > _TIME_TO_START:
        fix = f"{_START} If that fails, see {paths.tilde(paths.state('logs', 'errors.log'))}."
        found = Finding(Status.BROKEN, f"the watcher did not start, {_COST}", fix)
    else:
        found = Finding(Status.OK, "the watcher is not running; the next hook event starts it")
    yield found._replace(data=data)
