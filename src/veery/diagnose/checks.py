"""The list of checks. Their names are part of the JSON."""

from collections.abc import Callable, Iterator

from veery.diagnose import agents, environment, features, hooks, keys, posts
from veery.diagnose.finding import Finding, Status, Subject
from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.system import files

Check = Callable[[Subject], Iterator[Finding]]
Report = list[tuple[str, Finding]]

CHECKS: tuple[tuple[str, Check], ...] = (
    ("versions", environment.versions),  # scans the fleet, which empties the spool
    ("hooks", hooks.registered_events),
    ("hooks", hooks.hookless_agents),
    ("hook_command", hooks.hook_command),
    ("state_folder", hooks.state_folder),
    ("payloads", hooks.set_aside_payloads),
    ("watcher", features.watcher),
    ("notify", posts.channels),
    ("statusline", features.status_line),
    ("mcp", features.mcp_server),
    ("team", features.teams),
    ("agents", agents.agents),
    ("keys", keys.keys),
    ("state_files", agents.state_files),
    ("tmux", environment.tmux_sessions),
    ("tmux_pane", environment.tmux_pane),
    ("settings", environment.settings),
    ("projects", environment.projects),
)
_RETRY = "Fix that, then run `veery diagnose` again."


def examine() -> Report:
    subject = Subject()
    report = [(name, found) for name, check in CHECKS for found in _guarded(check, subject)]
    told = {finding.message for _, finding in report}
    return report + [("warnings", f) for f in _guarded(_warnings, subject) if f.message not in told]


def _guarded(check: Check, subject: Subject) -> Iterator[Finding]:
    """A check that cannot finish is a finding too, and the others still run."""
    try:
        yield from check(subject)
    except VeeryError as error:
        yield Finding(Status.BROKEN, error.cause, error.fix or _RETRY)
    except OSError as error:
        yield Finding(Status.BROKEN, files.describe(error), _RETRY)


def _warnings(subject: Subject) -> Iterator[Finding]:
    return (Finding(Status.NOTE, warning) for warning in subject.fleet.warnings)


def broken(report: Report) -> list[Finding]:
    return [finding for _, finding in report if finding.status is Status.BROKEN]


def report_json(report: Report) -> Json:
    checks = [
        {"check": name, **found._asdict(), "fix": found.fix or None, "data": dict(found.data)}
        for name, found in report
    ]
    return {"version": 1, "ok": not broken(report), "checks": checks}
