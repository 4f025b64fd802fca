"""The web page's secret, and where it was last served."""

from typing import NamedTuple
from urllib.parse import quote

from veery.store.format import Format


class Web(NamedTuple):
    secret: str
    origin: str = ""  # such as `http://127.0.0.1:8337`


FORMAT = Format("web.json", Web, lock="web", durable=True, cached=True)


def agent_link(origin: str, agent_id: str = "") -> str:
    """The address of an agent's page, or of the first page. It holds no secret.

    Without an `origin` it is the one that was last served, and empty if none ever was.
    """
    origin = origin or (FORMAT.load() or Web("")).origin
    return origin and origin + (f"/agent/{quote(agent_id, safe='')}" if agent_id else "/")
