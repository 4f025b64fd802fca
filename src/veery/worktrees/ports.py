"""Gives each worktree ports that nothing listens on, and that no other worktree has."""

import os
import socket
from collections.abc import Mapping, Sequence
from itertools import islice
from types import MappingProxyType
from typing import NamedTuple

from veery.model.errors import VeeryError
from veery.store.format import Format

_RANGE = range(20_000, 30_000)  # below those that the system hands to outgoing connections


class _Ports(NamedTuple):
    of_worktree: Mapping[str, tuple[int, ...]] = MappingProxyType({})


_FORMAT = Format("ports.json", _Ports, lock="ports")


def reserve(worktree: str, names: Sequence[str]) -> dict[str, str]:
    """A port for each variable. They are the worktree's for as long as its folder exists."""
    if not names:
        return {}

    def with_new(before: _Ports | None) -> _Ports:
        known = (before or _Ports()).of_worktree.items()
        others = {path: ports for path, ports in known if path != worktree and os.path.isdir(path)}
        taken = {port for ports in others.values() for port in ports}
        free = (port for port in _RANGE if port not in taken and _is_free(port))
        if len(ports := tuple(islice(free, len(names)))) < len(names):
            raise VeeryError(f"too few ports from {_RANGE[0]} to {_RANGE[-1]} are free")
        return _Ports(others | {worktree: ports})

    ports = _FORMAT.update(with_new).of_worktree[worktree]
    return dict(zip(names, map(str, ports), strict=True))


def _is_free(port: int) -> bool:
    both = socket.has_dualstack_ipv6()
    with socket.socket(socket.AF_INET6 if both else socket.AF_INET) as probe:
        if both:
            probe.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        try:
            probe.bind(("", port))
        except OSError:
            return False
    return True
