"""Reads a program from its hooks, its log, and what it displays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from veery.agents.common import instances, logs
from veery.agents.common.instances import Instance
from veery.agents.common.logs import Log, Passage
from veery.agents.common.payloads import event_of, with_tool
from veery.agents.common.program import Program
from veery.agents.hooks import summary
from veery.agents.protocols.reader import Reader
from veery.agents.protocols.scan_context import ScanContext
from veery.model import loose
from veery.model.agent import Agent
from veery.model.events import Event, HookRecord, Kind
from veery.model.evidence import Claim, Exchange, Observation, Source, Task
from veery.model.loose import Json
from veery.model.process import Process
from veery.model.states import Reason, State
from veery.model.text import letters, one_line
from veery.system.processes import Processes

_BUSY = (State.RUNNING, State.WAITING)
_SAMPLE = 24  # letters from either end of a passage


class Scanner(ABC):
    """One look at the agents of one program."""

    hooks_tell_answers = False

    def __init__(self, program: Program, context: ScanContext) -> None:
        self.program, self.syntax = program, program.syntax
        self.context = context
        self.records = [record for record in context.records if record.program == program.name]

    @abstractmethod
    def known(self, agent: Instance) -> Log | None:
        """Its conversation, where something says which that is."""

    @abstractmethod
    def candidates(self, agent: Instance) -> list[tuple[Log, bool]]:
        """The conversations that it may hold, each with whether its title names it."""

    @abstractmethod
    def display(self, agent: Instance) -> Claim | None:
        """What its title and screen show. Only for one that has a screen."""

    def answered(self, agent: Instance, ask: Event) -> bool:
        """Whether something other than hooks and display shows that a dialog has closed."""
        return False

    def subagents(self, agent: Instance, log: Log, events: Sequence[Event]) -> tuple[Task, ...]:
        """The subagents that are at work in the agent's conversation."""
        return log.subagents

    def unhooked(self) -> list[Process]:
        """Agents outside tmux that run no hooks of their own."""
        return []

    def take(self) -> list[Observation]:
        unhooked = self.unhooked() if self.context.only is None else []
        agents = instances.find(self.context, self.syntax, self.records, unhooked)
        shown = {a.pid: self.display(a) if a.screen is not None else None for a in agents}
        # A title outlives a killed agent, and the next one sets its own only after starting up.
        begun = [a for a in agents if not ((s := shown[a.pid]) and s.reason is Reason.STARTUP)]
        known = {agent.pid: log for agent in begun if (log := self.known(agent))}
        taken = {name for log in known.values() for name in (log.session_id, log.path) if name}
        guessed = guess(
            Seeker(
                agent.pid,
                agent.process.started_at,
                agent.screen,
                claim.state if (claim := shown[agent.pid]) else None,
                [
                    c
                    for c in self.candidates(agent)
                    if taken.isdisjoint((c[0].session_id, c[0].path))
                ],
            )
            for agent in begun
            if agent.pid not in known
        )
        return instances.departed(self.records, self.context.processes) + [
            self._observation(
                a, known.get(a.pid) or guessed.get(a.pid), shown[a.pid], a.pid in known
            )
            for a in agents
        ]

    def _observation(
        self, agent: Instance, log: Log | None, shown: Claim | None, sure: bool
    ) -> Observation:
        log = log or Log("")
        # Outside tmux and without hooks, a whole scan finds it only by way of other agents.
        standalone = sure and bool(agent.events or self.context.pane_of(agent.process.pid))
        events = self._events(agent, log)
        log = log._replace(subagents=self.subagents(agent, log, events))
        story = summary.summarize(events, lambda ask: self.answered(agent, ask)) if events else None
        claims = _dated(agent, log, story.claim if story else None, events)
        if log.claim and log.claim.state is State.UNKNOWN:
            self.context.warn(log.claim.note)
            shown, sure = (None if shown and shown.state is State.IDLE else shown), False
        if shown and shown.state is State.IDLE and log.subagents:
            shown = shown._replace(state=State.RUNNING, note=f"{shown.note}, but a subagent works")
        if shown:
            at = max((claim.at for claim in claims), default=0) or agent.process.started_at
            claims.append(shown._replace(at=at))
        elif not self.hooks_tell_answers and not agent.headless:
            claims = [_unseen(claim) for claim in claims]
        if not claims and log.session_id:
            claims = [logs.claim(State.IDLE, agent.process.started_at, "no turn", Reason.READY)]
        if not sure and not (shown and shown.reason is Reason.STARTUP):
            doubt = "; which conversation it holds is a guess" if log.session_id else ""
            claims = [c._replace(certain=False, note=c.note + doubt) for c in claims]
        return Observation(
            id=agent.process.id.agent_id,
            process=agent.process,
            life=agent.life,
            claims=tuple(claims),
            cwd=(story and story.cwd) or log.cwd or agent.cwd,
            session_id=log.session_id,
            task=log.name or log.task or (story.task if story else ""),
            last_prompt=summary.last_prompt(story, log.last_prompt),
            transcript=log.path,
            standalone=standalone,
            config_dir=self.program.data_folder(agent.variables),
            version=log.version,
            headless=agent.headless,
            pid=agent.pid,
            subagents=log.subagents,
        )

    def _events(self, agent: Instance, log: Log) -> list[Event]:
        """Its own, and those that a daemon has run for its conversation since it started."""
        shared = (r.events for r in self.records if _is_of(r, log.session_id))
        events = sorted([*agent.events, *next(shared, ())], key=lambda event: event.at)
        since = agent.process.started_at - 1
        return [e for e in events if e.session_id == log.session_id and e.at >= since]


