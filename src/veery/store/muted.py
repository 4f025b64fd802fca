"""Which agents send no notifications."""

from typing import NamedTuple

from veery.store.format import Format

EVERYONE = "*"
_MAX_AGENTS = 1000


class Muted(NamedTuple):
    agents: tuple[str, ...]  # ids, `HOST:NAME` for those on other machines, or EVERYONE


FORMAT = Format("muted.json", Muted, lock="muted")


def change(key: str, *, muted: bool) -> Muted:
    """Mute or unmute an agent. To unmute EVERYONE is to unmute each agent as well."""

    def changed(before: Muted | None) -> Muted:
        others = tuple(id for id in (before.agents if before else ()) if id != key)
        return Muted((*others, key)[-_MAX_AGENTS:] if muted else () if key == EVERYONE else others)

    return FORMAT.update(changed)
