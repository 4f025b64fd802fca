"""A real process that leaves Claude Code's evidence, in its real formats, when told to."""

import itertools
import json
import os
import re
import signal
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

import psutil

from tests.support.sandbox import until

_serial = itertools.count(1)
NO_SUCH_PID = 4_999_999  # above Linux's highest


def stamp(moment=None):
    when = datetime.fromtimestamp(time.time() if moment is None else moment, UTC)
    return when.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def replace(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    new = file.with_name(f".{file.name}.new")
    new.write_bytes(content if isinstance(content, bytes) else content.encode())
    new.rename(file)


def spool(box, payload, pid, *, pane="", tmux="", writer=NO_SUCH_PID, at=None):
    """Drop a file as the hook does. `payload` is an object, or bytes to take as they are."""
    header = "".join(f"{field}\0" for field in (1, pid, pid, pane, tmux, "")).encode()
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    file = box.state / "spool" / f"claude.{writer}.{next(_serial)}"
    replace(file, header + body)
    if at is not None:
        os.utime(file, (at, at))
    return file


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}, **more}


def reply(text="Finished.", stop="end_turn", **more):
    content = [{"type": "text", "text": text}]
    message = {"id": f"msg_{next(_serial)}", "content": content, "stop_reason": stop}
    return {"type": "assistant", "message": message, **more}


def tool_use(id, name="Bash", message=None, **arguments):
    content = [{"type": "tool_use", "id": id, "name": name, "input": arguments}]
    message = {"id": message or f"msg_{id}", "content": content, "stop_reason": "tool_use"}
    return {"type": "assistant", "message": message}


def billed(
    entry, input=100, output=10, read=0, write=0, *, id=None, model="claude-opus-4-5", **more
):
    """A reply or a call with the tokens of its request. `more` goes into the entry."""
    usage = {"input_tokens": input, "output_tokens": output}
    usage |= {"cache_read_input_tokens": read, "cache_creation_input_tokens": write}
    message = entry["message"] | {"id": id or entry["message"]["id"], "model": model}
    return entry | {"message": message | {"usage": usage}} | more


def tool_result(id, **result):
    return user([{"type": "tool_result", "tool_use_id": id, "content": "ok"}], toolUseResult=result)


def turn_end(**more):
    return {"type": "system", "subtype": "turn_duration", **more}


def transcript_path(config, cwd, session):
    return config / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd)) / f"{session}.jsonl"


class StandIn:
    """With `session`, it runs in a window of that tmux session; with `pane`, it is that pane's."""

    def __init__(self, box, name="shop-1", *, session=None, pane=None, cwd=None, config=None):
        self.box, self.name, self.cwd = box, name, cwd or box.cwd
        self.config = config or box.home / ".claude"
        self.session_id = str(uuid.uuid4())
        self.pane = pane or (session and box.pane("sleep", "3600", session=session)) or ""
        if self.pane:
            self.pid = int(box.tmux("display", "-p", "-t", self.pane, "#{pane_pid}"))
        else:
            self.pid = box.start("sleep", "3600").pid

    @property
    def transcript(self):
        return transcript_path(self.config, self.cwd, self.session_id)

    @property
    def presence_file(self):
        return self.config / "sessions" / f"{self.pid}.json"

    def presence(self, status, waiting_for=None, *, ago=0, **more):
        fields = {
            "pid": self.pid,
            "sessionId": self.session_id,
            "cwd": str(self.cwd),
            "name": self.name,
            "kind": "interactive",
            "entrypoint": "cli",
            "status": status,
            "waitingFor": waiting_for,
            "statusUpdatedAt": (time.time() - ago) * 1000,
        }
        if (stat := Path(f"/proc/{self.pid}/stat")).exists():
            fields["procStart"] = stat.read_text().rpartition(")")[2].split()[19]
        replace(self.presence_file, json.dumps(fields | more))
        return self

    def write(self, *entries, file=None):
        file = file or self.transcript
        file.parent.mkdir(parents=True, exist_ok=True)
        common = {"cwd": str(self.cwd), "sessionId": self.session_id}
        with file.open("a") as out:
            for entry in entries:
                out.write(json.dumps({"timestamp": stamp(time.time() + 0.001)} | common | entry))
                out.write("\n")
        time.sleep(0.002)  # what comes next must have a later time
        return self

    def hook(self, name, **fields):
        payload = {
            "hook_event_name": name,
            "session_id": self.session_id,
            "cwd": str(self.cwd),
            "transcript_path": str(self.transcript),
        }
        spool(self.box, payload | fields, self.pid, pane=self.pane, at=time.time())
        return self

    def working(self, prompt="Add sales tax"):
        return self.write(user(prompt)).presence("busy")

    def asking(self, command="npm test"):
        self.write(user("Add sales tax"), tool_use(f"call_{next(_serial)}", command=command))
        return self.presence("waiting", "permission prompt")

    def done(self, text="Finished."):
        return self.write(user("Add sales tax"), reply(text), turn_end()).presence("idle")

    def failed(self):
        error = reply("Usage limit reached", isApiErrorMessage=True, error="rate_limit")
        return self.write(user("Add sales tax"), error).presence("idle")

    def signal(self, number, status):
        """Send a signal, and wait for the process to have that psutil status, or be gone."""
        process = psutil.Process(self.pid)
        process.send_signal(number)

        def arrived():
            try:
                return process.status() == status
            except psutil.NoSuchProcess:
                return True

        until(arrived, f"the process be {status}")

    def kill(self):
        self.signal(signal.SIGKILL, psutil.STATUS_ZOMBIE)
