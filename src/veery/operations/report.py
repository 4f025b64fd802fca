"""Files a program's own report of its state."""

import os
import time
from contextlib import suppress

from veery.model.errors import VeeryError, Warn, ignore
from veery.model.states import Reason, State
from veery.model.text import one_line
from veery.store import reports
from veery.system import paths, tmux


def _own_pane() -> tmux.Pane | None:
    with suppress(VeeryError):
        if socket := tmux.own_socket():
            panes = tmux.Tmux(socket).panes()
            return next((p for p in panes if p.id == os.environ.get("TMUX_PANE")), None)
    return None


def _session(given: str | None, pane: tmux.Pane | None) -> str:
    return (pane.session_name if pane else reports.DEFAULT_ID) if given is None else given


def report(
    state: State,
    *,
    session: str | None = None,
    id: str | None = None,
    reason: Reason | None = None,
    detail: str = "",
    warn: Warn = ignore,
) -> None:
    """Store the state. Without a `session`, it is filed under the caller's."""
    pane = _own_pane()
    session = _session(session, pane)
    more = {
        "reason": reason,
        "detail": one_line(detail),
        "cwd": paths.current_folder(),
        "pane": pane.id if pane and pane.session_name == session else None,
    }
    given = {key: value for key, value in more.items() if value}
    reports.put(session, id or reports.DEFAULT_ID, state, time.time(), given, warn)


def end_report(*, session: str | None = None, id: str | None = None, warn: Warn = ignore) -> None:
    session = _session(session, _own_pane() if session is None else None)
    reports.end(session, id or reports.DEFAULT_ID, warn)
