"""Starts a worker again, under the same id."""

import os
from typing import NamedTuple

from veery.agents.protocols.driver import Launch, starters
from veery.config.settings import Settings
from veery.model.errors import UsageError, VeeryError
from veery.operations import clean
from veery.store import workers as store
from veery.store.workers import Worker
from veery.system.processes import Processes, own_id
from veery.workers import launch_pipe, startup, terminate


class Respawned(NamedTuple):
    worker: Worker
    resumed: bool  # false also when there was no conversation to continue


def lost() -> list[Worker]:
    """Those that neither live, nor finished, nor were killed by veery."""
    workers, processes = store.read_all()[0], Processes()
    gone = [w for w in workers if not w.is_alive(processes) and not w.killed and w.cut_short]
    return sorted(gone, key=lambda worker: worker.started_at)


def respawn(worker_id: str, *, resume: bool = False, only_lost: bool = False) -> Respawned | None:
    """A live worker is killed first. With `only_lost`, any but a lost one gives None."""
    settings = Settings.load().require_readable()
    with clean.exclusively():
        before = store.read(worker_id)
        if only_lost and before not in lost():
            return None
        if before.is_alive(Processes()) and before.process is None:
            raise VeeryError(f"{before.name} is being started already")
        startup.check_startable(before.command[0], before.cwd, before.env)
        if resume and not only_lost and before.conversations and not before.program:
            raise UsageError(
                f"{before.name} does not start its agent itself, so veery cannot make it resume",
                "If its command passes arguments on to the agent, spawn it with --agent.",
            )
        terminate.kill([worker_id], by_request=False)
        clean.forget_agents_of(before)
        with store.locked():
            before = store.read(worker_id)
            store.write(worker := _with_prompt(before.fresh_run(own_id())))
    continued = _continuing(worker, settings) if resume else None
    try:
        worker = startup.start(worker, continued or Launch(worker.command, {}), settings)
    except BaseException:
        with store.locked():
            store.write(before)
        raise
    return Respawned(worker, resumed=continued is not None)


def _with_prompt(worker: Worker) -> Worker:
    """A first prompt that was never typed is still owed."""
    owed = worker.prompt in ("kept", "failed") and os.path.exists(
        launch_pipe.kept_prompt(worker.id)
    )
    return worker._replace(prompt="kept" if owed else "")


def _continuing(worker: Worker, settings: Settings) -> Launch | None:
    driver = starters(settings).get(worker.program)
    if driver is None or not worker.conversations:
        return None
    return driver.resume(worker.command, worker.conversations[-1])
