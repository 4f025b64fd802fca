"""The shell command that is registered as the status line.

It holds the user's earlier command, so that no other file is needed to run it or put it back.
"""

import os
import shlex


def compose(executable: str, earlier: str, *, inherit: bool) -> str:
    """veery always exits 0, so what follows `||` runs only where veery is not installed."""
    words = [executable, "statusline"]
    if earlier:
        return f"{shlex.join([*words, '--wrap', earlier])} || sh -c {shlex.quote(earlier)}"
    return shlex.join([*words, "--inherit"] if inherit else words)


def parse(command: str) -> tuple[str, str] | None:
    """The executable and the earlier command; None for a command that is not veery's alone."""
    try:
        executable, name, *rest = shlex.split(command)
    except ValueError:
        return None
    if (os.path.basename(executable), name) != ("veery", "statusline"):
        return None
    match rest:
        case [] | ["--inherit"]:
            return executable, ""
        case ["--wrap", earlier] | ["--wrap", earlier, "||", "sh", "-c", _]:
            return executable, earlier
    return None
