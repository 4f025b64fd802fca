"""Drives OpenCode."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress

from veery.agents.common import logs, screens
from veery.agents.common.driver import CommonDriver, delivered, elsewhere
from veery.agents.common.screens import Run
from veery.agents.opencode import database, display, program
from veery.agents.protocols.driver import Driver, Launch, PromptReceipt, ScreenView, SentPrompt
from veery.model.agent import Agent
from veery.model.worker import Conversation

_HINT = r"(Ask anything|Run a command)(…|\.\.\.).*"
_BUTTON = r"Allow once|Allow always|Reject|Confirm|Cancel"
_CHOOSING = "-c --continue -s --session --fork --prompt"


class OpenCodeDriver(CommonDriver):
    syntax = program.SYNTAX
    agreeing = "Allow once|Confirm"
    start_command: Sequence[str] = ("opencode",)
    session_markers: Sequence[str] = ("OPENCODE", "OPENCODE_PID")

    def config_dir(self, env: Mapping[str, str]) -> str:
        return program.data_folder(env.get)

    def resume(self, command: Sequence[str], conversation: Conversation) -> Launch | None:
        path = conversation.transcript.rpartition("#")[0]
        with closing(database.Database(path)) as stored, suppress(database.Unreadable):
            if stored.session(conversation.session_id) is None:
                return None
        start, words = self.syntax.split(command)
        kept = [*self.syntax.plain_words(words), *self.syntax.options(words, without=_CHOOSING)]
        homes = map(os.path.dirname, (conversation.config_dir, program.data_folder()))
        env = elsewhere("XDG_DATA_HOME", *homes)
        return Launch([*start, *kept, "--session", conversation.session_id], env)

    def view(self, screen: str) -> ScreenView:
        rows = screens.rows(screen)
        if panel := display.dialog_rows(rows):
            return _menu(screens.runs(screen)[panel.start : panel.stop])
        if not (box := display.input_box(rows)):
            return ScreenView()
        width = len(rows[box.stop + 1].partition("▀ ")[0]) + 1  # a side panel may follow
        text = "\n".join(rows[number][:width].partition("┃")[2].strip() for number in box).strip()
        text = "" if re.fullmatch(_HINT, text, re.DOTALL) else text
        in_shell = display.inside(rows[box.stop]).startswith("Shell")
        return ScreenView(f"!{text}" if in_shell else text)

    def interrupting(self, screen: str) -> Sequence[str]:
        """A turn takes a second Escape, and a dialog does not."""
        armed = display.dialog_rows(screens.rows(screen)) or self.asks_to_confirm(screen)
        return ("Escape",) * (1 if armed else 2)

    def asks_to_confirm(self, screen: str) -> bool:
        """It can do so after two: its count starts again 5 s after any earlier Escape."""
        return "again to interrupt" in " ".join(screens.rows(screen)[-4:])

    def receipt(self, agent: Agent, sent: SentPrompt) -> PromptReceipt | None:
        return delivered(database.passages(agent.transcript), sent)

    def render_transcript(self, transcript: str, position: int) -> tuple[list[str], int]:
        passages, position = database.passages_from(transcript, position)
        return logs.retell(passages), position


def _menu(panel: list[list[Run]]) -> ScreenView:
    """The selected option has a background of its own."""
    runs = [run for row in panel for run in row]
    buttons = [run for run in runs if re.fullmatch(_BUTTON, run.text.strip())]
    numbered = [
        (number, label.text)
        for row in panel
        if (filled := [run for run in row if run.text.strip(" ┃")])[1:]
        for number, label in [filled[:2]]
        if re.fullmatch(r"\d+\.", number.text.strip())
    ]
    options = numbered or [(run, run.text) for run in buttons]
    around = runs if numbered else next((row for row in panel if set(row) & set(buttons)), [])
    area: Counter[str] = Counter()
    for run in around:
        area[run.background] += len(run.text)
    usual = max(area, key=area.__getitem__, default="")
    selected = next((n for n, (run, _) in enumerate(options) if run.background != usual), None)
    labels = tuple(label.strip() for _, label in options)
    return ScreenView(None, labels, selected, sideways=not numbered)


DRIVER: Driver = OpenCodeDriver()
