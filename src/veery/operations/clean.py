"""Forgets workers that have ended, and removes their worktrees when nothing would be lost."""

from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from veery.fleet import reported
from veery.fleet.scan import scan_fleet
from veery.model.agent import Agent, Fleet
from veery.model.errors import Refused, VeeryError
from veery.operations.targets import has_ended
from veery.store import hook_records, roster, sends
from veery.store import workers as store
from veery.store.workers import Worker
from veery.system import files, paths
from veery.system.processes import Processes
from veery.workers import sessions, terminate
from veery.worktrees import remove
from veery.worktrees.losses import Loss, losses_in


class Cleaned(NamedTuple):
    worktree: str | None = None  # that was removed, or would be
    notes: tuple[str, ...] = ()

    def describe(self, verb: str, name: str) -> str:
        removed = f", with its worktree {paths.tilde(self.worktree)}" if self.worktree else ""
        return "; ".join([f"{verb} {name}{removed}", *self.notes])


def exclusively() -> AbstractContextManager[None]:
    """So that no worker is started again while its worktree is being removed."""
    return files.lock(paths.state("locks", "cleaning"), 600)


def would_lose(agent: Agent) -> list[Loss]:
    """What `clean` or `delete` with `force` would destroy."""
    worker = store.find(agent.id) if agent.worker else None
    return losses_in(worker.worktree, worker.project) if worker and worker.worktree else []


def clean(
    worker_id: str, *, ignored: bool = False, force: bool = False, dry_run: bool = False
) -> Cleaned:
    """Raises Refused for a live worker, and WouldLose; then the worker stays as it is."""
    with exclusively():
        if (worker := store.find(worker_id)) is None:
            return Cleaned()
        if worker.is_alive(Processes()):
            raise Refused(
                f"{worker.name} is still running",
                f"`veery kill {worker.name}` ends it; `veery delete {worker.name}` cleans it too.",
            )
        cleaned = Cleaned()
        if worker.worktree:
            require_unused(worker.worktree, scan_fleet(), but=worker.id)
            removed, notes = remove.remove(
                worker.worktree, worker.project, ignored=ignored, force=force, dry_run=dry_run
            )
            cleaned = Cleaned(worker.worktree if removed else None, notes)
        if not dry_run:
            sessions.close_panes(worker)
            forget_agents_of(worker)
            store.remove(worker.id)
        return cleaned


def require_unused(worktree: str, fleet: Fleet, but: str = "") -> None:
    for agent in fleet.agents:
        inside = agent.cwd and paths.is_within(agent.cwd, worktree)
        if inside and agent.id != but and agent.pid and not has_ended(agent):
            raise Refused(f"{agent.name} still runs in {worktree}", "End it first.")


def delete(agent: Agent, *, ignored: bool = False, force: bool = False) -> Cleaned:
    """End any agent and forget it. A refusal over its worktree comes before it is ended.

    Of an agent that veery did not start, the pane and the folder are left as they are.
    """
    if agent.worker is None:
        if not reported.end(agent) and not has_ended(agent):
            if agent.process is None:
                raise VeeryError(f"{agent.name} has no process of its own that veery could end")
            terminate.end_processes([agent.process])
        _forget({agent.id})
        return Cleaned()
    fleet = scan_fleet()
    if (worker := store.read(agent.id)).worktree:
        remove.remove(worker.worktree, worker.project, ignored=ignored, force=force, dry_run=True)
    terminate.kill([agent.id])
    cleaned = clean(agent.id, ignored=ignored, force=force)
    if place := agent.tmux:
        for entry in fleet.agents:
            here = entry.tmux and entry.tmux.session == place.session
            if here and entry.session_id in (agent.name, agent.id, place.pane):
                reported.end(entry)
    return cleaned


def forget_agents_of(worker: Worker) -> None:
    """They were listed as the worker, and would come back as agents that stopped lately."""
    ids = {worker.id, *(held.agent_id for held in worker.conversations)}
    _forget(ids | ({worker.process.agent_id} if worker.process else set()))


def _forget(ids: set[str]) -> None:
    with suppress(OSError):
        for id in ids:
            hook_records.remove(id)
            sends.remove(id)
        known, writable = roster.load(lambda warning: None)
        if known and writable and ids & known.keys():
            roster.save(entry for id, entry in known.items() if id not in ids)
