"""Claude Code's command line, its processes, and where it keeps its files."""

import os
from collections.abc import Sequence

from veery.agents.claude.hook_versions import KINDS
from veery.agents.common.program import Program, Syntax, Variables
from veery.config.keys.fleet import CLAUDE_CONFIG_DIRS
from veery.config.settings import Settings
from veery.model.process import Process
from veery.system import paths
from veery.system.processes import Processes

NAME = "claude"
CONFIG_VARIABLE = "CLAUDE_CONFIG_DIR"
SYNTAX = Syntax(
    names="claude(-code)?",
    switches="""-c -p -v --allow-account-switch --allow-dangerously-skip-permissions
    --ax-screen-reader --background --bare --bg --brief --chrome --continue
    --dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections
    --fork-session --forward-subagent-text --ide --include-hook-events --include-partial-messages
    --no-chrome --no-session-persistence --print --replay-user-messages --restricted --safe-mode
    --strict-mcp-config --tmux --verbose""",
    lists="""--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools
    --file --mcp-config --tools""",
    no_agent="""-v --background --bg auth auto-mode config doctor gateway import install kill logs
    mcp plugin plugins purge respawn rm setup-token stop ultrareview update upgrade""",
    headless="-p --print",
)
_SESSION_OPTIONS = "-c --continue -r --resume --session-id --fork-session --from-pr --teleport"
_RUNTIMES = ("node", "bun")
# What `claude` runs as when it is no agent.
_NOT_AGENTS = """agents attach auth auto-mode config daemon doctor install kill logs mcp plugin
plugins migrate-installer rc remote-control respawn rm setup-token stop update upgrade -h --help -v
--version --bg --background --bg-pty-host --bg-spare --chrome-native-host --ripgrep
--claude-in-chrome-mcp bg-pty-host bg-spare"""
_SESSION_MARKERS = """AI_AGENT CLAUDECODE CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_ENTRYPOINT
CLAUDE_CODE_EXECPATH CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN
CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SESSION_KIND CLAUDE_EFFORT
CLAUDE_ENV_FILE CLAUDE_JOB_DIR CLAUDE_PID CLAUDE_PROJECT_DIR"""


def default_config_dir() -> str:
    return os.path.join(paths.home(), ".claude")


def config_dir(variables: Variables) -> str:
    """The config folder of a `claude` with these variables."""
    return os.path.realpath(variables(CONFIG_VARIABLE) or default_config_dir())


def config_dirs(settings: Settings) -> list[str]:
    """The folder that a `claude` started here would use, then those in the config."""
    own = paths.absolute(os.environ.get(CONFIG_VARIABLE) or default_config_dir())
    return list(dict.fromkeys(map(os.path.realpath, (own, *settings.get(CLAUDE_CONFIG_DIRS)))))


def read_dirs(settings: Settings) -> list[str]:
    """The config folders to search for agents. The default one always counts."""
    return list(dict.fromkeys([*config_dirs(settings), os.path.realpath(default_config_dir())]))


def state_file(config_dir: str) -> str:
    """The path of `.claude.json`: beside the default folder, or in one that the variable names."""
    named = os.environ.get(CONFIG_VARIABLE)
    is_named = named and os.path.realpath(paths.absolute(named)) == config_dir
    beside = config_dir == os.path.realpath(default_config_dir()) and not is_named
    return os.path.join(paths.home() if beside else config_dir, ".claude.json")


def resume_command(command: Sequence[str], session_id: str) -> list[str]:
    """The command that resumes a session. An interactive one drops the prompt that it had."""
    start, given = SYNTAX.split(command)
    if SYNTAX.is_interactive(command):
        kept = SYNTAX.options(given, without=_SESSION_OPTIONS)
    else:
        groups = SYNTAX.groups(given)
        kept = [
            w for g in groups if g[0].partition("=")[0] not in _SESSION_OPTIONS.split() for w in g
        ]
    return [*start, "--resume", session_id, *kept]


def arguments(process: Process, processes: Processes) -> list[str] | None:
    """The arguments after the program's name, or None if the process is not Claude Code."""
    if process.name not in ("claude", "claude.exe", *_RUNTIMES) and not process.name[:1].isdigit():
        return None
    argv = processes.argv(process.pid)
    for position, word in enumerate(argv[:3]):
        named = os.path.basename(word) in ("claude", "claude.exe")
        if named or "/claude/versions/" in word or word.endswith("/claude-code/cli.js"):
            return argv[position + 1 :]
    return None


def is_agent(process: Process, processes: Processes) -> bool:
    words = arguments(process, processes)
    return words is not None and not (words and words[0] in _NOT_AGENTS.split())


PROGRAM = Program(NAME, SYNTAX, KINDS, (CONFIG_VARIABLE,), _SESSION_MARKERS, config_dir)
