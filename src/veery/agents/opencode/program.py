"""OpenCode's command line, and where it keeps its files."""

import os

from veery.agents.common.program import Program, Syntax, Variables
from veery.model.events import Kind
from veery.system import paths

NAME = "opencode"
SYNTAX = Syntax(
    names=r"\.?opencode(\.exe|-ai)?",
    switches="""-c -i -v --auto --continue --fork --interactive --mdns --mini --no-replay
    --print-logs --pure --thinking""",
    no_agent="""-v agent auth completion db debug export github import mcp models plug plugin
    providers serve session stats uninstall upgrade web help""",
    headless="run acp",
)
EVENTS = {
    "plugin.loaded": Kind.SESSION_START,
    "chat.message": Kind.PROMPT,
    "session.busy": Kind.WAKE,
    "session.idle": Kind.STOP,
    "tool.started": Kind.TOOL_START,
    "tool.ended": Kind.TOOL_END,
    "permission.asked": Kind.ASK,
    "question.asked": Kind.ASK,
    "dialog.closed": Kind.ANSWERED,
}
_VARIABLES = ("OPENCODE_CONFIG_DIR", "OPENCODE_DB")
_SESSION_MARKERS = "OPENCODE OPENCODE_PID"


def _base(variables: Variables, name: str, default: str) -> str:
    base = variables(name) or os.path.join(variables("HOME") or paths.home(), default)
    return os.path.join(os.path.realpath(base), NAME)


def config_folder() -> str:
    own = os.environ.get("OPENCODE_CONFIG_DIR")
    return paths.absolute(own) if own else _base(os.environ.get, "XDG_CONFIG_HOME", ".config")


def data_folder(variables: Variables = os.environ.get) -> str:
    return _base(variables, "XDG_DATA_HOME", ".local/share")


def database(variables: Variables = os.environ.get) -> str:
    return os.path.join(data_folder(variables), variables("OPENCODE_DB") or "opencode.db")


PROGRAM = Program(NAME, SYNTAX, EVENTS, _VARIABLES, _SESSION_MARKERS, data_folder)
