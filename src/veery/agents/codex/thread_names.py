"""The names of Codex's threads. They are kept in another file than a thread's own."""

import os
from contextlib import suppress

from veery.model import loose
from veery.system import lines
from veery.system.file_cache import until_changed


def by_id(home: str, last_bytes: int) -> dict[str, str]:
    """Those within the end of that file. Empty if it cannot be read."""
    with suppress(OSError):
        return _read(os.path.join(home, "session_index.jsonl"), last_bytes)
    return {}


@until_changed
def _read(index: str, last_bytes: int) -> dict[str, str]:
    listed = loose.objects(lines.last(index, last_bytes))
    return {loose.text(entry, "id"): loose.text(entry, "thread_name") for entry in listed}
