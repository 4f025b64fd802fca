"""Moves hook events from the spool into the journal and the agents' records."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress

from veery.agents.protocols.reader import Reader
from veery.fleet.retention import retain
from veery.model.errors import VeeryError
from veery.model.events import Event, HookRecord
from veery.model.process import short_id
from veery.store import documents, hook_records, journal, spool
from veery.system import files, paths, tmux
from veery.system.processes import Processes

_BATCH = 1000
_LOCK_TIMEOUT_S = 0.5
_VERSION = 1


class SpoolReader:
    """One pass over the spool. Where it cannot lock or write, it folds in memory alone."""

    def __init__(
        self, readers: Mapping[str, Reader], now: float, warn: Callable[[str], None]
    ) -> None:
        self._readers = readers
        self._now = now
        self._warn = warn
        self._processes = Processes()
        self._writing = False
        self._protected: set[str] = set()
        self.records: dict[str, HookRecord] = {}
        self.folded: list[Event] = []  # the newest of those that this pass took from the spool
        self.errors: list[str] = []  # why payloads were set aside

    def run(self) -> "SpoolReader":
        with ExitStack() as stack:
            entries = self._spooled()
            if had_entries := bool(entries):
                with suppress(OSError, files.LockHeld):
                    stack.enter_context(files.lock(paths.state("locks", "fold"), _LOCK_TIMEOUT_S))
                    self._writing = True
                    entries = self._spooled()
            self.records, self._protected = hook_records.load_all(self._warn)
            while entries:
                for first in range(0, len(entries), _BATCH):
                    self._fold(entries[first : first + _BATCH])
                entries = self._spooled(entries[-1]) if len(entries) == spool.PAGE else []
        if had_entries and not self._writing:
            self._add_what_others_folded()
        return self

    def _spooled(self, after: spool.Entry | None = None) -> list[spool.Entry]:
        try:
            return spool.entries(after)
        except OSError as error:
            self._warn(f"cannot read {files.describe(error)}")
            return []

    def _add_what_others_folded(self) -> None:
        """The lock's holder may have taken files from under this pass."""
        for agent_id, stored in hook_records.load_all(self._warn)[0].items():
            own = self.records.get(agent_id, stored)
            events = retain(stored.events + own.events, self._now)
            self.records[agent_id] = own._replace(events=events)

    def _fold(self, entries: list[spool.Entry]) -> None:
        read = [(entry, event) for entry in entries if (event := self._read(entry))]
        fresh: dict[str, list[Event]] = {}
        for _, event in read:
            fresh.setdefault(event.agent_id, []).append(event)
        for agent_id, events in fresh.items():
            record = self.records[agent_id]
            events = [*record.events, *events]
            self.records[agent_id] = record._replace(events=retain(events, self._now))
        if self._writing and read:
            try:
                self._store(read)
            except OSError as error:
                self._writing = False
                self._warn(f"cannot store hook events: {files.describe(error)}")

    def _store(self, read: list[tuple[spool.Entry, Event]]) -> None:
        """A marker says where in the journal a batch began, so that a crash repeats no event."""
        marker = paths.state("journal", "batch.json")
        begun = documents.load_lenient(marker, _VERSION, journal.cursor_in, self._warn)
        if not begun.writable:
            return
        written = {event.id for event, _ in journal.after(begun.value)} if begun.value else set()
        if not begun.value:
            documents.save(marker, _VERSION, {"cursor": journal.end()})
        self.folded = [event for _, event in read if event.id not in written]
        journal.append(self.folded)
        for agent_id in {event.agent_id for _, event in read} - self._protected:
            hook_records.save(self.records[agent_id])
        for entry, _ in read:
            spool.remove(entry)
        files.remove(marker)

    def _read(self, entry: spool.Entry) -> Event | None:
        try:
            try:
                return self._event(entry)
            except ValueError:
                if Processes().owner(entry.writer, entry.at):
                    return None  # its hook is still writing
                return self._event(entry)  # which it may have finished just now
        except FileNotFoundError:
            pass
        except VeeryError as error:
            self._warn(error.cause)
        except (ValueError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error)
            if self._writing:
                self.errors.append(f"{entry.name}: {cause}")
                with suppress(OSError):
                    spool.set_aside(entry, str(cause))
        return None

    def _event(self, entry: spool.Entry) -> Event:
        call = spool.read(entry)
        reader = self._readers.get(entry.program)
        if reader is None:
            raise ValueError(f"{entry.program!r} is not an agent program that this veery knows")
        event = reader.event(call.payload)
        pid = reader.hook_owner(call.parent, call.claimed, self._processes)
        record = self._shared(entry, event) if pid is None else self._record(entry, pid)
        if not record.events or record.pane != call.pane:
            socket = tmux.socket_in(call.tmux)
            record = record._replace(socket=socket, pane=call.pane, config_dir=call.config_dir)
        self.records[record.agent_id] = record
        return event._replace(
            id=entry.id, at=entry.at, program=entry.program, agent_id=record.agent_id
        )

    def _shared(self, entry: spool.Entry, event: Event) -> HookRecord:
        agent_id = short_id(entry.program, event.session_id)
        return self.records.get(agent_id) or HookRecord(agent_id, entry.program, 0, None)

    def _record(self, entry: spool.Entry, pid: int) -> HookRecord:
        if process := self._processes.owner(pid, entry.at):
            agent_id = process.id.agent_id
            return self.records.get(agent_id) or HookRecord(
                agent_id, entry.program, pid, process.id
            )
        earlier = [
            record
            for record in self.records.values()
            if (record.pid, record.program) == (pid, entry.program)
            and record.events
            and record.events[0].at <= entry.at
        ]
        if earlier:
            return max(earlier, key=lambda record: record.events[0].at)
        agent_id = short_id(self._processes.system.boot_id(), pid, entry.program)
        return self.records.get(agent_id) or HookRecord(agent_id, entry.program, pid, None)
