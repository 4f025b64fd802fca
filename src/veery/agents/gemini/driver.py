"""Drives Gemini CLI."""

import os
import re
from collections.abc import Sequence
from itertools import takewhile

from veery.agents.common import screens
from veery.agents.common.driver import CommonDriver, env_override, past_vim_mode
from veery.agents.gemini import chats, display, keymap, program
from veery.agents.protocols.driver import Action, Bound, Launch, ScreenView
from veery.model.worker import Conversation

_HINT = r"Type your message or @path/to/file|Press '\w+' for \w+ mode\.?|Type your shell command"
_FOOTER = "  workspace (/directory)  "  # which nothing parts from the box in some themes
_IN_FIELD = r"Enter to submit(?!.*to edit answers)"  # whichever key does that
_BANNER_ROWS = 20  # more than it shows at its start
_SESSION_OPTIONS = "-r --resume --session-id --session-file -i --prompt-interactive -w --worktree"


class GeminiDriver(CommonDriver):
    passages, parse = staticmethod(chats.passages), staticmethod(chats.new_passages_of)
    bindings = staticmethod(keymap.bindings)
    late_loading_flags = ("-r", "--resume", "--session-file")
    listens_late = forgets_failed_prompt = True
    submit_pause_s = 0.3

    def resume(self, command: Sequence[str], conversation: Conversation) -> Launch | None:
        if not chats.can_be_resumed(chats.read(conversation.transcript).path):
            return None
        start, words = self.syntax.split(command)
        options = self.syntax.options(words, without=_SESSION_OPTIONS)
        was_sandboxed = conversation.transcript.startswith(
            program.sandbox_folder(conversation.config_dir) + "/"
        )
        if was_sandboxed and not self.syntax.has(options, *program.SANDBOX_FLAGS):
            options.append("--sandbox")  # outside it, Gemini would not find the conversation
        homes = map(os.path.dirname, (conversation.config_dir, program.folder()))
        env = env_override(program.HOME_VARIABLE, *homes)
        return Launch([*start, "--resume", conversation.session_id, *options], env)

    def fork(self, command: Sequence[str], conversation: Conversation) -> Launch | None:
        start, launch = self.syntax.split(command)[0], self.resume(command, conversation)
        imported = ["--session-file", conversation.transcript]
        return launch and launch._replace(
            command=[*start, *imported, *launch.command[len(start) + 2 :]]
        )

    def view(self, screen: str) -> ScreenView:
        rows = screens.rows(screen)
        if inside := display.dialog_rows(rows):
            return screens.menu(inside, display.MARK, screen)
        if cover := display.cover(rows):
            return ScreenView(covered_by=cover)
        # Older versions draw a resumed conversation, whose prompts look alike, before their box.
        if (top := screens.last(rows, display.INPUT)) <= screens.last(rows, "✦ "):
            return ScreenView()
        mark, _, first = rows[top].strip("│ ").partition(" ")
        rest = [row[3:] for row in takewhile(lambda row: not row[:3].strip(), rows[top + 1 :])]
        if rows[top][0] not in "│ ":  # for a screen reader, the box is last and has no margin
            rest = rows[top + 1 :]
        rest = list(takewhile(lambda row: _FOOTER not in row, rest))
        text = "\n".join([first, *rest]).strip()
        text = "" if re.fullmatch(_HINT, text) else text
        queued = display.has_queue(rows[:top])
        # It draws its box before it has resumed, and a prompt typed then goes without the history.
        above = [row.strip() for row in rows[:top] if row.strip()]
        blank = len(above) < _BANNER_ROWS and screens.last(above, "> |✦|User: ") < 0
        return ScreenView(f"!{text}" if mark == "!" else text, queued=queued, blank=blank)

    def keys(self, action: Action, bound: Bound, screen: str) -> Sequence[str]:
        rows = list(filter(None, screens.rows(screen)))
        bottom, hints = "".join(rows[-12:]), "".join(rows[-3:])
        if action is Action.CHOOSE and re.search(_IN_FIELD, hints):
            return bound(Action.SUBMIT)
        inserts = bool(re.search(r"\[INSERT]|' for NORMAL mode", bottom))
        return past_vim_mode(action, bound, inserts=inserts, commands="[NORMAL]" in bottom)


DRIVER = GeminiDriver(program.PROGRAM)
