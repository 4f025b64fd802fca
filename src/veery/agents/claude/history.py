"""Reads Claude Code transcripts at length, on request."""

import os

from veery.agents.claude import folders, helpers, tools, transcript, turn
from veery.agents.hooks.payloads import options
from veery.config.settings import Settings
from veery.model import loose
from veery.model.agent import Agent
from veery.model.evidence import Claim, Exchange, Source
from veery.model.loose import Json
from veery.model.process import short_id
from veery.model.states import Reason, State
from veery.model.text import one_line
from veery.model.times import parse_iso
from veery.system import lines

_DEPTH = 16 << 20


def exchange(agent: Agent) -> Exchange:
    if not os.path.exists(agent.transcript):
        return Exchange()
    prompt, prompt_at, reply_id = "", None, None
    reply: list[str] = []
    for entry in transcript.entries(lines.backwards(agent.transcript, _DEPTH)):
        text = "" if entry.get("isSidechain") else transcript.text_of(entry)
        message = loose.table(entry, "message")
        if entry.get("type") == "assistant" and text:
            filler = message.get("model") == "<synthetic>" and not entry.get("isApiErrorMessage")
            if not filler and (not reply or (reply_id and reply_id == message.get("id"))):
                reply_id = message.get("id")
                reply.insert(0, text)
        elif text and not prompt and (prompt := transcript.typed_prompt(entry)):
            prompt_at = parse_iso(entry.get("timestamp"))
        if prompt and reply:
            break
    said = Exchange(prompt, prompt_at, "\n\n".join(reply))
    call = _asked_about(agent) if agent.state is State.WAITING else None
    if call is None:
        return said
    whole = tools.describe(call.tool, call.arguments)
    return said._replace(pending=whole, options=options(call.arguments))


def _asked_about(agent: Agent) -> turn.Call | None:
    subagents = helpers.subagents(agent.transcript, 0)
    threads = [turn.read(agent.transcript), *(sub.turn for sub in subagents if sub.working)]
    calls = [call for thread in threads for call in thread.pending]
    same = (call for call in calls if tools.summary(call.tool, call.arguments) == agent.detail)
    return max(same, key=lambda call: short_id(agent.id, call.id) == agent.dialog_id, default=None)


def last_word(folder: str, settings: Settings) -> Claim | None:
    """The last assistant entry of the newest transcript of `folder`. Raises OSError."""
    logs = [
        log
        for config_dir in folders.read_dirs(settings)
        for log in transcript.project_folders(config_dir, folder)
        if os.path.isdir(log)
    ]
    newest = sorted((file for log in logs for file in transcript.newest_first(log)), reverse=True)
    for _, path in newest:
        began_in = loose.text(transcript.first_entry(path), "cwd")
        if not began_in or os.path.realpath(began_in) == folder:
            for entry in transcript.entries(lines.backwards(path, _DEPTH)):
                if entry.get("type") == "assistant" and not entry.get("isSidechain"):
                    return _claim(entry, path)
            if cause := _fault(path):
                return Claim(Source.TRANSCRIPT, State.UNKNOWN, 0, detail=cause, certain=False)
            return Claim(Source.TRANSCRIPT, State.STOPPED, 0, note=f"{path} has no reply")
    if newest or not logs:  # all that is there belongs to another path with the same folder name
        return None
    return Claim(Source.TRANSCRIPT, State.STOPPED, 0, note=f"{logs[0]} has no transcript")


def _fault(path: str) -> str:
    """Why a transcript in which no reply was found may yet hold one."""
    for number, line in enumerate(lines.forwards(path), 1):
        being_written = number > 1 and not line.endswith(b"\n")
        if line.strip() and not being_written and not list(loose.objects([line])):
            return f"{path} is not JSON lines: see line {number}"
    return ""


def _claim(entry: Json, path: str) -> Claim:
    stop, at = transcript.stop_reason(entry), parse_iso(entry.get("timestamp")) or 0
    claim = Claim(Source.TRANSCRIPT, State.UNKNOWN, at, note=path, certain=False)
    if stop == "end_turn":
        reply = one_line(transcript.text_of(entry))
        return claim._replace(state=State.IDLE, reason=Reason.DONE, detail=reply, certain=True)
    return claim._replace(state=State.RUNNING, certain=True) if stop == "tool_use" else claim
