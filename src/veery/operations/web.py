"""Keeps the web page's secret, and notes where the page is served."""

import secrets
from contextlib import AbstractContextManager

from veery.store.web import FORMAT, Web
from veery.system import files, paths


def make_secret(*, rotate: bool) -> None:
    """Make one if there is none. Servers that run take up a new one at once."""

    def changed(before: Web | None) -> Web:
        if before and before.secret and not rotate:
            return before
        return Web(secrets.token_urlsafe(32), before.origin if before else "")

    FORMAT.update(changed)


def secret() -> str:
    """Empty if its file is gone or damaged."""
    return (FORMAT.load() or Web("")).secret


def _lock(server: object) -> str:
    return paths.state("locks", f"web-{paths.key(repr(server))}")


def is_served(server: object) -> bool:
    """Whether a process is `serving` with just these options."""
    return files.is_locked(_lock(server))


def serving(server: object, origin: str) -> AbstractContextManager[None]:
    """Notifications link to `origin` from now on."""
    FORMAT.update(lambda before: (before or Web(""))._replace(origin=origin))
    return files.lock(_lock(server))
