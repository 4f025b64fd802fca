"""Writes what a plan holds."""

import errno
import os
import stat
from collections.abc import Callable
from contextlib import suppress

from veery.model.errors import VeeryError
from veery.store.plan import PRIVATE, Draft, Plan, load_memos, save_memos
from veery.system import files, paths

_ATTEMPTS = 5


def apply(plan: Plan, plan_again: Callable[[], Plan]) -> None:
    """Agents save their settings at any time, so a file that has changed is planned anew."""
    with files.lock(paths.state("setup.lock")):
        for _ in range(_ATTEMPTS):
            if _write_all(plan):
                break
            plan = plan_again()
        else:
            raise VeeryError(
                "another program keeps changing the settings", "Try again when it has finished."
            )
    for step in plan.steps:
        step.action()


def _write_all(plan: Plan) -> bool:
    for real, draft in plan.changes.items():
        _check_writable(real)
        if draft.before is None:
            draft.memo["folders"] = _missing_folders(real)
    for real, draft in plan.changes.items():
        # The memo must be there whenever the change is: before it is made, until it is undone.
        memos = load_memos()
        save_memos(memos | {real: memos.get(real, {}) | draft.memo})
        if draft.on_disk() != draft.before:
            return False
        if draft.text is None:
            _delete(real, draft)
        elif draft.before is None:
            _create(real, draft.text.encode(), draft.mode)
        else:
            _replace(real, draft.text.encode())
        save_memos(memos | {real: draft.memo})
    return True


def _missing_folders(path: str) -> list[str]:
    """The folders above `path` that do not exist yet, innermost first."""
    folder = os.path.dirname(path)
    return [] if os.path.exists(folder) else [folder, *_missing_folders(folder)]


def _check_writable(path: str) -> None:
    existing = path
    while not os.path.exists(existing):
        existing = os.path.dirname(existing)
    if not os.access(existing, os.W_OK):
        raise VeeryError(
            f"{existing} is read-only",
            "Make it writable, or make the change that `veery setup --dry-run` shows by hand.",
        )


def _create(path: str, data: bytes, mode: int) -> None:
    if mode != PRIVATE:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    files.write_atomic(path, data, mode=mode, durable=True)


def _replace(path: str, data: bytes) -> None:
    old = os.stat(path)
    if old.st_nlink == 1:
        try:
            files.write_atomic(path, data, mode=stat.S_IMODE(old.st_mode), durable=True)
        except OSError as error:
            if error.errno not in (errno.EBUSY, errno.EACCES):
                raise OSError(error.errno, error.strerror, path) from None
        else:
            with suppress(PermissionError):
                os.chown(path, old.st_uid, old.st_gid)
            return
    # A hard link, a file that is mounted into a container, or one in a read-only folder.
    files.overwrite(path, data)


def _delete(path: str, draft: Draft) -> None:
    files.remove(path)
    with suppress(OSError):  # a folder that has come to hold something else stays
        for folder in draft.memo.pop("folders", []):
            os.rmdir(folder)
