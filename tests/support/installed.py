"""What tests of `setup`, the hook and `diagnose` share."""

import json
import os
import shlex
from pathlib import Path

from veery.agents.claude.installer import INSTALLER
from veery.agents.protocols.installer import HOOK_SCRIPT
from veery.install import script


def program(path, body):
    """A shell script that stands in for a program."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def claude_version(box, version):
    """A `claude` that can only tell its version."""
    return program(box.bin / "claude", f"echo {shlex.quote(version)} '(Claude Code)'")


def install_script(box, executable):
    file = box.home / HOOK_SCRIPT
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(script.text(str(executable)))
    return file


def hooked_events(file):
    """The events for which a settings file has the current command, once for each entry."""
    return [
        event
        for event, groups in json.loads(file.read_bytes()).get("hooks", {}).items()
        for group in groups
        for hook in group["hooks"]
        if hook.get("command") == INSTALLER.command
    ]


def stop_watcher(box, state=None):
    """So that events stay in the spool."""
    (state := state or box.state).mkdir(parents=True, exist_ok=True)
    (state / "watcher.stopped").touch()


def pose_as_watcher(box, pid=None, *, boot=None, ticks=None):
    """Write the watcher's pid file for this process, or another."""
    pid = pid or os.getpid()
    if Path("/proc/self/stat").exists():
        boot = boot or Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        ticks = ticks or Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]
    box.state.mkdir(parents=True, exist_ok=True)
    (box.state / "watcher.pid").write_text(f"{pid} {boot or '-'} {ticks or '-'}\n")
