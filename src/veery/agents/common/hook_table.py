"""veery's entries in a table of hooks, in the shape that several programs share:

{"hooks": {EVENT: [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from veery.agents.protocols.installer import HOOK_SCRIPT
from veery.model import loose
from veery.model.loose import Json
from veery.model.text import count
from veery.store.json_draft import JsonDraft, Path

ANSWERING = "hold_dialog"  # the last argument of the entry that waits beside a dialog


class _Entry(NamedTuple):
    event: str
    path: Path
    command: str
    narrowed: bool  # by a matcher or a condition, so that it misses some of the events


def _items(value: object) -> Iterator[tuple[int, Json]]:
    listed = enumerate(value if isinstance(value, list) else [])
    return ((index, item) for index, item in listed if isinstance(item, dict))


def _entries(file: JsonDraft, sign: str = HOOK_SCRIPT) -> Iterator[_Entry]:
    """The entries whose command holds `sign`. Any version of veery's hook names the script."""
    for event, groups in loose.table(file.get(), "hooks").items():
        for g, group in _items(groups):
            for h, hook in _items(group.get("hooks")):
                if sign in (command := loose.text(hook, "command")):
                    narrowed = group.get("matcher") not in (None, "", "*") or "if" in hook
                    path = ("hooks", event, g, "hooks", h)
                    yield _Entry(event, path, command, narrowed)


def _reporting(file: JsonDraft) -> Iterator[_Entry]:
    return (entry for entry in _entries(file) if ANSWERING not in entry.command)


def answering(file: JsonDraft) -> list[_Entry]:
    return [entry for entry in _entries(file) if ANSWERING in entry.command]


def paths_of(file: JsonDraft, sign: str) -> list[Path]:
    return [entry.path for entry in _entries(file, sign)]


def remove(file: JsonDraft, paths: Sequence[Path]) -> None:
    """Remove the hooks at these paths, and each group that this leaves empty."""
    for path in reversed(paths):  # from the end, so that the other paths stay valid
        file.remove(path[:3] if len(file.get(*path[:4])) == 1 else path)


def named(file: JsonDraft) -> set[str]:
    """The events that have an entry of veery's, in whatever condition."""
    return {entry.event for entry in _entries(file)}


def registered(file: JsonDraft, command: str) -> set[str]:
    return {e.event for e in _entries(file) if e.command == command and not e.narrowed}


def register(file: JsonDraft, events: Sequence[str], handler: Json) -> None:
    """Leave one entry for each of these events, and none for any other."""
    before = registered(file, handler["command"])
    kept = {entry.event: entry.path for entry in _reporting(file) if not entry.narrowed}
    for event in events:
        if event in kept:
            file.put((*kept[event], "command"), handler["command"])
        else:
            file.append(("hooks", event), {"hooks": [handler]})
    kept = {e.event: e.path for e in _reporting(file) if e.event in events and not e.narrowed}
    surplus = [entry for entry in _reporting(file) if entry.path != kept.get(entry.event)]
    if added := [event for event in events if event not in before]:
        file.draft.summary.append(_sentence("register the hook for", added))
    _drop(file, surplus, "drop the surplus entries of the hook for")
    file.draft.memo["hook"] = True


def register_answering(file: JsonDraft, event: str | None, handler: Json) -> None:
    """Leave one entry that waits beside this event's dialogs, or with None leave none."""
    entries = answering(file)
    wanted = (e for e in entries if (e.event, e.command) == (event, handler["command"]))
    kept = next(wanted, None)
    _drop(file, [e for e in entries if e != kept], "drop the hook that takes answers from")
    if event and not kept:
        file.append(("hooks", event), {"hooks": [handler]})
        file.draft.summary.append("register the hook that takes answers to dialogs")


def unregister(file: JsonDraft) -> None:
    _drop(file, list(_entries(file)), "take the hook out of")
    file.draft.memo.pop("hook", None)


def _drop(file: JsonDraft, entries: list[_Entry], summary: str) -> None:
    remove(file, [entry.path for entry in entries])
    if entries:
        file.draft.summary.append(_sentence(summary, [*dict.fromkeys(e.event for e in entries)]))


def _sentence(action: str, events: list[str]) -> str:
    return f"{action} {count(len(events), 'event')}: {', '.join(events)}"
