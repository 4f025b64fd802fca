"""Reads the state of Gemini CLI. Only its hooks tie a process to a conversation."""

from functools import cache

from veery.agents.common import payloads
from veery.agents.common.instances import Instance
from veery.agents.common.logs import Log
from veery.agents.common.program import Program
from veery.agents.common.reader import CommonReader, Scanner
from veery.agents.gemini import chats, display, program
from veery.agents.protocols.scan_context import ScanContext
from veery.config.settings import Settings
from veery.model import loose
from veery.model.events import Event, Kind
from veery.model.evidence import Claim
from veery.model.loose import Json
from veery.model.states import Reason
from veery.model.text import one_line

_EDIT_TOOLS = ("write_file", "replace")
_NO_REPLY = "[no response text]"  # the turn may have failed, which only the transcript tells
_HOOKS_DELAY_S = 1.0  # by when the other hooks of a dialog have been started


class GeminiScanner(Scanner):
    def __init__(self, program: Program, context: ScanContext) -> None:
        super().__init__(program, context)
        self._written, self._read = cache(chats.written), cache(chats.read)

    def known(self, agent: Instance) -> Log | None:
        """The conversation that hooks name. Gemini restarts itself, and may then run none."""
        if not agent.events or agent.events[-1].at < agent.inner.started_at:
            return None
        last = agent.events[-1]
        return self._read(last.transcript)._replace(session_id=last.session_id)

    def candidates(self, agent: Instance) -> list[tuple[Log, bool]]:
        started_at = agent.inner.started_at
        chosen = self.syntax.value(agent.words, "-r", "--resume", "--session-id")
        resumed = self.syntax.has(agent.words, "-r", "--resume")
        listed = self._written(program.folder(agent.variables), agent.cwd)
        fresh = (self._read(path) for written_at, path in listed if written_at >= started_at)
        distinct = dict.fromkeys(fresh)  # two files can lead to one conversation
        usable = (log for log in distinct if resumed or _is_since(log, started_at))
        return [(log, log.session_id == chosen) for log in usable if log.session_id]

    def display(self, agent: Instance) -> Claim | None:
        return display.claim(agent.title, agent.screen or "")

    def answered(self, agent: Instance, ask: Event) -> bool:
        """Whether the command was approved, which makes it a child process."""
        children = self.context.processes.children(agent.inner.pid)
        hooks_begun_by = ask.at + _HOOKS_DELAY_S
        return agent.screen is None and any(c.started_at > hooks_begun_by for c in children)


def _is_since(log: Log, started_at: float) -> bool:
    """Whether the conversation was opened since then, or an older one continued with `/resume`."""
    continued = log.claim is not None and (log.claim.since or log.claim.at) >= started_at
    return continued or log.opened_at >= started_at or not log.opened_at


class GeminiReader(CommonReader):
    def event(self, payload: Json) -> Event:
        event = super().event(payload)
        arguments = loose.table(payload, "tool_input")
        match event.kind:
            case Kind.STOP:
                reply = one_line(loose.text(payload, "prompt_response"))
                if reply == _NO_REPLY:
                    return event._replace(kind=Kind.NOTE)
                return event._replace(detail=reply)
            case Kind.NOTE if payload.get("notification_type") == "ToolPermission":
                return _ask(event, loose.table(payload, "details"))
            case Kind.TOOL_START if event.tool == "activate_skill":
                return event._replace(skill=loose.word(arguments, "name"))
            case Kind.TOOL_END if event.tool in _EDIT_TOOLS:
                if not loose.table(payload, "tool_response").get("error"):
                    file = loose.text(arguments, "file_path")
                    return event._replace(files=payloads.edited(event.cwd, [file]))
        return event

    def history(self, folder: str, settings: Settings) -> Claim | None:
        """The claim of the latest turn. File times mislead: a transcript is also written later."""
        newest = chats.written(program.folder(), folder)[:20]
        claims = (chats.read(path).claim for _, path in newest)
        return max(filter(None, claims), key=lambda claim: claim.at, default=None)


def _ask(event: Event, details: Json) -> Event:
    """A dialog's event. The payload names its kind but no tool, and lacks a question's words."""
    kind = loose.text(details, "type")
    reason = payloads.dialog_reason(kind)
    tool = {"exec": "run_shell_command", "edit": "edit"}.get(kind) or loose.text(details, "title")
    detail = one_line(payloads.describe(tool, details)) if reason is Reason.PERMISSION else ""
    return event._replace(kind=Kind.ASK, reason=reason, detail=detail)


READER = GeminiReader(program.PROGRAM, GeminiScanner, chats.passages)
