"""Finds the running copies of a program, in panes and wherever a hook has named one."""

from itertools import islice
from typing import NamedTuple

from veery.agents.common.program import Syntax, Variables
from veery.agents.hooks import summary
from veery.agents.protocols.scan_context import ScanContext
from veery.model.events import Event, HookRecord, Kind
from veery.model.evidence import Life, Observation
from veery.model.process import Process
from veery.system.processes import Processes

_PACKAGE_RUNNERS = ("npm exec", "npx", "bunx", "pnpx")


class Instance(NamedTuple):
    """One agent: a wrapper and the program under it count once."""

    process: Process  # the outermost, which outlasts a program that restarts itself
    inner: Process
    pid: int  # the one that the shell started
    words: list[str]
    cwd: str
    variables: Variables
    headless: bool
    events: tuple[Event, ...]  # of the hooks that it ran itself
    title: str = ""
    screen: str | None = None  # None outside tmux, and for a run that draws none

    @property
    def life(self) -> Life:
        return Life.SUSPENDED if self.process.suspended or self.inner.suspended else Life.ALIVE


def outermost(process: Process, syntax: Syntax, processes: Processes) -> Process:
    parent = processes.get(process.parent)
    wrapped = parent and _wraps(parent, process, syntax, processes)
    return outermost(parent, syntax, processes) if parent and wrapped else process


def _wraps(parent: Process, child: Process, syntax: Syntax, processes: Processes) -> bool:
    """Whether `parent` passes its arguments on. An agent that a tool call starts has others."""
    given = syntax.arguments(parent, processes)
    return given is not None and given == syntax.arguments(child, processes)


def _innermost(process: Process, syntax: Syntax, processes: Processes) -> Process:
    for child in processes.children(process.pid):
        if _wraps(process, child, syntax, processes):
            return _innermost(child, syntax, processes)
    return process


def find_everywhere(syntax: Syntax, processes: Processes) -> list[Process]:
    """The program's agents in the whole process table."""
    agents = (process for process in processes.all() if syntax.is_agent(process, processes))
    return [outermost(process, syntax, processes) for process in agents]


def find(
    context: ScanContext, syntax: Syntax, records: list[HookRecord], more: list[Process]
) -> list[Instance]:
    processes = context.processes
    hooked = {p: r.events for r in records if r.process and (p := processes.find(r.process))}
    found = [*context.in_panes(lambda process: syntax.is_agent(process, processes)), *hooked, *more]
    instances = [_instance(p, syntax, processes, hooked.get(p, ())) for p in dict.fromkeys(found)]
    panes = [None if each.headless else context.pane_of(each.process.pid) for each in instances]
    screens = context.screens(filter(None, panes))
    return [
        instance._replace(title=pane.title.strip(), screen=screens.get(pane)) if pane else instance
        for instance, pane in zip(instances, panes, strict=True)
    ]


def _instance(
    process: Process, syntax: Syntax, processes: Processes, events: tuple[Event, ...]
) -> Instance:
    inner = _innermost(process, syntax, processes)
    words = syntax.arguments(process, processes) or []
    above = islice(processes.lineage(process.parent), 2)
    return Instance(
        process,
        inner,
        next((p.pid for p in above if p.name.startswith(_PACKAGE_RUNNERS)), process.pid),
        words,
        processes.system.cwd(inner.pid),
        lambda name: processes.system.variable(inner.pid, name),
        syntax.is_headless(words),
        events,
    )


def ended(records: list[HookRecord], processes: Processes) -> list[Observation]:
    """The agents that took a prompt, and whose process is gone.

    The last hooks of a wrapped program can be read after it has ended, when nothing ties its pid
    to the wrapper's. They make no second agent.
    """
    known = {event.session_id for record in records if record.process for event in record.events}
    observations = []
    for record in records:
        prompts = [event for event in record.events if event.kind is Kind.PROMPT]
        if not (record.pid and prompts):
            continue
        if processes.find(record.process) if record.process else prompts[-1].session_id in known:
            continue
        hooks = summary.summarize(summary.by_session(record.events)[prompts[-1].session_id])
        observations.append(summary.ended_observation(record, hooks))
    return observations
