"""The subagents and shells that work for a Claude Code conversation."""

import os
from contextlib import suppress
from typing import NamedTuple

from veery.agents.claude import transcript, turn
from veery.model import loose
from veery.model.evidence import Task
from veery.model.loose import Json
from veery.model.process import Process
from veery.model.states import State
from veery.model.text import TASK_LENGTH, one_line
from veery.model.times import parse_iso
from veery.system import files, lines
from veery.system.memo import until_changed
from veery.system.processes import Processes

_MOST_SUBAGENTS = 32
_MARKS = (b"backgroundTaskId", b"<task-id>", b'"agentId"', b"turn_duration", b'"task_id"')


class Subagent(NamedTuple):
    task: Task
    turn: turn.Turn
    written_at: float
    working: bool


class Ledger(NamedTuple):
    """What the main transcript says of background work."""

    shells: dict[str, Task]
    ended: dict[str, float]  # by the id of a shell or subagent
    all_back_at: float  # when a turn last ended with no subagent at work


@until_changed
def ledger(path: str, since: float) -> Ledger:
    shells: dict[str, Task] = {}
    ended: dict[str, float] = {}
    unnamed: dict[str, str] = {}  # a shell's id by its call's, until that call comes up
    all_back_at = 0.0
    wanted = (
        line
        for line in lines.backwards(path)
        if any(mark in line for mark in _MARKS) or any(call.encode() in line for call in unnamed)
    )
    for entry in transcript.entries(wanted):
        at = parse_iso(entry.get("timestamp")) or since
        if at < since:
            break
        result = loose.table(entry, "toolUseResult")
        told = loose.text(entry, "content") or transcript.text_of(entry)
        if shell := loose.text(result, "backgroundTaskId"):
            shells[shell] = Task(shell, "shell", "", at)
            for block in transcript.blocks(entry, "tool_result"):
                unnamed[loose.text(block, "tool_use_id")] = shell
        elif result.get("status") == "completed" or "task_id" in result:
            ended.setdefault(loose.text(result, "agentId") or loose.text(result, "task_id"), at)
        elif transcript.is_from_program(told) and transcript.tagged(told, "status"):
            ended.setdefault(transcript.tagged(told, "task-id"), at)
        elif entry.get("subtype") == "turn_duration" and not all_back_at:
            all_back_at = 0 if entry.get("pendingBackgroundAgentCount") else at
        for use in transcript.blocks(entry, "tool_use"):
            if shell := unnamed.pop(loose.text(use, "id"), ""):
                given = loose.table(use, "input")
                words = loose.text(given, "description") or loose.text(given, "command")
                shells[shell] = shells[shell]._replace(description=one_line(words, TASK_LENGTH))
    running = {id: shell for id, shell in reversed(shells.items()) if id not in ended}
    return Ledger(running, ended, all_back_at)


def subagents(path: str, since: float) -> list[Subagent]:
    """Those of the transcript at `path` that have written anything since that time."""
    folder = os.path.join(path.removesuffix(".jsonl"), "subagents")
    found = []
    main: Ledger | None = None
    for written_at, file in transcript.newest_first(folder)[:_MOST_SUBAGENTS]:
        if written_at < since:
            break
        with suppress(FileNotFoundError):
            id = os.path.basename(file).removeprefix("agent-").removesuffix(".jsonl")
            own = turn.read(file, subagent=True)
            claim = own.claim
            working = claim is not None and (claim.state is State.RUNNING or not claim.certain)
            meta: Json = {}
            if claim and working:
                main = main or ledger(path, since)
                working = claim.at > max(main.ended.get(id, 0), main.all_back_at)
                meta = small_json(file.removesuffix(".jsonl") + ".meta.json")
            description = one_line(loose.text(meta, "description"), TASK_LENGTH)
            task = Task(id, one_line(loose.text(meta, "agentType")) or "subagent", description)
            found.append(Subagent(task, own, written_at, working))
    return found[::-1]


def small_json(path: str) -> Json:
    try:
        return loose.parse_object(files.read_bytes(path, 1 << 20))
    except (OSError, ValueError):
        return {}


def shells(agent: Process, processes: Processes) -> list[Process]:
    """The agent's children that run a Bash tool call, and not a hook or an MCP server."""
    children = processes.children(agent.pid)
    return [child for child in children if " eval " in processes.argv(child.pid)[-1]]


class Team(NamedTuple):
    inside: tuple[Task, ...] = ()
    rests_in_panes: bool = False  # it has members in panes, and none of them works

    def with_subagents(self, subagents: tuple[Task, ...]) -> tuple[Task, ...]:
        """A teammate at work is also a subagent, with its name for a type."""
        doing = {task.type: task.description for task in subagents}
        names = {mate.description for mate in self.inside}
        mates = (
            mate._replace(description=f"{mate.description}: {doing[mate.description]}")
            if doing.get(mate.description)
            else mate
            for mate in self.inside
        )
        return (*(task for task in subagents if task.type not in names), *mates)


def teams_by_lead(config_dir: str) -> dict[str, Team]:
    """By the lead's session id."""
    teams = {}
    with suppress(OSError):
        for name in files.names_in(os.path.join(config_dir, "teams")):
            team = small_json(os.path.join(config_dir, "teams", name, "config.json"))
            lead = team.get("leadAgentId")
            members = [m for m in loose.tables(team, "members") if m.get("agentId") != lead]
            inside = [
                m for m in members if "in-process" in (m.get("backendType"), m.get("tmuxPaneId"))
            ]
            working = [m.get("isActive") is not False for m in members if m not in inside]
            rests = bool(working) and not any(working)
            teams[loose.text(team, "leadSessionId")] = Team(tuple(map(_teammate, inside)), rests)
    teams.pop("", None)
    return teams


def _teammate(member: Json) -> Task:
    joined = loose.number(member, "joinedAt")
    name = one_line(loose.text(member, "name"), TASK_LENGTH)
    return Task(one_line(loose.text(member, "agentId")), "teammate", name, joined and joined / 1000)
