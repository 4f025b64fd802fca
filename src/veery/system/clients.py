"""The terminals that are attached to a tmux server."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from veery.model.errors import VeeryError
from veery.system.tmux import Tmux

_MESSAGE_MS = "3000"


class Client(NamedTuple):
    socket: str
    name: str
    tty: str
    pane: str  # the one that has its keyboard
    focused: bool  # its terminal is in front, or does not say


def attached(socket: str) -> list[Client]:
    """None on a server that does not answer."""
    fields = ("#{client_name}", "#{client_tty}", "#{pane_id}", "#{client_flags}")
    try:
        rows = Tmux(socket).rows(["list-clients"], fields)
    except VeeryError:
        return []
    return [Client(socket, name, tty, pane, "focused" in flags) for name, tty, pane, flags in rows]


def show_message(clients: Sequence[Client], text: str) -> None:
    """The text goes through an option, where tmux expands nothing but styles."""
    for socket in {client.socket for client in clients}:
        shows = [
            ["display-message", "-d", _MESSAGE_MS, "-c", client.name, "#{@veery_message}"]
            for client in clients
            if client.socket == socket
        ]
        Tmux(socket).run(
            ["set", "-s", "--", "@veery_message", text.replace("#", "##")],
            *shows,
            ["set", "-su", "@veery_message"],
        )


def ring_bell(clients: Sequence[Client]) -> None:
    for client in clients:
        with suppress(OSError):
            descriptor = os.open(client.tty, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
            try:
                os.write(descriptor, b"\a")
            finally:
                os.close(descriptor)
