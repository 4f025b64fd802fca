"""Joins what hooks, transcripts and child processes show of one Claude Code conversation."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from veery.agents.claude import subagents, transcript, turn
from veery.agents.claude.events import SUBAGENT_TOOLS
from veery.agents.claude.subagents import Subagent
from veery.agents.hooks import summary
from veery.agents.protocols.scan_context import ScanContext
from veery.model.events import Event, Kind
from veery.model.evidence import Claim, Source, Task
from veery.model.process import Process
from veery.model.states import Reason, State
from veery.system import files

_TICK_S = 0.02  # the precision of a process's start time


class Conversation:
    """One process's conversation. Turns from before `began` are those of an earlier process."""

    def __init__(
        self,
        context: ScanContext,
        process: Process,
        path: str,
        events: Sequence[Event],
        began: float,
        *,
        at_rest: bool,
    ) -> None:
        self._context = context
        self._process = process
        self._began = began
        self._path = path
        self._at_rest = at_rest  # by its presence file, so that no subagent can be at work
        self.turn = turn.Turn()
        self.title = ""
        self._subagents: list[Subagent] = []
        self._read = False
        self.minds_children = False  # whether any answer so far has depended on them
        try:
            if path:
                self.turn, self.title = turn.read(path), transcript.title(path)
                self._subagents = [] if at_rest else subagents.subagents(path, began)
                self._read = True
        except FileNotFoundError:
            pass  # there is none until the first prompt
        except OSError as error:
            context.warn(f"cannot read {files.describe(error)}")
        self.hooks = summary.summarize(events, self._answered, self._finished) if events else None
        acts = [event.at for event in events if event.kind is not Kind.AT_PROMPT]  # a reminder
        moments = [sub.written_at for sub in self._subagents] + acts[-1:]
        self.active_at = max([*moments, self.turn.moved_at]) or None

    @cached_property
    def _shells(self) -> list[Process]:
        self.minds_children = True
        return subagents.shells(self._process, self._context.processes)

    def _runs(self, command: str, asked_at: float) -> bool:
        """Whether a shell has started for the command since `asked_at`. Nothing else shows that."""
        word = next(iter(command.replace("'", " ").split()), "")
        return any(
            shell.started_at > asked_at - _TICK_S
            and word in self._context.processes.argv(shell.pid)[-1].partition(" eval ")[2]
            for shell in self._shells
        )

    def _answered(self, ask: Event) -> bool:
        threads = {"": self.turn} | {sub.task.id: sub.turn for sub in self._subagents}
        if not ask.tool:
            moved_at = max(thread.moved_at for thread in threads.values())
            return moved_at > ask.at or self._runs("", ask.at)
        if ask.tool == "Bash" and self._runs(ask.detail.removeprefix("Bash: "), ask.at):
            return True
        own = threads.get(ask.subagent, turn.Turn())
        if any(call.id == ask.call for call in own.pending):
            return ask.call in own.past and ask.reason == Reason.PERMISSION
        return ask.call in own.past or max(own.moved_at, own.claim.at if own.claim else 0) > ask.at

    def _finished(self, task: Task) -> bool:
        """Whether a subagent has ended. A killed or failed one can go without a SubagentStop."""
        return self._at_rest or any(
            sub.task.id == task.id and not sub.working and sub.written_at > (task.started_at or 0)
            for sub in self._subagents
        )

    def sources(self) -> list[str]:
        """The files that all this is drawn from. Empty if it takes more than they tell."""
        folder = subagents.folder_of(self._path)
        has_shells = self.minds_children and self._shells
        if not self._read or has_shells or (not self._at_rest and os.path.exists(folder)):
            return []
        return [self._path] if self._at_rest else [self._path, folder]

    def claims(self, asked_at: float | None) -> list[Claim]:
        """The claims of hooks and transcript. The presence file shows a dialog since `asked_at`."""
        logged = self._transcript_claim(asked_at) if self._read else None
        return [claim for claim in (self.hooks and self.hooks.claim, logged) if claim]

    def _transcript_claim(self, asked_at: float | None) -> Claim:
        claim = self.turn.claim
        if claim is None or 0 < claim.at < self._began:
            note = "no turn since the conversation was opened"
            return Claim(Source.TRANSCRIPT, State.IDLE, self._began, Reason.READY, note=note)
        if not claim.at:
            claim = claim._replace(at=files.modified_at(self._path) or self._began)
        working = [sub for sub in self._subagents if sub.working]
        if working and claim.state is not State.RUNNING:
            at = max(claim.at, *(sub.written_at for sub in working))
            claim = Claim(Source.TRANSCRIPT, State.RUNNING, at, note="a subagent is at work")
        call = self._foremost_call(working, asked_at)
        return turn.with_call(claim, call) if call else claim

    def _foremost_call(self, working: list[Subagent], asked_at: float | None) -> turn.Call | None:
        """Of the calls with no result, the one most likely to be at a dialog."""
        candidates = []
        for thread in (self.turn, *(sub.turn for sub in working)):
            calls = [call._replace(started=self._started(call)) for call in thread.pending]
            candidates += [call for call in calls if not call.started][:1] or calls[:1]

        def likelihood(call: turn.Call) -> tuple[bool, bool, bool, float]:
            in_time = asked_at is None or call.at <= asked_at
            return not call.started, call.tool not in SUBAGENT_TOOLS, in_time, call.at

        return max(candidates, key=likelihood, default=None)

    def _started(self, call: turn.Call) -> bool:
        command = call.arguments.get("command")
        return call.started or (isinstance(command, str) and self._runs(command, call.at))

    def subagents(self) -> tuple[Task, ...]:
        found = {sub.task.id: sub.task for sub in self._subagents if sub.working}
        for task in self.hooks.subagents if self.hooks else ():
            described = task.description or found.get(task.id, task).description
            found[task.id] = task._replace(description=described)
        return tuple(found.values())

    def background(self, status: str) -> tuple[Task, ...]:
        """The background tasks. The presence file's `status` knows if an idle agent has any."""
        if status == "idle":
            return ()
        found = {task.id: task for task in self.hooks.background} if self.hooks else {}
        if self._read and (found or status == "shell" or self._shells):
            with suppress(OSError):
                work = subagents.background_work(self._path, self._began)
                return tuple(t for id, t in (work.shells | found).items() if id not in work.ended)
        return tuple(found.values())
