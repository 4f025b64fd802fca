"""Recognises Claude Code among processes."""

import os

from veery.model.process import Process
from veery.system.processes import Processes

_RUNTIMES = ("node", "bun")
# What `claude` runs as when it is no agent.
_NOT_AGENTS = """agents attach auth auto-mode config daemon doctor install kill logs mcp plugin
plugins migrate-installer rc remote-control respawn rm setup-token stop update upgrade -h --help -v
--version --bg --background --bg-pty-host --bg-spare --chrome-native-host --ripgrep
--claude-in-chrome-mcp bg-pty-host bg-spare"""


def arguments(process: Process, processes: Processes) -> list[str] | None:
    """Those after the program's name; None if this is not Claude Code."""
    if process.name not in ("claude", "claude.exe", *_RUNTIMES) and not process.name[:1].isdigit():
        return None
    argv = processes.argv(process.pid)
    for position, word in enumerate(argv[:3]):
        name = os.path.basename(word)
        if name in ("claude", "claude.exe") or "/claude/versions/" in word:
            return argv[position + 1 :]
        if word.endswith("/claude-code/cli.js"):
            return argv[position + 1 :]
    return None


def is_agent(process: Process, processes: Processes) -> bool:
    words = arguments(process, processes)
    return words is not None and not (words and words[0] in _NOT_AGENTS.split())


def option(words: list[str], *flags: str) -> str:
    """The value that follows one of `flags`."""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        flag, joined, value = word.partition("=")
        if flag in flags:
            return value if joined else following
    return ""
