"""Starts the server, and tells its link."""

import asyncio
import ssl
from collections.abc import Callable
from types import FrameType
from typing import NamedTuple

import uvicorn

from veery.config.keys.web import URL
from veery.config.settings import Settings
from veery.model.errors import UsageError, Warn
from veery.operations import web
from veery.system import installation
from veery.web import app
from veery.web.access import Access
from veery.web.address import Address, PortInUse, listen

MAX_CONNECTIONS = 200


class Options(NamedTuple):
    host: str
    port: int
    cert: str = ""
    key: str = ""
    insecure: bool = False
    read_only: bool = False
    rotate: bool = False
    label: str = ""


class _QuietServer(uvicorn.Server):
    """It waits for a signal, where uvicorn's own wakes ten times a second to look for one."""

    _wake: Callable[[], object] | None = None

    async def main_loop(self) -> None:
        signalled, loop = asyncio.Event(), asyncio.get_running_loop()
        self._wake = lambda: loop.call_soon_threadsafe(signalled.set)
        if not self.should_exit:
            await signalled.wait()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        if self._wake:
            self._wake()


def serve(options: Options, announce: Callable[[str, bool], object], warn: Warn) -> None:
    """Serve until a signal comes, unless a server with the same options does so already.

    `announce` gets the link, and whether that is the case.
    """
    _check_certificate(options)
    proxy = Settings.load(warn=warn).require(URL)
    address = Address(options.host, options.port, bool(options.cert), proxy)
    web.make_secret(rotate=options.rotate)
    try:
        socket = listen(address, insecure=options.insecure)
    except PortInUse as error:
        if web.is_served((address, options.read_only)):
            announce(Access(address, read_only=options.read_only).link(), True)
            return
        error.fix += " The secret has been replaced all the same." * options.rotate
        raise PortInUse(error.cause, error.fix) from None
    address = address._replace(port=socket.getsockname()[1])
    access = Access(address, read_only=options.read_only)
    config = uvicorn.Config(
        app.build(access, options.label),
        ssl_certfile=options.cert or None,
        ssl_keyfile=options.key or None,
        ws="websockets-sansio",
        ws_max_size=1024,
        ws_ping_interval=60,
        lifespan="on",
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=1,
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_config=None,
        log_level="critical",
    )
    config.load()
    installation.import_all()
    with socket, web.serving((address, options.read_only), address.origin):
        announce(access.link(), False)
        _QuietServer(config).run([socket])


def _check_certificate(options: Options) -> None:
    if bool(options.cert) != bool(options.key):
        raise UsageError("--cert and --key go together")
    if options.cert:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(options.cert, options.key, "")
        except OSError as error:
            why = "" if isinstance(error, ssl.SSLError) else f": {error.strerror}"
            cause = f"cannot use {options.cert} with {options.key}{why}"
            fix = "Give a certificate and its key as PEM files, without a passphrase."
            raise UsageError(cause, fix) from None