def _is_of(record: HookRecord, session_id: str) -> bool:
    return bool(session_id) and not record.pid and record.events[-1].session_id == session_id


def _dated(agent: Instance, log: Log, told: Claim | None, events: Sequence[Event]) -> list[Claim]:
    """The claims of the log and the hooks, without what no longer counts."""
    written = log.claim
    if written and written.state is not State.UNKNOWN and written.at < agent.inner.started_at:
        written = logs.claim(State.IDLE, agent.process.started_at, "resumed", Reason.READY)
    elif written and written.state in (State.IDLE, State.ERROR):
        # Hooks miss some ends of a turn, and the last tool call can report after one.
        begins = (Kind.PROMPT, Kind.WAKE, Kind.COMPACT_START, Kind.SESSION_START)
        newer = any(event.kind in begins and event.at > written.at for event in events)
        agrees = told and (told.state, told.reason) == (written.state, written.reason)
        failed = told and told.state is State.ERROR and told.at > written.at
        if (written.final or written.reason is not Reason.DONE) and not (newer or agrees or failed):
            told = told if log.subagents else None
        if log.subagents:
            note = f"{written.note}, and a subagent has not stopped"
            written = Claim(Source.TRANSCRIPT, State.RUNNING, written.at, note=note)
    if told and told.state is State.IDLE and log.subagents:
        told = None
    return [claim for claim in (told, written) if claim]


def _unseen(claim: Claim) -> Claim:
    """Nothing but the display shows a dialog close, or without hooks, one open."""
    approval = claim.reason is Reason.PERMISSION and claim.state in (State.WAITING, State.RUNNING)
    return claim._replace(certain=False) if approval else claim


class CommonReader(Reader):
    """The reader of a program without presence files. `passages` reads a log, newest first."""

    def __init__(
        self, program: Program, scanner: type[Scanner], passages: Callable[[str], Iterator[Passage]]
    ) -> None:
        self.program, self.variables = program, program.variables
        self._scanner, self._passages = scanner, passages

    def event(self, payload: Json) -> Event:
        event = with_tool(event_of(payload, self.program.events), payload)
        if event.kind is Kind.PROMPT:
            return event._replace(detail=loose.word(payload, "prompt"))
        reply = one_line(loose.text(payload, "last_assistant_message"))
        return event if event.tool or event.detail else event._replace(detail=reply)

    def hook_owner(self, parent: int, claimed: int, processes: Processes) -> int | None:
        process = processes.get(parent)
        if process is None:
            return parent
        if not self.is_program(process, processes):
            return None
        return instances.outermost(process, self.program.syntax, processes).pid

    def is_program(self, candidate: Process, processes: Processes) -> bool:
        return self.program.syntax.is_agent(candidate, processes)

    def observations(self, context: ScanContext) -> list[Observation]:
        return self._scanner(self.program, context).take()

    def exchange(self, agent: Agent) -> Exchange:
        asking = agent.reason in (Reason.PERMISSION, Reason.QUESTION) and not agent.subagents
        with suppress(OSError):
            return logs.exchange(self._passages(agent.transcript), asking)
        return Exchange()


class Seeker(NamedTuple):
    """An agent whose conversation is not known."""

    pid: int
    started_at: float
    screen: str | None
    shown: State | None  # by its title or screen
    candidates: list[tuple[Log, bool]]  # each with whether the agent's title names it


def guess(seekers: Iterable[Seeker]) -> dict[int, Log]:
    """By pid. The best fits go first, and no conversation is given out twice."""
    fits = []
    for seeker in seekers:
        screen = letters(seeker.screen or "")
        fits += [
            (_fit(seeker, screen, log, named), seeker.pid, log) for log, named in seeker.candidates
        ]
    chosen: dict[int, Log] = {}
    taken = set()
    for _, pid, log in sorted(fits, key=lambda fit: fit[0], reverse=True):
        if pid not in chosen and log.session_id not in taken:
            chosen[pid] = log
            taken.add(log.session_id)
    return chosen


def _fit(seeker: Seeker, screen: str, log: Log, named: bool) -> tuple[int, bool, float]:
    said = log.claim if log.claim and log.claim.at >= seeker.started_at else None
    busy = said is not None and said.state in _BUSY
    points = 4 * named + 2 * (seeker.shown is not None and busy == (seeker.shown in _BUSY))
    if screen and (words := list(filter(None, map(letters, log.last_words)))):
        visible = [text[:_SAMPLE] in screen or text[-_SAMPLE:] in screen for text in words]
        points += 1 + sum(visible) if any(visible) else -1
    # Among equals: one that has had a turn since the agent started, and was opened soonest after.
    return points, said is not None, -abs(log.opened_at - seeker.started_at)
