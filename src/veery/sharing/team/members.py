"""Other members' files. Nothing in them is trusted: each value is checked, cut and clamped."""

from typing import NamedTuple

from veery.model import loose
from veery.model.errors import VeeryError, Warn, ignore
from veery.model.loose import Json
from veery.model.sharing import Activity
from veery.model.states import State
from veery.model.text import one_line
from veery.model.times import iso
from veery.sharing import activity, store
from veery.store.format import Format

FORMAT = Format("members/{key}.json", Json)  # on the branch
HEARTBEAT_S = 900
MAX_FILE_BYTES = 256 << 10
MAX_CHANGES = 100
MAX_FILES = 500
_MAX_SKEW_S = 120  # clocks may differ by this much without a warning
_SILENT_AFTER_S = 2.5 * HEARTBEAT_S
_GONE_AFTER_S = 7 * 86400


class Change(NamedTuple):
    """One worktree of a member."""

    id: str
    branch: str | None
    remote_url: str | None
    agent_status: str
    activity: Activity
    files: tuple[str, ...]


class Member(NamedTuple):
    name: str
    updated_at: float | None  # of its last push, where the file says
    changes: tuple[Change, ...]

    @property
    def heard_at(self) -> float | None:
        moments = (self.updated_at, *(change.activity.updated_at for change in self.changes))
        return max(filter(None, moments), default=None)

    def is_gone(self, now: float) -> bool:
        return now - (self.heard_at or now) > _GONE_AFTER_S

    def status(self, change: Change, now: float) -> str:
        """The state of a member's worktree, which is unknown once the member falls silent."""
        silent = now - (self.updated_at or now) > _SILENT_AFTER_S
        live = change.agent_status != State.STOPPED
        return State.UNKNOWN.value if silent and live else change.agent_status

    def shown(self, now: float) -> Json:
        changes = [
            {
                "id": change.id,
                "branch": change.branch,
                "remote_url": change.remote_url,
                "agent_status": self.status(change, now),
                "activity": change.activity.aged(now).json(),
                "changed_files": list(change.files),
            }
            for change in self.changes
        ]
        return {"name": self.name, "updated_at": iso(self.heard_at), "changes": changes}


class Team(NamedTuple):
    """A team as of the last sync."""

    members: tuple[Member, ...] = ()
    synced_at: float | None = None
    error: str = ""  # why the latest try failed
    warnings: tuple[str, ...] = ()  # about members' files


def parse(name: str, document: Json, read_at: float, warn: Warn) -> Member:
    """`name` is the file's, so that none can speak for another. Raises ValueError."""
    if not isinstance(listed := document.get("changes"), list):
        raise ValueError('it has no list of "changes"')

    def clamped(moment: float | None) -> float | None:
        if moment and moment > read_at + _MAX_SKEW_S:
            warn("it is dated in the future, so it counts from when it was first read")
        return moment and min(max(moment, 1), read_at)

    changes = []
    for source in loose.tables(document, "changes")[:MAX_CHANGES]:
        if id := one_line(loose.text(source, "id"), 80):
            shared = activity.parse(loose.table(source, "activity"))
            shared = shared._replace(updated_at=clamped(shared.updated_at))
            changes.append(_change(id, source, shared))
    if len(changes) < len(listed):
        warn(f"only {len(changes)} of its {len(listed)} changes are used")
    return Member(name, clamped(activity.time_of(document, "updated_at")), tuple(changes))


def _change(id: str, source: Json, shared: Activity) -> Change:
    status = loose.text(source, "agent_status")
    files = source.get("changed_files", source.get("modified_files", shared.modified_files))
    branch, url = (one_line(loose.text(source, key)) or None for key in ("branch", "remote_url"))
    status = status if status in list(State) else State.UNKNOWN.value
    return Change(id, branch, url, status, shared, activity.relative_paths(files, most=MAX_FILES))


def cached(repository: str, warn: Warn) -> Team:
    """The team as of the last sync; empty unless the repository has joined."""
    if not store.has(repository, store.JOINED):
        return Team()
    stored = store.read(repository, store.TEAM, warn)
    found, warnings = [], []
    for file in loose.tables(stored, "files"):
        name = loose.text(file, "name")
        warnings += [f"the file of {name}: {text}" for text in loose.texts(file, "warnings")]
        if isinstance(file.get("changes"), list):
            found.append(parse(name, file, loose.number(file, "read_at") or 0, ignore))
    synced_at, error = loose.number(stored, "synced_at"), loose.text(stored, "error")
    return Team(tuple(found), synced_at, error, tuple(warnings))


def for_cache(name: str, data: bytes | str, now: float) -> Json:
    """The cache's entry for one file. `data` is its content, or why it was not read."""
    warnings: list[str] = []
    try:
        if isinstance(data, str):
            raise ValueError(data)
        member = parse(name, FORMAT.decode(data, "it"), now, warnings.append)
    except (ValueError, VeeryError) as error:
        cause = error.cause if isinstance(error, VeeryError) else str(error)
        return {"name": name, "warnings": [f"skipped: {one_line(cause)}"]}
    changes = [
        {**change._asdict(), "activity": change.activity.published(), "changed_files": change.files}
        for change in member.changes
    ]
    for change in changes:
        del change["files"]
    about = {"read_at": now, "warnings": list(dict.fromkeys(warnings))}
    return {"name": name, "updated_at": member.updated_at, "changes": changes, **about}
