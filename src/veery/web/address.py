"""Where the server listens, and the names by which a browser may call it."""

import errno
import ipaddress
import socket
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil

from veery.model.errors import UsageError, VeeryError

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


class PortInUse(VeeryError):
    code = "port_in_use"


class Address(NamedTuple):
    host: str
    port: int
    tls: bool = False
    proxy: str = ""  # the setting `web.url`

    @property
    def _is_everywhere(self) -> bool:
        return bool((ip := _ip(self.host)) and ip.is_unspecified)

    @property
    def scheme(self) -> str:
        return "https" if self.tls else "http"

    @property
    def own_origin(self) -> str:
        host = _outer_address() if self._is_everywhere else self.host
        return f"{self.scheme}://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def origin(self) -> str:
        """The one that links name."""
        return self.proxy or self.own_origin

    def answers_to(self, host_header: str) -> bool:
        """Any other name may be a stranger's, pointed at this machine. A tunnel has any port."""
        try:
            parts = urlsplit(f"//{host_header}")
        except ValueError:
            return False
        if (name := parts.hostname) is None or parts.netloc != host_header or "@" in host_header:
            return False
        if name in (*_LOOPBACK_NAMES, self.host.lower(), urlsplit(self.proxy).hostname):
            return True
        return self._is_everywhere and bool(_ip(name) or name == socket.gethostname().lower())

    def is_own(self, origin: str, host_header: str) -> bool:
        """Whether a page from `origin` is this server's. A proxy may have rewritten the Host."""
        return bool(origin) and origin in (self.proxy, f"{self.scheme}://{host_header.lower()}")


def _ip(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(name)
    return None


def _outer_address() -> str:
    every = (each for addresses in psutil.net_if_addrs().values() for each in addresses)
    own = (each.address for each in every if each.family == socket.AF_INET)
    return next((address for address in own if not address.startswith("127.")), "127.0.0.1")


def listen(address: Address, *, insecure: bool) -> socket.socket:
    host, port = address.host, address.port
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise UsageError(f"--host {host!r} is no address", "Give one of this machine's.") from None
    family, *_, where = min(found, key=lambda each: each[0])  # IPv4, where a name has both
    if not (ipaddress.ip_address(where[0]).is_loopback or address.tls or insecure):
        raise UsageError(
            f"others can reach {host}, and would see the secret and all that the page shows",
            "Pass --cert and --key, or --insecure on a network that encrypts by itself.",
        )
    try:
        return socket.create_server(where, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortInUse(f"port {port} is in use", "Choose another with --port.") from None
        cause = f"cannot listen on {host}, port {port}: {error.strerror}".partition(" (while")[0]
        raise VeeryError(cause, "Choose another --host or --port.") from None
