"""Runs a command whose target is `HOST:NAME` on that host."""

import argparse
from collections.abc import Sequence

from veery.model.errors import UsageError, VeeryError

_TARGETS = ("target", "targets", "name", "names")
_ALWAYS_HERE = ("mute",)  # it is this machine that notifies


def forward(
    command: str, args: argparse.Namespace, argv: Sequence[str], text: bytes | None = None
) -> int | None:
    """The exit code, or None if the targets are on this machine. `text` goes to stdin."""
    values = [getattr(args, name, None) or [] for name in _TARGETS]
    targets = [word for value in values for word in ([value] if isinstance(value, str) else value)]
    if command in _ALWAYS_HERE or not any(":" in target for target in targets):
        return None
    import subprocess

    from veery.config.settings import Settings
    from veery.remote import ssh

    settings = Settings.load()
    places = {target: ssh.split(target, settings) for target in targets}
    host, *others = {place[0] if place else None for place in places.values()}
    if others:
        raise UsageError("these targets are on different machines", "Run it once for each.")
    if host is None:
        return None
    words = [command, *(place[1] if (place := places.get(word)) else word for word in argv)]
    remote = ssh.command(host, words, settings, terminal=command == "attach")
    reads = text is not None or "-" in argv or command == "attach"
    stdin = None if reads else subprocess.DEVNULL  # ssh would swallow the input of a shell loop
    code = subprocess.run(remote, input=text, stdin=stdin, check=False).returncode
    if code == ssh.UNREACHABLE:
        raise VeeryError(f"cannot reach {host}", f"`ssh {host}` must work without a question.")
    return code
