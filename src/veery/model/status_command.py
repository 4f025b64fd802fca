"""The shell command that is registered as the status line.

It holds the user's earlier command, so that no other file is needed to run it or put it back.
"""

import os
import shlex

# It ends the shell if the last line still holds. The first `veery statusline` writes that script.
REUSE = (
    "veery_script=/${VEERY_STATE_DIR:-${XDG_STATE_HOME:-$HOME/.local/state}/veery}"
    '/snapshot/reuse.sh; [ -r "$veery_script" ] && . "$veery_script"; '
)


def ways_to(executable: str) -> list[str]:
    """Shell words for veery, to try in turn: once it has moved, the one on PATH takes over."""
    return list(dict.fromkeys([shlex.quote(executable), "veery"]))


def compose(executable: str, earlier: str, *, inherit: bool) -> str:
    """veery always exits 0, so what follows `||` runs only where that one is not installed."""
    options = ["--wrap", earlier] if earlier else ["--inherit"] * inherit
    tries = [f"{veery} {shlex.join(['statusline', *options])}" for veery in ways_to(executable)]
    return REUSE + " || ".join([*tries, f"sh -c {shlex.quote(earlier)}"] if earlier else tries)


def parse(command: str) -> tuple[str, str] | None:
    """The executable and the earlier command; None for a command that is not veery's alone."""
    try:
        executable, name, *rest = shlex.split(command.removeprefix(REUSE))
    except ValueError:
        return None
    if (os.path.basename(executable), name) != ("veery", "statusline"):
        return None
    for length in (0, 1, 2):  # of its options
        if rest[length:][: length + 3] == ["||", "veery", "statusline", *rest[:length]]:
            del rest[length : 2 * length + 3]
    match rest:
        case [] | ["--inherit"]:
            return executable, ""
        case ["--wrap", earlier] | ["--wrap", earlier, "||", "sh", "-c", _]:
            return executable, earlier
    return None
