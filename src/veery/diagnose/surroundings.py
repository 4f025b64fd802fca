"""Checks the programs that veery works with."""

import os
import re
from collections.abc import Iterator

from veery import __version__
from veery.agents.protocols.installer import installers
from veery.diagnose.finding import Finding, Status, Subject
from veery.model.states import State
from veery.model.text import count, one_line
from veery.system import paths, programs

_TOOLS = {
    "tmux": ("-V", "there are no panes, marks or workers"),
    "git": ("--version", "there are no worktrees, overlaps or team"),
}


def versions(subject: Subject) -> Iterator[Finding]:
    yield Finding(Status.OK, f"veery {__version__}", data=_version("veery", __version__))
    yield from _agent_programs(subject)
    for name, (flag, loss) in _TOOLS.items():
        try:
            done = programs.run([name, flag], timeout=10)
        except programs.NotInstalled as error:
            yield Finding(Status.NOTE, f"{error.cause}, so {loss}", f"Install {name}.")
            continue
        if not done.code and (found := re.search(r"\d+\.\S+", done.out)):
            yield Finding(Status.OK, f"{name} {found[0]}", data=_version(name, found[0]))
        else:
            message = f"`{name} {flag}` gives no version: {one_line(done.err or done.out)}"
            yield Finding(Status.NOTE, message, f"Install {name} again.")


def _version(program: str, version: str) -> dict[str, object]:
    return {"program": program, "version": version or None}


def _agent_programs(subject: Subject) -> Iterator[Finding]:
    for name, installer in installers().items():
        found = subject.programs[name].found if name in subject.programs else None
        live = [a for a in subject.fleet.agents if a.program == name and a.state != State.STOPPED]
        running = sorted({agent.version for agent in live if agent.version})
        details = [f"running: {', '.join(running)}"] if running else []
        data = _version(name, found.version if found else "") | {"running": running}
        if not found or not found.executable:
            yield Finding(Status.NOTE, f"{installer.title} is not on PATH", "", details, data)
        elif found.version:
            message = f"{installer.title} {found.version} ({paths.tilde(found.executable)})"
            yield Finding(Status.OK, message, "", details, data)
        else:
            message = f"{installer.title} does not tell its version"
            fix = f"See what `{found.executable} --version` says."
            yield Finding(Status.NOTE, message, fix, details, data)


def tmux_sessions(subject: Subject) -> Iterator[Finding]:
    context = subject.context
    for socket in sorted(context.unanswered):
        fix = f"See what `tmux -S {socket} ls` says. If it hangs, resume or restart that server."
        yield Finding(Status.BROKEN, f"cannot list the panes of the tmux server at {socket}", fix)
    sessions: dict[tuple[str, str], dict[str, str]] = {}
    for pane in context.panes:
        sessions.setdefault((pane.socket, pane.session_name), {})[pane.window] = pane.window_name
    yield Finding(
        Status.OK,
        count(len(sessions), "tmux session") if sessions else "no tmux session",
        details=[
            f"{name} (server {os.path.basename(socket)}): {', '.join(windows.values())}"
            for (socket, name), windows in sessions.items()
        ],
        data={
            "sessions": [
                {"socket": socket, "name": name, "windows": windows}
                for (socket, name), windows in sessions.items()
            ]
        },
    )


def tmux_pane(subject: Subject) -> Iterator[Finding]:
    if pane := os.environ.get("TMUX_PANE"):
        yield Finding(Status.OK, f"TMUX_PANE is {pane}", data={"pane": pane})
    else:
        cost = [
            "An agent started here is still tracked, but has no pane:",
            "it gets no tmux mark, and veery cannot jump to it or type into it.",
        ]
        fix = "For those, start agents inside tmux."
        yield Finding(Status.NOTE, "TMUX_PANE is not set", fix, cost, {"pane": None})
