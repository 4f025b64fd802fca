"""Codex's command line, and where it keeps its files."""

import os

from veery.agents.common.program import Program, Syntax, Variables
from veery.model.events import Kind
from veery.system import paths

NAME = "codex"
HOME_VARIABLE = "CODEX_HOME"
SYNTAX = Syntax(
    names=r"codex(\.js|-(x86_64|aarch64)[\w-]*)?",
    switches="""-V --all --approve-for-me --cloud --dangerously-bypass-approvals-and-sandbox
    --dangerously-bypass-hook-trust --ephemeral --full-auto --json --last --no-alt-screen
    --no-daemon --oss --search --skip-git-repo-check --strict-config --worktree --yolo""",
    no_agent="""-V a app app-server apply archive cloud completion debug delete doctor exec-server
    features login logout mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue
    remote-control sandbox unarchive update help""",
    headless="e exec review",
)
EVENTS = {
    "SessionStart": Kind.SESSION_START,
    "SessionEnd": Kind.SESSION_END,
    "UserPromptSubmit": Kind.PROMPT,
    "PreToolUse": Kind.TOOL_START,
    "PermissionRequest": Kind.ASK,
    "PostToolUse": Kind.TOOL_END,
    "Stop": Kind.STOP,
    "Interrupt": Kind.INTERRUPT,
    "SubagentStart": Kind.SUBAGENT_START,
    "SubagentStop": Kind.SUBAGENT_STOP,
    "PreCompact": Kind.COMPACT_START,
    "PostCompact": Kind.COMPACT_END,
}
_SESSION_MARKERS = """CODEX_CI CODEX_PERMISSION_PROFILE CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED
CODEX_SESSION_ID CODEX_THREAD_ID CODEX_TOOL_CALL_ID"""


def home(variables: Variables = os.environ.get) -> str:
    default = os.path.join(variables("HOME") or paths.home(), ".codex")
    return os.path.realpath(variables(HOME_VARIABLE) or default)


PROGRAM = Program(NAME, SYNTAX, EVENTS, (HOME_VARIABLE,), _SESSION_MARKERS, home)
