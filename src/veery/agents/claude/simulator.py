"""Leaves the evidence that Claude Code would, for the demo's simulated agents."""

import json
import os
import time
import uuid
from datetime import UTC, datetime

from veery.agents.claude import transcript
from veery.agents.claude.folders import default_config_dir
from veery.agents.claude.program import NAME, SYNTAX
from veery.model.loose import Json
from veery.system import files


class Simulator:
    command, version = NAME, "2.1.358 (simulated)"

    def __init__(self, arguments: list[str]) -> None:
        self._session = SYNTAX.value(arguments, "--resume") or str(uuid.uuid4())
        self._cwd = os.getcwd()
        self._began = time.time() * 1000
        self._presence = f"{default_config_dir()}/sessions/{os.getpid()}.json"
        folder = transcript.project_folders(default_config_dir(), self._cwd)[0]
        self._transcript = f"{folder}/{self._session}.jsonl"
        self._status("idle")

    def _status(self, status: str, waiting_for: str | None = None) -> None:
        fields = {
            "pid": os.getpid(),
            "sessionId": self._session,
            "cwd": self._cwd,
            "startedAt": self._began,
            "version": self.version,
            "entrypoint": "cli",
            "status": status,
            "waitingFor": waiting_for,
            "statusUpdatedAt": time.time() * 1000,
        }
        files.write_atomic(self._presence, json.dumps(fields).encode())

    def _write(self, kind: str, path: str = "", **fields: object) -> None:
        common = {"timestamp": datetime.now(UTC).isoformat(), "cwd": self._cwd}
        line = json.dumps({"type": kind, **common, **fields})
        files.append(path or self._transcript, f"{line}\n".encode())

    def _reply(self, block: Json, stop: str, path: str = "", **more: object) -> None:
        message = {"id": uuid.uuid4().hex, "content": [block], "stop_reason": stop}
        self._write("assistant", path, message=message, **more)

    def queue_prompt(self, prompt: str) -> None:
        self._write("queue-operation", operation="enqueue", content=prompt)

    def start_turn(self, prompt: str) -> None:
        self._write("user", message={"content": prompt})
        self._status("busy")

    def _call(self, tool: str, **arguments: object) -> str:
        id = uuid.uuid4().hex
        self._reply({"type": "tool_use", "id": id, "name": tool, "input": arguments}, "tool_use")
        return id

    def call_edit(self, path: str) -> str:
        return self._call("Edit", file_path=path)

    def call_bash(self, command: str, *, asks: bool) -> str:
        call = self._call("Bash", command=command)
        if asks:
            self._status("waiting", "permission prompt")
        return call

    def call_question(self, question: str, options: list[str]) -> str:
        asked = {"question": question, "options": [{"label": label} for label in options]}
        call = self._call("AskUserQuestion", questions=[asked])
        self._status("waiting", "input needed")
        return call

    def close_dialog(self, call: str) -> None:
        self._write("call-started", toolUseId=call)
        self._status("busy")

    def call_subagent(self, kind: str, description: str) -> str:
        call = self._call("Agent", description=description)
        meta = json.dumps({"agentType": kind, "description": description})
        files.write_atomic(f"{self._subagent(call)}.meta.json", meta.encode())
        self._write("user", f"{self._subagent(call)}.jsonl", message={"content": description})
        return call

    def _subagent(self, call: str) -> str:
        return f"{self._transcript.removesuffix('.jsonl')}/subagents/agent-{call}"

    def finish_call(self, call: str) -> None:
        if os.path.exists(own := f"{self._subagent(call)}.jsonl"):
            self._reply({"type": "text", "text": "Done."}, "end_turn", own)
        self._write("user", message={"content": [{"type": "tool_result", "tool_use_id": call}]})

    def end_turn(self, text: str) -> None:
        self._reply({"type": "text", "text": text}, "end_turn")
        self._write("system", subtype="turn_duration")
        self._status("idle")

    def fail_turn(self, text: str) -> None:
        block = {"type": "text", "text": text}
        self._reply(block, "stop_sequence", isApiErrorMessage=True, error="rate_limit")
        self._status("idle")

    def interrupt_turn(self) -> None:
        self._write("user", message={"content": "[Request interrupted by user]"})
        self._status("idle")

    def exit(self) -> None:
        files.remove(self._presence)
