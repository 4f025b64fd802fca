"""What a worker has printed, or an agent has said, as lines to read."""

from collections.abc import Iterator

from veery.agents.protocols.driver import Driver, driver_for
from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.model.states import State
from veery.operations.targets import refresh_agent
from veery.store import workers as store
from veery.system.polling import poll
from veery.system.processes import Processes
from veery.system.terminal import Terminal, readable
from veery.workers.output import LogReader

_LINES_OF_CRASH = 10


def logs(agent: Agent, *, follow: bool = False, screen: bool = False) -> Iterator[list[str]]:
    """Batches of lines: first all that there is; with `follow`, then what is new, until it ends.

    A full-screen agent only ever redraws, so its conversation is given instead, unless `screen`.
    """
    worker = store.read(agent.id) if agent.worker else None
    driver = driver_for(worker.program) if worker else driver_for(agent.program)
    if driver and not screen and (worker is None or worker.interactive):
        earlier = [held.transcript for held in worker.conversations] if worker else []
        if agent.transcript or earlier or (follow and not agent.has_ended) or not worker:
            return _conversation(agent, driver, earlier, follow)
    return _printed(agent, follow)


def raw_logs(agent: Agent, *, follow: bool = False) -> Iterator[bytes]:
    if not agent.worker:
        raise VeeryError(f"{agent.name} is no worker, so veery has no log of it")
    log = LogReader(store.run_folder(agent.id))
    for _ in poll(None, first_s=0.1, max_s=0.1):
        over = not follow or _is_over(agent.id)
        yield log.read()
        if over:
            return


def _is_over(worker_id: str) -> bool:
    """The launcher has the log whole before it records the exit."""
    worker, processes = store.find(worker_id), Processes()
    if worker is None or worker.ended_at:
        return True
    has_launcher = worker.launcher and processes.find(worker.launcher)
    return not (worker.is_alive(processes) or has_launcher)


def _printed(agent: Agent, follow: bool) -> Iterator[list[str]]:
    terminal = Terminal()
    for data in raw_logs(agent, follow=follow):
        terminal.feed(data)
        yield terminal.take(everything=not follow)
    yield terminal.take(everything=True)


def _conversation(
    agent: Agent, driver: Driver, earlier: list[str], follow: bool
) -> Iterator[list[str]]:
    positions = dict.fromkeys(earlier, 0)
    for _ in poll(None, first_s=0.3, max_s=0.3):
        agent = refresh_agent(agent) if follow else agent
        if agent.transcript:
            positions.setdefault(agent.transcript, 0)
        found = []
        for transcript, position in positions.items():
            new, positions[transcript] = driver.render_transcript(transcript, position)
            found += new
        over = not follow or agent.has_ended
        if over and agent.worker and (not any(positions.values()) or _crashed(agent)):
            printed = readable(LogReader(store.run_folder(agent.id)).read())
            found += printed[-_LINES_OF_CRASH:] if any(positions.values()) else printed
        yield found[:-1] if over and found[-1:] == [""] else found
        if over:
            return


def _crashed(agent: Agent) -> bool:
    return agent.has_ended and agent.state is State.ERROR
