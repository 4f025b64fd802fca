"""Runs veery's commands for the dashboard, here or on the agent's host. Every call blocks."""

import time
from collections.abc import Callable, Sequence

from veery.config.settings import Settings
from veery.model import loose
from veery.model.agent import Agent
from veery.model.errors import Refused, VeeryError
from veery.model.loose import Json
from veery.model.text import plain
from veery.operations import peek, why
from veery.overview import timeline
from veery.remote import ssh
from veery.system import programs

_TIMEOUT = 900  # a project's set-up command can take long


def own_id(agent: Agent) -> str:
    """The id that the agent has on its own machine."""
    return agent.id.removeprefix(f"{agent.host}:") if agent.host else agent.id


def run(words: Sequence[str], *, host: str | None = None, text: str | None = None) -> str:
    """The command's output. It is a process of its own, so quitting does not cut it short."""
    command = ssh.command(host, words, Settings.load()) if host else programs.veery_command(*words)
    stdin = None if text is None else text.encode(errors="replace")
    done = programs.run(command, timeout=_TIMEOUT, stdin=stdin, cwd="/")
    if done.code:
        told = [line for line in done.err.split("\n") if not line.startswith("veery: warning: ")]
        cause = plain("\n".join(told)).strip().removeprefix("veery: ")
        error = Refused if done.code == Refused.exit_code else VeeryError
        raise error(cause or f"veery {words[0]} exited with {done.code}")
    return done.out


def on(agent: Agent, command: str, *more: str, text: str | None = None) -> str:
    return plain(run([command, own_id(agent), *more], host=agent.host, text=text)).strip()


def _why(agent: Agent) -> Json:
    return {"rule": agent.rule, "evidence": why.evidence(agent, time.time())}


def _diff(agent: Agent) -> Json:
    from veery.operations.merge import folder_of
    from veery.worktrees.changes import diff

    found = diff(folder_of(agent))
    return {"base": found.base, "files": [c._asdict() for c in found.files], "diff": found.text}


# What a command prints with --json. For this machine its function is called, which is quicker.
_READINGS: dict[str, Callable[[Agent], Json]] = {
    "peek --screen": peek.screen,
    "peek": peek.conversation,
    "diff": _diff,
    "why": _why,
    "timeline": lambda agent: timeline.of(agent, time.time()),
}


def read(agent: Agent, command: str) -> Json:
    if not agent.host:
        return _READINGS[command](agent)
    out = run([*command.split(), "--json", own_id(agent)], host=agent.host)
    try:
        return loose.parse_object(out.strip().rpartition("\n")[2])
    except ValueError:
        raise VeeryError(f"the answer of {agent.host} is not veery's JSON") from None


def would_lose(agent: Agent) -> list[str]:
    """Of another host's worker that is not known, and `delete` there refuses to lose anything."""
    from veery.operations.clean import would_lose

    return [] if agent.host else [plain(str(loss)) for loss in would_lose(agent)]


def jump(agent: Agent) -> list[str] | None:
    """None when that is done; otherwise the command to run on the dashboard's terminal."""
    if agent.host:
        return ssh.command(agent.host, ["attach", own_id(agent)], Settings.load(), terminal=True)
    from veery.operations.attach import jump

    return jump(agent)
