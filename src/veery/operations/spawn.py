"""Starts a new worker, or has it wait in the queue."""

import os
import re
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from veery.agents import PROGRAMS, role
from veery.agents.protocols.driver import Launch, starters
from veery.config.keys.queue import MAX_RUNNING
from veery.config.keys.usage import DAILY_BUDGET
from veery.config.keys.workers import AGENT, COMMAND, SESSION
from veery.config.settings import Settings
from veery.fleet.queue_rules import NO_ENVIRONMENT
from veery.fleet.scan import scan_fleet
from veery.model.checkout import Checkout
from veery.model.errors import NoSuchTarget, Refused, UnknownProgram, UsageError, VeeryError
from veery.model.text import TASK_LENGTH, one_line
from veery.model.worker import PromptStatus
from veery.operations import names, start
from veery.operations.budget import check_budget
from veery.operations.caller import calling_agent
from veery.operations.first_prompt import keep_first_prompt
from veery.operations.queue.keep_going import lend_environment
from veery.overview.fleet import current_fleet
from veery.store import past, queues, turns
from veery.store import workers as store
from veery.store.workers import Dependency, Pending, Worker
from veery.system import git_files, paths
from veery.system.checkout import locate
from veery.system.processes import own_id
from veery.watcher import control
from veery.watcher.runner import control as runner
from veery.workers import sessions, startup
from veery.workers.keyboard import typable
from veery.worktrees import checks
from veery.worktrees.approvals import Unapproved

__all__ = ["Spawned", "Unapproved", "spawn", "spawn_choices"]


class Spawned(NamedTuple):
    worker: Worker
    branch: str | None  # of its new worktree
    notes: tuple[str, ...]  # for the user
    turn: str | None  # the id of its first prompt
    why_queued: str = ""

    def describe(self) -> str:
        where = "in tmux" if self.worker.socket else "in the background"
        if self.branch:
            where += f", on the branch {self.branch} in {paths.tilde(self.worker.worktree)}"
        done = (
            f"queued {self.worker.name}: {self.why_queued}"
            if self.why_queued
            else f"started {self.worker.name} {where}"
        )
        return done + "; it lands when it is done" * self.worker.land


def spawn(
    name: str | None,
    command: Sequence[str] = (),
    *,
    agent: str = "",
    model: str = "",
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
    after: Sequence[str] = (),
    land: bool = False,
    budget: float | None = None,
    by_agent: bool = False,
    approve: Collection[str] = (),
) -> Spawned:
    """Start a worker, and return once its command runs or it waits in the queue.

    The prompt follows when it is ready, and gives it a name if it has none. A project's command
    that is new to the user raises Unapproved, unless `approve` has its exact text. Whatever fails,
    nothing is left behind.
    """
    worktree, folder = worktree or land, _folder(cwd)
    checkout = locate(folder)
    name = names.free(name_for(prompt), checkout) if name is None else name
    store.check_name(name)
    _check_pattern(ready_pattern)
    if (branch or base) and not worktree:
        raise UsageError("--branch and --base are for a new worktree", "Add --worktree.")
    settings = Settings.load(checkout.worktree).require_readable()
    command, program = _command(command, agent, settings, env or {})
    command = _with_model(command, program, model)
    check_budget(budget, program)
    if not (worktree and "/" in command[0] and not os.path.isabs(command[0])):
        startup.check_startable(command[0], folder, env or {})
    starter = starters(settings).get(program)
    worker = Worker(
        id=os.urandom(4).hex(),
        name=name,
        project=checkout.project_path,
        command=tuple(command),
        cwd=folder,
        env=dict(env or {}),
        tags=tuple(dict.fromkeys(tags)),
        program=program,
        interactive=bool(starter and starter.is_interactive(command)),
        ready_pattern=ready_pattern,
        base=git_files.head(checkout.git_dir) if checkout.git_dir else "",
        land=land,
        budget_usd=budget,
        prompt=None if prompt is None else PromptStatus.KEPT,
    ).fresh_run(own_id())
    worker = _with_parent(worker, settings, by_agent=by_agent)
    if tmux or session or socket or worker.interactive:
        worker = placed(worker, session, socket, settings)
    if prompt is not None and worker.socket:
        prompt = typable(prompt)
    needed = tuple(dict.fromkeys(_dependency(word, checkout) for word in after))
    task = one_line(prompt or "", TASK_LENGTH)
    pending = Pending(time.time(), task, needed, worktree, folder, branch, base, setup)
    may_wait = bool(needed or settings.require(MAX_RUNNING) or settings.require(DAILY_BUDGET))
    if worktree and (may_wait or land):
        worker, pending = _examined(worker, pending, settings, approve)
    if may_wait:
        config_dir = starter.config_dir({**os.environ, **worker.env}) if starter else ""
        worker = worker._replace(pending=pending, starter=None, config_dir=config_dir)
    return _begin(worker, pending, prompt, settings, approve)


