"""Claude Code's command line."""

from collections.abc import Sequence

from veery.agents.common.syntax import Syntax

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
_CHOOSING = "-c --continue -r --resume --session-id --fork-session --from-pr --teleport"


def resuming(command: Sequence[str], session_id: str) -> list[str]:
    """At the input box, a prompt among the arguments is left out: it has been asked already."""
    start, given = SYNTAX.split(command)
    if SYNTAX.is_interactive(command):
        kept = SYNTAX.options(given, without=_CHOOSING)
    else:
        groups = SYNTAX.groups(given)
        kept = [w for g in groups if g[0].partition("=")[0] not in _CHOOSING.split() for w in g]
    return [*start, "--resume", session_id, *kept]
