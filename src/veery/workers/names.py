"""Workers' names, which are unique within a project."""

from veery.model.errors import UsageError, VeeryError
from veery.store import workers as store
from veery.store.workers import Worker
from veery.system.processes import Processes

LONGEST = 64


def check(name: str) -> None:
    """It must not read as a path, a pane id, an option, `project/name` or `HOST:NAME`."""
    plain = name.isprintable() and name == name.strip() and 0 < len(name) <= LONGEST
    if not plain or name[0] in ".~%-" or "/" in name or ":" in name:
        raise UsageError(
            f"{name!r} cannot be a worker's name",
            f"Use up to {LONGEST} characters, without / or :, and start with a letter or digit.",
        )


def claim(worker: Worker) -> None:
    """Write the record, unless its name is taken. Hold `store.locked()`."""
    for other in store.read_all():
        if (other.name, other.project) == (worker.name, worker.project) and other.id != worker.id:
            ways = "kill and clean it" if other.is_alive(Processes()) else "respawn or clean it"
            raise VeeryError(
                f"a worker named {worker.name} already exists in this project",
                f"Choose another name, or {ways}.",
                code="name_taken",
            )
    store.write(worker)
