"""Drives Claude Code.

A new worktree needs no answer of its own to the trust dialog: the program keeps trust for the
repository, whichever of its worktrees it is started in.
"""

import os
import re
from collections.abc import Sequence
from itertools import takewhile

from veery.agents.claude import history, presence, program
from veery.agents.claude.program import default_config_dir
from veery.agents.claude.transcript import content_text, locate, text_of
from veery.agents.common import screens
from veery.agents.common.driver import CommonDriver, elsewhere, render_lines, since_sent
from veery.agents.common.logs import timestamp
from veery.agents.protocols.driver import (
    Launch,
    PromptReceipt,
    Receipt,
    ScreenView,
    SentPrompt,
    digest,
    is_command,
)
from veery.model import loose
from veery.model.agent import Agent
from veery.model.process import Process
from veery.model.text import plain
from veery.model.worker import Conversation
from veery.system import lines
from veery.system.processes import Processes

_PASTE_TAG = re.compile(r'</?pasted_content id="\w+">')
_READ_LIMIT = 32 << 20
_BOX_RULE = re.compile(r"─{3}.*─$")
_SIDE_PANEL = re.compile(r" +│.*")  # which a wide pane has beside a dialog
_HINT = re.compile(r'Try ".*"|Press up to edit queued messages')  # without colour, nothing is dim


class ClaudeDriver(CommonDriver):
    completion_signs = "@/:#"
    start_command = ("claude",)
    session_markers = (
        "AI_AGENT",
        "CLAUDECODE",
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_EXECPATH",
        "CLAUDE_CODE_MESSAGING_SOCKET",
        "CLAUDE_CODE_MESSAGING_TOKEN",
        "CLAUDE_CODE_SESSION_ATTENDED",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_CODE_SESSION_KIND",
        "CLAUDE_EFFORT",
        "CLAUDE_ENV_FILE",
        "CLAUDE_JOB_DIR",
        "CLAUDE_PID",
        "CLAUDE_PROJECT_DIR",
    )

    def conversation(self, process: Process, config_dir: str) -> Conversation | None:
        own = presence.read(config_dir, process.pid)
        if not own or (writer := own.process(Processes())) is None or writer.id != process.id:
            return None
        session_id = own.text("sessionId")
        if not (transcript := locate(config_dir, own.text("cwd"), session_id, search=False)):
            return None
        return Conversation("claude", session_id, transcript, config_dir, process.id.agent_id)

    def resume(self, command: Sequence[str], conversation: Conversation) -> Launch | None:
        if not os.path.exists(conversation.transcript):
            return None
        env = elsewhere(
            program.CONFIG_VARIABLE, conversation.config_dir, self.config_dir(os.environ)
        )
        return Launch(program.resuming(command, conversation.session_id), env)

    def view(self, screen: str) -> ScreenView:
        rows = screens.rows(screen)
        rules = [number for number, row in enumerate(rows) if _BOX_RULE.match(row)]
        if rules:
            top = rules[-2] + 1 if len(rules) > 1 else 0
            box, footer = rows[top : rules[-1]], rows[rules[-1] + 1 :]
            indented = [not row[:2].strip() for row in box]
            if top and box and box[0][:2].rstrip() in ("❯", ">", "!") and all(indented[1:]):
                return ScreenView(draft=_draft("\n".join(screen.split("\n")[top : rules[-1]])))
            # The start of a tall draft scrolls out of the box, or the box out of the pane.
            scrolled = "↑" in rows[top - 1] if top else sum(map(bool, footer)) <= 2
            if scrolled and any(box) and all(indented) and not _menu(footer).options:
                return ScreenView(draft="…" + "\n".join(box).strip())
        return _menu(rows)

    def allowing(self, view: ScreenView) -> int | None:
        yes = [number for number, option in enumerate(view.options) if option.startswith("Yes")]
        narrow = [n for n in yes if view.options[n] == "Yes" or "manual" in view.options[n]]
        return next(iter(narrow + yes), None)

    def choosing(self, view: ScreenView, option: int) -> Sequence[str]:
        if view.options[option].startswith("["):  # a check box: tick it, and go on
            return ("Space", "Right")
        return ("Enter",)

    def interrupting(self, screen: str) -> Sequence[str]:
        """With vim keys, the first Escape only leaves insert mode."""
        footer = plain(screen).rpartition("─")[2]
        return ("Escape",) * (2 if "-- INSERT --" in footer else 1)

    def receipt(self, agent: Agent, sent: SentPrompt) -> PromptReceipt | None:
        config_dir = agent.config_dir or default_config_dir()
        path = locate(config_dir, agent.cwd, sent.session_id, search=False) or agent.transcript
        return _transcript_receipt(path, sent) or _command_receipt(config_dir, sent)

    def render_transcript(self, transcript: str, position: int) -> tuple[list[str], int]:
        return render_lines(transcript, position, history.passages_of)


