"""One file for each process that has fired a hook."""

from collections.abc import Callable

from veery.model.errors import MALFORMED, VeeryError
from veery.model.events import HookRecord, event_from_json, event_to_json
from veery.model.loose import Json
from veery.model.process import ProcessId
from veery.store import documents
from veery.system import files, paths
from veery.system.memo import until_changed

VERSION = 1
_SHARED = ("program", "agent_id")  # the same for all of a record's events, so stored once


def _path(agent_id: str) -> str:
    return paths.state("agents", f"{agent_id}.json")


def _parse(stored: Json) -> HookRecord:
    shared = {key: str(stored[key]) for key in _SHARED}
    process = stored["process"]
    return HookRecord(
        agent_id=shared["agent_id"],
        program=shared["program"],
        pid=int(stored["pid"]),
        process=process and ProcessId(int(process[0]), float(process[1]), str(process[2])),
        socket=str(stored["socket"]),
        pane=str(stored["pane"]),
        config_dir=str(stored["config_dir"]),
        events=tuple(event_from_json(event | shared) for event in stored["events"]),
    )


@until_changed
def _load_sound(path: str) -> HookRecord:
    return _parse(documents.load(path, VERSION) or {})


def _load(path: str, warn: Callable[[str], None]) -> documents.Loaded[HookRecord]:
    try:
        return documents.Loaded(_load_sound(path), True)
    except (OSError, VeeryError, *MALFORMED):
        return documents.load_lenient(path, VERSION, _parse, warn)


def load_all(warn: Callable[[str], None]) -> tuple[dict[str, HookRecord], set[str]]:
    """The records by agent id, and the ids of those that must not be written over."""
    records, protected = {}, set()
    folder = paths.state("agents")
    for name in files.readable_names_in(folder, warn):
        agent_id = name.removesuffix(".json")
        if agent_id != name:
            loaded = _load(f"{folder}/{name}", warn)
            if loaded.value and loaded.value.events:
                records[agent_id] = loaded.value
            if not loaded.writable:
                protected.add(agent_id)
    return records, protected


def save(record: HookRecord) -> None:
    events = [event_to_json(event._replace(program="", agent_id="")) for event in record.events]
    documents.save(_path(record.agent_id), VERSION, {**record._asdict(), "events": events})


def remove(agent_id: str) -> None:
    files.remove(_path(agent_id))
