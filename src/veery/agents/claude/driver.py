"""Drives Claude Code.

A new worktree needs no answer of its own to the trust dialog: the program keeps trust for the
repository, whichever of its worktrees it is started in.
"""

import os
from collections.abc import Mapping, Sequence

from veery.agents.claude import arguments, presence, receipts, widgets
from veery.agents.claude.folders import default_config_dir
from veery.agents.claude.story import story
from veery.agents.claude.transcript import locate
from veery.agents.common.driver import CommonDriver, elsewhere
from veery.agents.protocols.driver import Driver, Launch, PromptReceipt, ScreenView, SentPrompt
from veery.model.agent import Agent
from veery.model.process import Process
from veery.model.text import plain
from veery.model.worker import Conversation
from veery.system.processes import Processes

_CONFIG_VARIABLE = "CLAUDE_CONFIG_DIR"


class ClaudeDriver(CommonDriver):
    syntax = arguments.SYNTAX
    completed = "@/:#"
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

    def config_dir(self, env: Mapping[str, str]) -> str:
        return os.path.realpath(env.get(_CONFIG_VARIABLE) or default_config_dir())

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
        env = elsewhere(_CONFIG_VARIABLE, conversation.config_dir, self.config_dir(os.environ))
        return Launch(arguments.resuming(command, conversation.session_id), env)

    def view(self, screen: str) -> ScreenView:
        return widgets.view(screen)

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
        transcript = (
            locate(config_dir, agent.cwd, sent.session_id, search=False) or agent.transcript
        )
        taken = receipts.in_transcript(transcript, sent) if transcript else None
        return taken or receipts.command_in_history(config_dir, sent)

    def render_transcript(self, transcript: str, position: int) -> tuple[list[str], int]:
        return story(transcript, position)


DRIVER: Driver = ClaudeDriver()
