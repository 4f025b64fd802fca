"""The last prompt that was sent to each agent, without its text, so that `wait` outlasts it."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from veery.model.errors import VeeryError
from veery.store.format import Format
from veery.system import files

_KEPT_FOR_S = 7 * 86400


class Send(NamedTuple):
    at: float
    digest: str
    session_id: str
    pid: int  # a later process of the same worker owes it nothing
    receipt: str = ""  # a `Receipt`, once there is one
    taken_at: float = 0.0


FORMAT = Format("sends/{key}.json", Send)


def save(agent_id: str, send: Send) -> None:
    if not os.path.exists(FORMAT.path(agent_id)):
        for id, path in FORMAT.list().items():
            if time.time() - (files.modified_at(path) or time.time()) > _KEPT_FOR_S:
                with suppress(OSError, VeeryError):
                    FORMAT.remove(id)
    FORMAT.save(send, agent_id)
