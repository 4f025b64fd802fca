"""Gives what waits a runner, and an environment. `ls` imports this, so it stays light."""

import os
from collections.abc import Collection

from veery.model.agent import Fleet
from veery.model.errors import VeeryError, Warn, ignore
from veery.overview.fleet import current_fleet
from veery.store import queues, workers


def keep_going(fleet: Fleet) -> Fleet:
    """After a reboot, this process's environment stands in for those that were lost.

    Returns the fleet as it is then.
    """
    if not any(agent.queue or agent.budget_usd for agent in fleet.agents):
        return fleet
    from veery.watcher.runner import control

    try:
        if _lacking(fleet):
            with queues.deciding():
                if ids := _lacking(current_fleet()):
                    lend_environment(ids)
            return current_fleet()
        if any(map(control.has_work, fleet.agents)):
            control.ensure()
    except (VeeryError, OSError) as error:
        return fleet.with_warnings(f"the queue stands still: {error}")
    return fleet


def tended_fleet(warn: Warn = ignore) -> Fleet:
    """The current fleet, after `keep_going`."""
    fleet = keep_going(current_fleet())
    for warning in fleet.warnings:
        warn(warning)
    return fleet


def _lacking(fleet: Fleet) -> list[str]:
    """The workers that need an environment, unless this one would give them another account."""
    from veery.agents.protocols.driver import starters
    from veery.config.settings import Settings

    held, found = (runner.environments if (runner := queues.live_runner()) else ()), []
    for agent in fleet.agents:
        needs_one = agent.is_queued or (agent.worker and agent.worker.land)
        if needs_one and agent.id not in held and (worker := workers.find(agent.id)):
            starter = starters(Settings.load()).get(worker.program) if agent.is_queued else None
            if not starter or starter.config_dir({**os.environ, **worker.env}) == worker.config_dir:
                found.append(agent.id)
    return found


def lend_environment(worker_ids: Collection[str]) -> None:
    """Hold `queues.deciding`."""
    from veery.config.settings import Settings
    from veery.watcher.runner import control
    from veery.workers import startup

    variables = startup.inherited_environment(Settings.load())
    control.lend(worker_ids, control.Environment(variables, startup.umask()))
