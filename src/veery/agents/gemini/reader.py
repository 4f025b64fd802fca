"""Reads the state of Gemini CLI. Only its hooks tie a process to a conversation."""

from collections.abc import Iterator
from functools import cache

from veery.agents.common.instances import Instance, Variables
from veery.agents.common.logs import Log, Passage
from veery.agents.common.reader import CommonReader, Scanner
from veery.agents.gemini import chats, display, events, program
from veery.agents.protocols.reader import Reader
from veery.agents.protocols.scan_context import ScanContext
from veery.config.settings import Settings
from veery.model.events import Event
from veery.model.evidence import Claim
from veery.model.loose import Json

_HOOKS_END = 1.0  # by when the other hooks of a dialog have been started


class GeminiScanner(Scanner):
    name, syntax = program.NAME, program.SYNTAX

    def __init__(self, context: ScanContext) -> None:
        super().__init__(context)
        self._written, self._read = cache(chats.written), cache(chats.read)

    def folder(self, variables: Variables) -> str:
        return program.folder(variables)

    def known(self, agent: Instance) -> Log | None:
        """It restarts itself, and may then run no hooks."""
        if not agent.events or agent.events[-1].at < agent.inner.started_at:
            return None
        last = agent.events[-1]
        return self._read(last.transcript)._replace(session_id=last.session_id)

    def candidates(self, agent: Instance) -> list[tuple[Log, bool]]:
        started_at = agent.inner.started_at
        chosen = self.syntax.value(agent.words, "-r", "--resume", "--session-id")
        resumed = self.syntax.has(agent.words, "-r", "--resume")
        listed = self._written(self.folder(agent.variables), agent.cwd)
        fresh = (self._read(path) for written_at, path in listed if written_at >= started_at)
        return [
            (log, log.session_id == chosen)
            for log in fresh
            if log.session_id
            and (
                resumed or log.opened_at >= started_at or not log.opened_at or _went_on(log, agent)
            )
        ]

    def display(self, agent: Instance) -> Claim | None:
        return display.claim(agent.title, agent.screen or "")

    def answered(self, agent: Instance, ask: Event) -> bool:
        """An approved command becomes a child process."""
        children = self.context.processes.children(agent.inner.pid)
        return agent.screen is None and any(c.started_at > ask.at + _HOOKS_END for c in children)


def _went_on(log: Log, agent: Instance) -> bool:
    """An older conversation can have been taken up with `/resume`."""
    return log.claim is not None and (log.claim.since or log.claim.at) >= agent.inner.started_at


class GeminiReader(CommonReader):
    scanner = GeminiScanner
    variables: tuple[str, ...] = (program.HOME_VARIABLE,)

    def event(self, payload: Json) -> Event:
        return events.trim(payload)

    def passages(self, transcript: str) -> Iterator[Passage]:
        return chats.passages(transcript)

    def history(self, folder: str, settings: Settings) -> Claim | None:
        """By the last turn, since a transcript is also written to long after it."""
        newest = (
            chats.read(path).claim for _, path in chats.written(program.folder(), folder)[:20]
        )
        return max(filter(None, newest), key=lambda claim: claim.at, default=None)

    def watched(self, settings: Settings) -> list[str]:
        return []


READER: Reader = GeminiReader()
