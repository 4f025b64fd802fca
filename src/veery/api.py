"""The Python interface to the fleet and the workers. docs/scripting.md describes it.

An agent is a dictionary with the fields of `veery ls --json`. Nothing here prints or asks.
"""

import os
import threading
from collections.abc import Iterator, Mapping, Sequence

from veery.config.settings import Settings
from veery.fleet.targets import resolve
from veery.model.agent import Agent
from veery.model.errors import NoSuchTarget, Refused, TimedOut, UsageError, VeeryError
from veery.model.loose import Json
from veery.model.wire import agent_json
from veery.operations import answer as _answer
from veery.operations import clean as _clean
from veery.operations import interrupt as _interrupt
from veery.operations import send as _send
from veery.operations import spawn as _spawn
from veery.operations import targets
from veery.operations import wait as _wait
from veery.overview import project
from veery.overview.fleet import current_fleet, is_listed
from veery.watcher import control
from veery.workers import terminate

__all__ = [
    "NoSuchTarget",
    "Refused",
    "TimedOut",
    "UsageError",
    "VeeryError",
    "agents",
    "answer",
    "clean",
    "interrupt",
    "kill",
    "project_status",
    "reply",
    "send",
    "spawn",
    "status",
    "wait",
    "watch",
]


def _agent(target: str) -> Agent:
    return resolve(current_fleet(), target)


def _worker_id(name: str) -> str:
    return targets.workers_named(current_fleet(), [name])[0].id


def agents(all: bool = False) -> list[Json]:
    """Those that need you first. `all` adds those that stopped lately."""
    return [agent_json(agent) for agent in current_fleet().agents if all or is_listed(agent)]


def status(target: str) -> Json:
    return agent_json(_agent(target))


def project_status(path: str | os.PathLike[str], cancel: threading.Event | None = None) -> Json:
    folder = os.path.realpath(os.path.expanduser(path))
    return project.status_json(project.status(folder, current_fleet(), Settings.load(), cancel))


def watch() -> Iterator[tuple[str, Json]]:
    """`added` for each agent, and then each change, for as long as it is iterated."""
    from veery.watcher.changes import Changes
    from veery.watcher.stream import Stream

    changes = None
    for fleet, _ in Stream():
        changes = changes or Changes(agent for agent in fleet.agents if not is_listed(agent))
        for change in changes.since_last(fleet.agents):
            yield change.kind, agent_json(change.agent)


def spawn(
    name: str,
    command: Sequence[str] = (),
    *,
    agent: str = "",
    cwd: str | os.PathLike[str] = ".",
    env: Mapping[str, str] | None = None,
    tags: Sequence[str] = (),
    prompt: str | None = None,
    tmux: bool = False,
    worktree: bool = False,
    branch: str = "",
    base: str = "",
) -> Json:
    """Returns once the command runs. The prompt follows when the worker is ready for it."""
    if isinstance(command, str):
        raise UsageError("the command must be a list of words", 'For example: ["make", "test"]')
    spawned = _spawn.spawn(
        name,
        command,
        agent=agent,
        cwd=os.fspath(cwd),
        env=env,
        tags=tags,
        prompt=prompt,
        tmux=tmux,
        worktree=worktree,
        branch=branch,
        base=base,
    )
    control.ensure()
    return status(spawned.worker.id)


def send(target: str, text: str, *, wait: bool = False, timeout: float | None = None) -> str:
    """The receipt. After `unconfirmed` the text may still arrive, so do not just send it again."""
    return _send.send(_agent(target), text, wait=wait, timeout=timeout).value


def wait(target: str, *, timeout: float | None = None) -> str:
    """`done`, `interrupted`, `needs_input`, `failed` or `gone`."""
    (waited,) = _wait.wait([_agent(target)], timeout=timeout)
    if waited.outcome is _wait.Outcome.PENDING:
        raise TimedOut(f"{waited.agent.name} is still {waited.agent.state}")
    return waited.outcome.value


def reply(target: str) -> str:
    return _wait.reply(_agent(target)).reply


def answer(target: str, choice: str | int, *, dialog_id: str | None = None) -> str:
    """`choice` is `allow`, `deny`, or an option's number from 1."""
    return _answer.answer(_agent(target), choice, dialog_id=dialog_id)


def interrupt(target: str) -> bool:
    return _interrupt.interrupt(_agent(target))


def kill(name: str) -> bool:
    return bool(terminate.kill([_worker_id(name)]))


def clean(name: str) -> None:
    _clean.clean(_worker_id(name))
