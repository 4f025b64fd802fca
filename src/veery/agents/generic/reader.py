"""Reads a described program from its pane's title and screen. Every verdict is a guess."""

import os
from contextlib import suppress
from typing import NamedTuple

from veery.agents.generic.description import Description
from veery.agents.protocols.reader import Reader
from veery.agents.protocols.scan_context import ScanContext
from veery.model.errors import VeeryError
from veery.model.events import Event
from veery.model.evidence import Claim, Life, Observation, Source
from veery.model.loose import Json
from veery.model.process import Process
from veery.model.states import Reason, State
from veery.model.text import one_line
from veery.store.format import Format
from veery.system import paths
from veery.system.processes import RUNTIMES, Processes

_ROWS = 15  # from the bottom of the screen, not counting empty ones
_INTERPRETERS = (*RUNTIMES, "python", "Python", "ruby", "perl", "deno", "bash", "sh")
_REASONS = {State.WAITING: Reason.DIALOG, State.ERROR: Reason.API, State.IDLE: Reason.READY}


class _Shown(NamedTuple):
    state: State
    since: float
    has_worked: bool


class _Screens(NamedTuple):
    agents: dict[str, _Shown]


_FORMAT = Format("cache/shown-{key}.json", _Screens)


class DescribedReader(Reader):
    variables: tuple[str, ...] = ()

    def __init__(self, described: Description) -> None:
        self._described = described

    def event(self, payload: Json) -> Event:
        raise ValueError(f"{self._described.name} has no hooks")

    def hook_owner(self, parent: int, claimed: int, processes: Processes) -> int | None:
        return parent

    def is_program(self, candidate: Process, processes: Processes) -> bool:
        """The kernel keeps 15 characters of a name."""
        wanted = self._described.process
        if candidate.name in (wanted, wanted[:15]):
            return True
        position = processes.script_at(candidate, _INTERPRETERS)
        script = processes.argv(candidate.pid)[position] if position else ""
        return wanted in (name := os.path.basename(script), os.path.splitext(name)[0])

    def observations(self, context: ScanContext) -> list[Observation]:
        found = context.in_panes(lambda process: self.is_program(process, context.processes))
        panes = {process: pane for process in found if (pane := context.pane_of(process.pid))}
        if not panes:
            return []
        screens = context.screens(panes.values())
        # A screen has no dates, so veery notes when it first saw each state.
        key = paths.key(self._described.name)
        before = (_FORMAT.load(key, context.warn) or _Screens({})).agents
        after = {} if context.only is None else dict(before)
        observations = []
        for process, pane in panes.items():
            id, claim = process.id.agent_id, self._claim(pane.title, screens.get(pane, ""))
            was, since, worked = before.get(id, (State.UNKNOWN, process.started_at, False))
            since = since if claim.state is was else context.now
            after[id] = _Shown(claim.state, since, worked or claim.state is State.RUNNING)
            reason = Reason.DONE if worked and claim.state is State.IDLE else claim.reason
            life = Life.SUSPENDED if process.suspended else Life.ALIVE
            claims = (claim._replace(at=since, reason=reason),)
            cwd = context.processes.system.cwd(process.pid)
            observations.append(Observation(id, process, life, claims, cwd, standalone=True))
        with suppress(OSError, VeeryError):
            _FORMAT.save(_Screens(after), key)
        return observations

    def _claim(self, title: str, screen: str) -> Claim:
        rows = [row.rstrip() for row in screen.split("\n") if row.strip()]
        shown = {"title": title.strip(), "screen": "\n".join(rows[-_ROWS:])}
        for state, place, pattern in self._described.signs:
            if found := pattern.search(text := shown[place]):
                line = text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
                detail = "" if state is State.IDLE else one_line(line)
                note = f"the {place} matches {pattern.pattern!r}"
                reason = _REASONS.get(state)
                return Claim(Source.SCREEN, state, 0, reason, detail, note, certain=False)
        return Claim(Source.SCREEN, State.UNKNOWN, 0, note="no pattern matches", certain=False)


READER = DescribedReader
