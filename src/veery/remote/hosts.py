"""All the hosts of the config, and their agents among this machine's."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from veery.config.keys.remote import HOSTS
from veery.config.settings import Settings
from veery.fleet import groups
from veery.fleet.attention import order
from veery.model.agent import Fleet
from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.model.times import iso, span
from veery.remote.link import CONNECTING, SLOW, UP, Host, Link
from veery.store.format import Format

_PATIENCE = 5.0


class _LastAnswers(NamedTuple):
    answered_at: dict[str, float]


_FORMAT = Format("cache/hosts.json", _LastAnswers)


class Hosts:
    """`changed` is called from other threads."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._links: dict[str, Link] = {}

    def look(self, settings: Settings) -> list[Host]:
        """What is known just now. It never waits."""
        names = settings.get(HOSTS)
        for name in self._links.keys() - set(names):
            self._links.pop(name).close()
        for name in set(names) - self._links.keys():
            host = Host(
                name, answered_at=(_FORMAT.load() or _LastAnswers({})).answered_at.get(name)
            )
            self._links[name] = Link(host, settings, self._changed)
        return [self._links[name].host() for name in dict.fromkeys(names)]

    def close(self) -> None:
        links, self._links = self._links, {}
        for link in links.values():
            link.close()
        answers = {name: at for name, link in links.items() if (at := link.host().answered_at)}
        if answers:
            with suppress(OSError, VeeryError):
                _FORMAT.save(_LastAnswers(answers))


def ask_once(settings: Settings) -> list[Host]:
    """All at once. One that takes more than a few seconds is `slow`."""
    changed = threading.Event()
    hosts, deadline = Hosts(changed.set), time.monotonic() + _PATIENCE
    try:
        while any(host.state == CONNECTING for host in hosts.look(settings)):
            if not changed.wait(deadline - time.monotonic()):
                break
            changed.clear()
        found = hosts.look(settings)
    finally:
        hosts.close()
    return [host._replace(state=SLOW) if host.state == CONNECTING else host for host in found]


def merged(fleet: Fleet, hosts: Sequence[Host]) -> Fleet:
    agents, rolled_up = list(fleet.agents), list(fleet.groups)
    for host in hosts:
        agents += host.agents
        for group in (*groups.tmux_sessions(host.agents, ()), *groups.projects(host.agents)):
            name, id = f"{host.name}:{group.name}", f"{host.name}:{group.id}"
            rolled_up.append(group._replace(name=name, id=id))
    return fleet._replace(agents=tuple(sorted(agents, key=order)), groups=tuple(rolled_up))


def trouble(host: Host, now: float) -> str:
    """Empty for a host that is up."""
    if host.state == UP:
        return ""
    state = "on another version" if "version" in host.state else host.state
    last = (
        f"last answered {span(now - host.answered_at)} ago" if host.answered_at else "no answer yet"
    )
    return f"{host.name} is {state}, {last}" + (f": {host.error}" if host.error else "")


def host_json(host: Host) -> Json:
    about = {"state": host.state, "error": host.error or None, "answered_at": iso(host.answered_at)}
    return {"name": host.name, **about}