def _is(text: str, sent: SentPrompt) -> bool:
    """The path of a picture turns into an attachment, which leaves nothing to compare."""
    text = _PASTE_TAG.sub("", text).strip("\n")
    return bool(text) and (digest(text) == sent.digest or "[Image #" in text)


def _transcript_receipt(transcript: str, sent: SentPrompt) -> PromptReceipt | None:
    absorbed = dequeued = None
    entries = loose.objects(lines.backwards(transcript, _READ_LIMIT, _READ_LIMIT))
    for at, entry in since_sent(sent, ((timestamp(entry), entry) for entry in entries)):
        if entry.get("type") == "user":
            if _is(text_of(entry), sent):
                return PromptReceipt(Receipt.DELIVERED, at)
        elif entry.get("type") == "queue-operation":
            text = content_text(entry.get("content"))
            if entry.get("operation") == "dequeue":  # which does not say what
                dequeued = dequeued or PromptReceipt(Receipt.DELIVERED, at)
            elif _is(text, sent) and entry.get("operation") == "enqueue":
                as_command = dequeued if is_command(_PASTE_TAG.sub("", text).lstrip("\n")) else None
                return absorbed or as_command or PromptReceipt(Receipt.QUEUED, at)
            elif _is(text, sent):  # into the turn that was running
                absorbed = PromptReceipt(Receipt.DELIVERED, at)
    return None


def _command_receipt(config_dir: str, sent: SentPrompt) -> PromptReceipt | None:
    """A slash command need not reach the transcript, and when it does, it is rewritten."""
    raw = lines.backwards(os.path.join(config_dir, "history.jsonl"), _READ_LIMIT, _READ_LIMIT)
    dated = (((loose.number(e, "timestamp") or 0) / 1000, e) for e in loose.objects(raw))
    for at, entry in since_sent(sent, dated):
        shown, ours = loose.text(entry, "display"), entry.get("sessionId") == sent.session_id
        if ours and is_command(shown) and (_is(shown, sent) or "[Pasted text #" in shown):
            return PromptReceipt(Receipt.DELIVERED, at)
    return None


def _menu(rows: list[str]) -> ScreenView:
    """The numbered menu, or else the rows around the mark whose text starts in the same column."""
    rows = [_SIDE_PANEL.sub("", row) for row in rows]
    unquoted = (row for row in rows if not row.startswith("❯"))  # that is a past prompt
    numbered = screens.menu(unquoted, "❯", scrolls=False, columns=False)
    if numbered.options or (marked := screens.last(rows, r" +❯ \S")) < 0:
        return numbered
    column = rows[marked].index("❯") + 2
    is_sibling = re.compile(rf" {{{column}}}\S").match
    above = list(takewhile(is_sibling, reversed(rows[:marked])))
    options = [*reversed(above), rows[marked], *takewhile(is_sibling, rows[marked + 1 :])]
    return ScreenView(None, tuple(row[column:] for row in options), len(above))


def _draft(box: str) -> str:
    """Hints and suggestions are dim, but for a first letter that the cursor stands on."""
    solid, under_cursor, has_hint = "", "", False
    for row in screens.runs(box):
        for run in row:
            if run.dim and solid:
                has_hint = has_hint or bool(run.text.strip())
            else:
                solid += run.text
                under_cursor += run.text if run.inverse else ""
        solid += "" if row[-1].dim else "\n"
    mark, text = solid[:1], solid[1:].strip()
    if mark == "!":  # shell mode, in which a prompt would run as a command
        return f"!{text}"
    return "" if _HINT.fullmatch(text) or (has_hint and text == under_cursor) else text


DRIVER = ClaudeDriver(program.PROGRAM)
