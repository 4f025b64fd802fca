"""Finds threads in Codex's folder."""

import glob
import os
import re
import time
from contextlib import suppress
from functools import cached_property

from veery.agents.codex import rollouts
from veery.agents.common import logs
from veery.agents.common.logs import Log
from veery.model import loose
from veery.model.evidence import Claim, Task
from veery.model.states import State
from veery.system import files, lines
from veery.system.memo import until_changed

LOCKS = "thread-writer-locks"  # one for each thread that some process has loaded
ID = r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{1,12}"  # or its start
_DAY = 86400


def id_in(path: str) -> str:
    """Of the thread that this rollout or lock is for."""
    found = re.search(rf"({ID})\.(jsonl|lock)$", path)
    return found[1] if found else ""


@until_changed
def _names(index: str) -> dict[str, str]:
    listed = loose.objects(lines.last(index, 1 << 19))
    return {loose.text(entry, "id"): loose.text(entry, "thread_name") for entry in listed}


class Threads:
    """Those of one folder, at one moment."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._days: dict[str, dict[str, str]] = {}
        self._read: dict[str, Log] = {}

    @cached_property
    def loaded(self) -> list[str]:
        """The ids of the threads that some process has loaded."""
        with suppress(OSError):
            names = files.names_in(os.path.join(self._home, LOCKS))
            return [
                name.removesuffix(".lock")
                for name in names
                if name.endswith(".lock") and id_in(name)
            ]
        return []

    def loaded_at(self, thread: str) -> float:
        return files.modified_at(os.path.join(self._home, LOCKS, f"{thread}.lock")) or 0

    def rollout(self, thread: str) -> str:
        """Empty before its first prompt. An id begins with the time, and so gives the folder."""
        if not re.fullmatch(ID, thread):
            return ""
        made_at = int(thread[:13].replace("-", ""), 16) / 1000
        for moment in (made_at, made_at - _DAY, made_at + _DAY):  # in whatever time zone
            day = os.path.join(self._home, time.strftime("sessions/%Y/%m/%d", time.gmtime(moment)))
            if day not in self._days:
                self._days[day] = {}
                with suppress(OSError):
                    self._days[day] = {id_in(name): name for name in files.names_in(day)}
            if name := next((n for id, n in self._days[day].items() if id.startswith(thread)), ""):
                return os.path.join(day, name)
        return ""

    def log(self, thread: str, path: str = "") -> Log:
        """`thread` may be just the start of an id."""
        whole = next((id for id in self.loaded if id.startswith(thread)), "")
        log = self._plain(whole or id_in(self.rollout(thread)) or thread, path)
        with suppress(OSError):
            names = _names(os.path.join(self._home, "session_index.jsonl"))
            log = log._replace(name=names.get(log.session_id, ""))
        return log

    def _plain(self, thread: str, path: str = "") -> Log:
        if thread not in self._read:
            log = Log(thread)
            if path := path if os.path.exists(path) else self.rollout(thread):
                try:
                    log = rollouts.read(path, thread)
                except OSError as error:
                    log = Log(thread, path, claim=logs.strange(path, error.strerror or ""))
            self._read[thread] = log._replace(opened_at=self.loaded_at(thread) or log.opened_at)
        return self._read[thread]

    def header(self, thread: str) -> loose.Json:
        with suppress(OSError):
            return rollouts.header(self.rollout(thread))
        return {}

    @cached_property
    def subagents(self) -> dict[str, list[Task]]:
        """The subagents that are in a turn, by the thread at the top."""
        found: dict[str, list[Task]] = {}
        for thread in self.loaded:
            about = self.header(thread)
            claim = self._plain(thread).claim if "parent_thread_id" in about else None
            if claim and claim.state in (State.RUNNING, State.WAITING):
                role, name = about.get("agent_role", "default"), about.get("agent_path", "")
                task = Task(thread, role, os.path.basename(name), self.loaded_at(thread))
                top = about.get("session_id") or about["parent_thread_id"]
                found.setdefault(top, []).append(task)
        return found


def last_word(home: str, folder: str) -> Claim | None:
    """That of the thread in `folder` that was written to last. Raises OSError."""
    paths = glob.glob(os.path.join(glob.escape(home), "sessions/*/*/*/rollout-*.jsonl"))
    for path in sorted(paths, key=lambda path: files.modified_at(path) or 0, reverse=True):
        about = rollouts.header(path)
        here = "cwd" in about and os.path.realpath(loose.path(about, "cwd")) == folder
        if here and "parent_thread_id" not in about:
            return rollouts.read(path, id_in(path)).claim
    return None
