"""The watcher's process: one for each state folder."""

import os
import resource
import signal
import time
from contextlib import suppress

from veery.config.keys.watcher import IDLE_MINUTES
from veery.model.agent import Agent
from veery.model.states import Reason
from veery.remote.hosts import Hosts
from veery.store import queues, spool
from veery.system import files, installation, paths
from veery.watcher import control
from veery.watcher.focus import Focus
from veery.watcher.git_states import GitStates
from veery.watcher.marks import Marks
from veery.watcher.notifications import Notifications
from veery.watcher.prune import Pruning
from veery.watcher.runner import control as runner
from veery.watcher.sharing import Sharing, has_team
from veery.watcher.snapshots import Snapshots
from veery.watcher.stream import Stream
from veery.watcher.task import Task, Update, logging_failures
from veery.watcher.timeline import Timeline


def serve() -> None:
    """Watch until there is no more need. The caller holds the watcher's lock."""
    stream = Stream(thrifty=True)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stream.stop())
    _allow_many_descriptors()
    files.make_folder(spool.folder())
    control.announce()
    _watch(stream)


def _allow_many_descriptors() -> None:
    """Raise the limit on open files: each agent's exit is awaited on one."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 8192)), hard))


def _is_announced() -> bool:
    """Whether the pid file names this process. It does not once the state folder is removed."""
    found = control.running()
    return found is not None and found.pid == os.getpid()


def _is_live(agent: Agent) -> bool:
    return not agent.has_ended and agent.reason is not Reason.STALE


class _Queues(Task):
    """Starts the runner again if it and its standby have both died, or for a turn to retry."""

    _due = 0.0

    def run(self, update: Update) -> float | None:
        waits = any((a.queue or a.budget_usd) and runner.has_work(a) for a in update.fleet.agents)
        if waits and time.monotonic() >= self._due and not queues.live_runner():
            self._due = time.monotonic() + 5
            runner.ensure()
        return None


def _watch(stream: Stream) -> None:
    needed_at = time.monotonic()
    tasks = [Focus(), Marks(), notifications := Notifications(), Snapshots(), Timeline()]
    tasks += [Sharing(), GitStates(), Pruning(), _Queues()]
    hosts = Hosts(stream.wake)
    try:
        for fleet, context in stream:
            remote = [agent for host in hosts.current(context.settings) for agent in host.agents]
            is_needed = notifications.holds_posts or has_team()
            if is_needed or any(map(_is_live, (*fleet.agents, *remote))):
                needed_at = time.monotonic()
            left = needed_at + context.settings.get(IDLE_MINUTES) * 60 - time.monotonic()
            if left < 0 or control.is_held() or not _is_announced() or installation.is_changed():
                break
            update = Update(fleet, context, remote)
            stream.scan_within(left + 0.01)
            for task in tasks:
                with logging_failures(type(task).__name__):
                    if (wait_s := task.run(update)) is not None:
                        stream.scan_within(wait_s)
    finally:
        hosts.close()
        for task in tasks:
            task.finish(replaced=installation.is_upgraded())
        if _is_announced():
            files.remove(paths.state("watcher.pid"))
