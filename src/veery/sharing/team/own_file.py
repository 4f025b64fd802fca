"""The file that this machine shares. Whatever leaves it passes through here."""

import os
import re
from collections.abc import Sequence

from veery.model.agent import Agent
from veery.model.checkout import Checkout
from veery.model.errors import Warn
from veery.model.loose import Json
from veery.model.states import State
from veery.model.times import iso
from veery.sharing import activity, changes, view
from veery.sharing.changes import WorktreeChanges
from veery.sharing.team import members
from veery.sharing.team.membership import Membership
from veery.system import paths
from veery.system.git import without_credentials

_ABSOLUTE = r"""(?:(?<![\w.~/…-])(?<!:(?=//))|(?<=file://))(/[^/\s"'`]+)(?:/[^\s"'`]*)?"""
_QUERY = r"(?i)(\b[a-z][a-z0-9+.-]*://[^\s?]*)\?\S*"  # where tokens travel too


def public_url(url: str) -> str:
    """The URL without credentials. Of a remote that is a folder, only the name is kept."""
    if url.startswith("file://") or ":" not in url.partition("/")[0]:
        return os.path.basename(url.rstrip("/"))
    return re.sub(_QUERY, r"\1", without_credentials(url))


def public_text(text: str, worktree: str) -> str:
    """The text without URLs' credentials, and with only the end of each local path."""

    def shortened(found: re.Match[str]) -> str:
        is_path = os.path.isdir(found[1])  # `/api/users` and `/review` are not
        return f"…/{os.path.basename(found[0].rstrip('/'))}" if is_path else found[0]

    text = re.sub(_QUERY, r"\1", without_credentials(text))
    for folder, short in ((worktree, "."), (paths.home(), "~")):
        text = re.sub(rf"(?<![\w.]){re.escape(folder)}(?![\w-])", short, text)
    return re.sub(_ABSOLUTE, shortened, text)


def describe(
    place: Checkout,
    joined: Membership,
    works: Sequence[WorktreeChanges],
    agents: Sequence[Agent],
    warn: Warn,
) -> Json:
    """This member's file without its time. The worktrees with the latest activity come first."""
    trunk = changes.trunk(place, joined.remote)
    listed = [_change(work, trunk, joined, agents, warn) for work in works]
    listed.sort(key=lambda change: change["activity"]["updated_at"] or "", reverse=True)
    listed.sort(key=lambda change: change["agent_status"] == State.STOPPED)
    del listed[members.MAX_CHANGES :]
    document: Json = {"name": joined.name, "changes": listed}
    most = members.MAX_FILES
    while len(encode(document, 0)) > members.MAX_FILE_BYTES:  # or the others would skip it
        most //= 2
        for change in listed:
            del change["changed_files"][most:], change["activity"]["modified_files"][most:]
        if not most:
            listed.pop()
    return document


def _change(
    work: WorktreeChanges, trunk: str, joined: Membership, agents: Sequence[Agent], warn: Warn
) -> Json:
    place = work.place
    told = activity.read(place, warn).published()
    for key in ("skill", "skill_args", "broadcast"):
        told[key] = told[key] and public_text(told[key], place.worktree)
    changed = sorted(changes.since(work, changes.fork(work, trunk)))
    return {
        "id": place.label,
        "remote_url": joined.url,
        "branch": place.branch,
        "agent_status": view.status_of(place, agents).value,
        "activity": told,
        "changed_files": changed[: members.MAX_FILES],
    }


def encode(document: Json, now: float) -> bytes:
    return members.FORMAT.encode({**document, "updated_at": iso(now)})