def _begin(
    worker: Worker,
    pending: Pending,
    prompt: str | None,
    settings: Settings,
    approve: Collection[str],
) -> Spawned:
    plan = None
    with ExitStack() as undo:
        with queues.deciding():
            undo.callback(turns.remove, worker.id)
            undo.callback(store.remove, worker.id)
            turn = None if prompt is None else keep_first_prompt(worker, prompt)
            with store.locked():
                store.claim_name(worker)
            why = _why_it_waits(worker) if worker.pending else ""
            if why or worker.land:
                lend_environment([worker.id])
            elif worker.budget_usd:
                runner.ensure()
            if worker.pending and not why:
                worker = start.claim(worker.id)
        if not why:
            worker, plan = start.make_worktree(worker, pending, settings, approve, undo)
            worker = startup.start(worker, Launch(worker.command, {}), settings)
        undo.pop_all()
    control.ensure()
    notes = (*settings.warnings, *(plan.notes if plan else ()))
    return Spawned(worker, plan.branch if plan else None, notes, turn and turn.id, why)


def _why_it_waits(worker: Worker) -> str:
    state = next(agent.queue for agent in current_fleet().agents if agent.id == worker.id)
    return "" if state is None or state.due or state.why == NO_ENVIRONMENT else state.why


def _examined(
    worker: Worker, pending: Pending, settings: Settings, approve: Collection[str]
) -> tuple[Worker, Pending]:
    """Refuse now what would stop it in the night, and fix which branch its base is."""
    plan = start.examine(worker, pending, settings, approve)
    if worker.land and not checks.recipe_for_new(plan.source, plan.base, approve).check:
        cause = "--land needs a check, and this project has none"
        raise Refused(cause, checks.HOW_TO_SET, code="no_check")
    base = plan.base if plan.is_new_branch else ""
    return worker._replace(base=plan.base), pending._replace(branch=plan.branch, base=base)


def _dependency(word: str, checkout: Checkout) -> Dependency:
    """A bare name is of this project. A worker that has been cleaned counts if it ended well."""
    for worker in store.read_all():
        full = f"{os.path.basename(worker.project)}/{worker.name}"
        if word in (worker.id, full) or (word, checkout.project_path) == (
            worker.name,
            worker.project,
        ):
            return Dependency(worker.id, worker.name)
    if (gone := past.named(word, checkout.project_path)) and gone.fate is not past.Fate.DELETED:
        return Dependency(gone.id, gone.name)
    fix = "--after takes a whole name in this project, PROJECT/NAME or an id."
    raise NoSuchTarget(f"there is no worker {word!r} to wait for", fix)


def name_for(prompt: str | None) -> str:
    if not (prompt and prompt.strip()):
        raise UsageError("a worker needs a name, or a prompt to take one from")
    return names.from_words(prompt)


def _with_model(command: Sequence[str], program: str, model: str) -> Sequence[str]:
    if model and program not in PROGRAMS:
        fix = "Put the program's own option into the command, after `--`."
        raise UsageError(f"--model is for {', '.join(PROGRAMS)}", fix)
    return role(program, "driver").with_model(command, model) if model else command


def _with_parent(worker: Worker, settings: Settings, *, by_agent: bool) -> Worker:
    markers = {name: os.environ.get(name) for name in startup.session_markers(settings)}
    if not (by_agent or any(markers.values())):
        return worker
    parent = calling_agent(scan_fleet().agents, markers)
    id, name = (parent.id, parent.name) if parent else ("", "")
    return worker._replace(started_by_agent=True, started_by=id, started_by_name=name)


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
    folder = paths.real(paths.absolute(cwd))
    if not os.path.isdir(folder):
        raise VeeryError(f"the folder {folder} does not exist")
    return folder


def _command(
    command: Sequence[str], agent: str, settings: Settings, env: Mapping[str, str]
) -> tuple[Sequence[str], str]:
    """The command to run, and the agent program that it starts, if any."""
    known = starters(settings)
    if not command and agent in ("", settings.get(AGENT)):
        agent, command = settings.get(AGENT), settings.get(COMMAND)
    if command and not agent:
        agent = next((name for name, driver in known.items() if driver.starts(command)), "")
        if not agent:
            return command, ""
    if agent not in known:
        raise UnknownProgram(agent, known)
    starter, env = known[agent], {**os.environ, **env}
    if command and command[0] == starter.executable:
        command = (starter.locate(env), *command[1:])
    return command or starter.start_command(env), agent


def usual_command(program: str, settings: Settings) -> Sequence[str]:
    return _command((), program, settings, {})[0]


def placed(worker: Worker, session: str, socket: str, settings: Settings) -> Worker:
    socket = sessions.choose_socket(socket, settings)
    session = session or settings.get(SESSION)
    if session == sessions.CURRENT:
        session = sessions.current_session(socket)
    return worker._replace(socket=socket, session=session)
