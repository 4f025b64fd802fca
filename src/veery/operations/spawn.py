"""Starts a new worker."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from veery.agents.protocols.driver import Launch, starters
from veery.config.keys.workers import AGENT, COMMAND, SESSION
from veery.config.settings import Settings
from veery.model.errors import UsageError, VeeryError
from veery.model.worker import PromptStatus
from veery.operations.first_prompt import keep_first_prompt
from veery.store import turns
from veery.store import workers as store
from veery.store.workers import Worker
from veery.system import git_files, paths
from veery.system.checkout import locate
from veery.system.processes import own_id
from veery.watcher import control
from veery.workers import sessions, startup
from veery.workers.keyboard import typable
from veery.worktrees import create
from veery.worktrees.approvals import Unapproved

__all__ = ["Spawned", "Unapproved", "spawn", "spawn_choices"]


class Spawned(NamedTuple):
    worker: Worker
    branch: str | None  # of its new worktree
    notes: tuple[str, ...]  # for the user
    turn: str | None  # the id of its first prompt

    def describe(self) -> str:
        where = "in tmux" if self.worker.socket else "in the background"
        if self.branch:
            where += f", on the branch {self.branch} in {paths.tilde(self.worker.worktree)}"
        return f"started {self.worker.name} {where}"


def spawn(
    name: str,
    command: Sequence[str] = (),
    *,
    agent: str = "",
    cwd: str = ".",
    env: Mapping[str, str] | None = None,
    tags: Sequence[str] = (),
    prompt: str | None = None,
    ready_pattern: str = "",
    tmux: bool = False,
    session: str = "",
    socket: str = "",
    worktree: bool = False,
    branch: str = "",
    base: str = "",
    setup: bool = True,
    by_agent: bool = False,
    approve: str | None = None,
) -> Spawned:
    """Start a worker, and return once its command runs. The prompt follows when it is ready.

    A project's set-up command that is new to the user raises Unapproved, unless `approve` is its
    exact text. Whatever fails, nothing is left behind.
    """
    store.check_name(name)
    _check_pattern(ready_pattern)
    if (branch or base) and not worktree:
        raise UsageError("--branch and --base are for a new worktree", "Add --worktree.")
    folder = _folder(cwd)
    checkout = locate(folder)
    settings = Settings.load(checkout.worktree).require_readable()
    command, program = _command(command, agent, settings)
    if not (worktree and "/" in command[0] and not os.path.isabs(command[0])):
        startup.check_startable(command[0], folder, env or {})
    interactive = bool(program) and starters(settings)[program].is_interactive(command)
    worker = Worker(
        id=os.urandom(4).hex(),
        name=name,
        project=checkout.project_path,
        command=tuple(command),
        cwd=folder,
        env=dict(env or {}),
        tags=tuple(dict.fromkeys(tags)),
        program=program,
        interactive=interactive,
        ready_pattern=ready_pattern,
        base=git_files.head(checkout.git_dir) if checkout.git_dir else "",
        started_by_agent=by_agent or any(map(os.environ.get, startup.session_markers(settings))),
        prompt=None if prompt is None else PromptStatus.KEPT,
    ).fresh_run(own_id())
    if tmux or session or socket or interactive:
        worker = _placed(worker, session, socket, settings)
    if prompt is not None and worker.socket:
        prompt = typable(prompt)

    with ExitStack() as undo:
        with store.locked():
            store.claim_name(worker)
        undo.callback(store.remove, worker.id)
        plan, notes = None, list(settings.warnings)
        if worktree:
            plan = create.plan(checkout, name, branch, base, settings, setup, approve)
            worker = store.update(worker.id, worktree=plan.path, cwd=plan.path, base=plan.base)
            plan = create.create(plan, worker.id)
            undo.callback(create.roll_back, plan)
            notes += plan.notes
            inner = os.path.relpath(folder, checkout.worktree)
            if not os.path.isdir(start := os.path.normpath(f"{plan.path}/{inner}")):
                notes.append(f"the worktree has no folder {inner}, so the worker starts at its top")
                start = plan.path
            worker = store.update(worker.id, cwd=start, env={**plan.env, **worker.env})
        undo.callback(turns.remove, worker.id)
        turn = None if prompt is None else keep_first_prompt(worker, prompt)
        worker = startup.start(worker, Launch(command, {}), settings)
        undo.pop_all()
    control.ensure()
    return Spawned(worker, plan.branch if plan else None, tuple(notes), turn and turn.id)


def spawn_choices() -> tuple[list[str], str]:
    """The agent programs that can be spawned, and the default among them."""
    settings = Settings.load()
    agents = list(starters(settings))
    return agents, settings.get(AGENT) if settings.get(AGENT) in agents else agents[0]


def _check_pattern(pattern: str) -> None:
    try:
        re.compile(pattern)
    except re.error as error:
        raise UsageError(f"--ready-pattern is not a regular expression: {error}") from None


def _folder(cwd: str) -> str:
    if not os.path.isabs(os.path.expanduser(cwd)) and paths.current_folder() is None:
        raise VeeryError("the current folder has been deleted", "Change folder, or pass --cwd.")
    folder = os.path.realpath(paths.absolute(cwd))
    if not os.path.isdir(folder):
        raise VeeryError(f"the folder {folder} does not exist")
    return folder


def _command(command: Sequence[str], agent: str, settings: Settings) -> tuple[Sequence[str], str]:
    """The command to run, and the agent program that it starts, if any."""
    known = starters(settings)
    if not command and agent in ("", settings.get(AGENT)):
        agent, command = settings.get(AGENT), settings.get(COMMAND)
    if agent or not command:
        if agent not in known:
            raise UsageError(f"veery knows no agent {agent!r}", f"It knows {', '.join(known)}.")
        return command or known[agent].start_command, agent
    return command, next((name for name, driver in known.items() if driver.starts(command)), "")


def _placed(worker: Worker, session: str, socket: str, settings: Settings) -> Worker:
    socket = sessions.choose_socket(socket, settings)
    session = session or settings.get(SESSION)
    if session == sessions.CURRENT:
        session = sessions.current_session(socket)
    return worker._replace(socket=socket, session=session)
