"""Drives Claude Code.

A new worktree needs no answer of its own to the trust dialog: the program keeps trust for the
repository, whichever of its worktrees it is started in.
"""

import os
import re
from collections.abc import Mapping, Sequence

from veery.agents.claude import arguments, receipts, widgets
from veery.agents.claude.folders import default_config_dir
from veery.agents.claude.transcript import locate
from veery.agents.driving import Driver, Launch, Sent, Taken, View
from veery.model import loose
from veery.model.agent import Agent
from veery.model.process import Process
from veery.model.text import plain
from veery.store.workers import Conversation
from veery.system import files
from veery.system.processes import Processes

_CONFIG_VARIABLE = "CLAUDE_CONFIG_DIR"


class ClaudeDriver:
    start_command: Sequence[str] = ("claude",)
    session_markers: Sequence[str] = (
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
    erase_keys: Sequence[str] = (*["C-k"] * 20, *["C-u"] * 20, "BSpace")  # C-c would end a turn
    dismiss_keys: Sequence[str] = ("Escape",)
    late_loading_flags: Sequence[str] = ()
    submit_pause = 0.05

    def starts(self, command: Sequence[str]) -> bool:
        return arguments.starts(command)

    def is_interactive(self, command: Sequence[str]) -> bool:
        return arguments.is_interactive(command)

    def is_shared(self, process: Process, processes: Processes) -> bool:
        return False

    def config_dir(self, env: Mapping[str, str]) -> str:
        return os.path.realpath(env.get(_CONFIG_VARIABLE) or default_config_dir())

    def conversation(self, process: Process, config_dir: str) -> Conversation | None:
        path = os.path.join(config_dir, "sessions", f"{process.pid}.json")
        try:
            presence = loose.parse_object(files.read_bytes(path))
        except (OSError, ValueError):
            return None
        if (files.modified_at(path) or 0) < process.started_at - 3:
            return None  # left by an earlier process with this pid
        session_id, cwd = loose.text(presence, "sessionId"), loose.text(presence, "cwd")
        if not (transcript := locate(config_dir, cwd, session_id, search=False)):
            return None
        return Conversation("claude", session_id, transcript, config_dir, process.id.agent_id)

    def resume(self, command: Sequence[str], conversation: Conversation) -> Launch | None:
        if not os.path.exists(conversation.transcript):
            return None
        elsewhere = conversation.config_dir not in ("", self.config_dir(os.environ))
        env = {_CONFIG_VARIABLE: conversation.config_dir} if elsewhere else {}
        return Launch(arguments.resuming(command, conversation.session_id), env)

    def view(self, screen: str) -> View:
        return widgets.view(screen)

    def as_typed(self, text: str) -> str:
        """A leading `!` would run the text in a shell. After a backslash Enter breaks the line,
        and after a word that is being completed it can take the suggestion."""
        before = " " if text.startswith("!") else ""
        after = " " if re.search(r"(\\|\s[@/:#]\S*)\Z", f" {text}"[-300:]) else ""
        return before + text + after

    def allowing(self, view: View) -> int | None:
        yes = [number for number, option in enumerate(view.options) if option.startswith("Yes")]
        narrow = [n for n in yes if view.options[n] == "Yes" or "manual" in view.options[n]]
        return next(iter(narrow + yes), None)

    def choosing(self, view: View, option: int) -> Sequence[str]:
        if view.options[option].startswith("["):  # a check box: tick it, and go on
            return ("Space", "Right")
        return ("Enter",)

    def interrupting(self, screen: str) -> Sequence[str]:
        """With vim keys, the first Escape only leaves insert mode."""
        footer = plain(screen).rpartition("─")[2]
        return ("Escape",) * (2 if "-- INSERT --" in footer else 1)

    def receipt(self, agent: Agent, sent: Sent) -> Taken | None:
        config_dir = agent.config_dir or default_config_dir()
        transcript = (
            locate(config_dir, agent.cwd, sent.session_id, search=False) or agent.transcript
        )
        taken = receipts.in_transcript(transcript, sent) if transcript else None
        return taken or receipts.command_in_history(config_dir, sent)

    def story(self, transcript: str, position: int) -> tuple[list[str], int]:
        return receipts.story(transcript, position)


DRIVER: Driver = ClaudeDriver()
