"""The command that runs veery on another machine."""

import shlex
from collections.abc import Sequence

from veery.config.keys.remote import HOSTS, REMOTE_COMMAND
from veery.config.settings import Settings
from veery.model.errors import VeeryError

_OPTIONS = ("BatchMode=yes", "ConnectTimeout=10", "ServerAliveInterval=5", "ServerAliveCountMax=3")
UNREACHABLE = 255  # ssh's own exit code


def command(
    host: str, arguments: Sequence[str], settings: Settings, *, terminal: bool = False
) -> list[str]:
    """A shell that is not interactive often lacks the folder that `uv tool` installs into."""
    veery = f'env PATH="$PATH:$HOME/.local/bin" {settings.get(REMOTE_COMMAND)}'
    options = [word for option in _OPTIONS for word in ("-o", option)]
    line = f"{veery} {shlex.join(arguments)}"
    return ["ssh", "-t" if terminal else "-T", *options, "--", host, line]


def unreachable(host: str) -> VeeryError:
    fix = f"`ssh {host}` must work without a question."
    return VeeryError(f"cannot reach {host}", fix, code="host_unreachable")


def split(target: str, settings: Settings) -> tuple[str, str] | None:
    """The host and the rest of `HOST:NAME`; None unless that host is in the config."""
    named = (host for host in settings.get(HOSTS) if target.startswith(f"{host}:"))
    host = max(named, key=len, default=None)
    return None if host is None else (host, target[len(host) + 1 :])
