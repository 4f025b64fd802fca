"""Claude Code's command line, and how to recognise its processes."""

import os
from collections.abc import Mapping, Sequence

from veery.agents.claude.folders import CONFIG_VARIABLE, default_config_dir
from veery.agents.claude.hook_versions import KINDS
from veery.agents.common.program import Program, Syntax, Variables
from veery.model.process import Process
from veery.system import paths
from veery.system.processes import Processes

NAME = "claude"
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
_SESSION_OPTIONS += " -w --worktree --tmux"  # a session returns to its worktree by itself
_OFF_PATH = (".local/bin", ".claude/local")  # where its own installers put it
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


def config_dir(variables: Variables) -> str:
    """The config folder of a `claude` with these variables."""
    return os.path.realpath(variables(CONFIG_VARIABLE) or default_config_dir())


def executable(env: Mapping[str, str]) -> str:
    """Its name, or else its path: some installs are only an alias in the user's shell."""
    places = (os.path.join(paths.home(), folder, NAME) for folder in _OFF_PATH)
    return next((each for each in (NAME, *places) if paths.executable(each, env)), NAME)


def resume_command(command: Sequence[str], session_id: str) -> list[str]:
    """The command that resumes a session. An interactive one drops the prompt that it had."""
    start, given = SYNTAX.split(command)
    if SYNTAX.is_interactive(command):
        kept = SYNTAX.options(given, without=_SESSION_OPTIONS)
    else:
        dropped = _SESSION_OPTIONS.split()
        kept = [w for g in SYNTAX.groups(given) if g[0].partition("=")[0] not in dropped for w in g]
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
    if words is None:
        return False
    leading = (*words[:1], *SYNTAX.plain_words(words)[:1])  # options can precede a subcommand
    return set(leading).isdisjoint(_NOT_AGENTS.split())


PROGRAM = Program(NAME, SYNTAX, KINDS, (CONFIG_VARIABLE,), _SESSION_MARKERS, config_dir)
