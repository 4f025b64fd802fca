"""Starts the runner, and hands it environments. They go through a named pipe, and never to disk."""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.store import queues
from veery.store.queues import Runner
from veery.system import paths, programs
from veery.system.polling import poll

_TIMEOUT_S = 30.0
_AGAIN_AFTER_S = 3.0


class Environment(NamedTuple):
    variables: Mapping[str, str]
    umask: int


def pipe() -> str:
    return paths.state("locks", "runner.pipe")


def has_work(agent: Agent) -> bool:
    """A worker that is being started comes back to the queue if that is cut short."""
    if agent.worker:
        is_minded = agent.budget_usd is not None or not agent.pid
        return agent.queue is not None or (is_minded and not agent.has_ended)
    return agent.queue is not None and not agent.has_ended


def ensure() -> None:
    """Start a runner unless there is one. It ends at once if nothing waits."""
    if not queues.live_runner():
        from veery.watcher.launch import environment

        programs.start_veery("_runner", env=environment()).wait()


def lend(worker_ids: Collection[str], environment: Environment) -> None:
    """Return once a runner and its standby hold it for these workers. Hold `queues.deciding`."""
    line, tried_at = json.dumps(dict.fromkeys(worker_ids, environment)) + "\n", -_AGAIN_AFTER_S
    told: Runner | None = None
    for waited in poll(_TIMEOUT_S, first_s=0.01):
        runner = queues.live_runner()
        if runner and {*worker_ids} <= {*runner.environments}:
            return
        if runner is None and waited - tried_at >= _AGAIN_AFTER_S:
            tried_at = waited
            ensure()
        elif runner and runner != told:
            with suppress(OSError):  # nobody reads while the standby takes over
                os.set_blocking(descriptor := os.open(pipe(), os.O_WRONLY | os.O_NONBLOCK), True)
                with open(descriptor, "w", encoding="ascii") as file:
                    file.write("\n" + line)  # apart from one that a killed writer has cut short
                told = runner
    log = paths.state("logs", "errors.log")
    raise VeeryError("the process that works through the queue did not start", f"See {log}")
