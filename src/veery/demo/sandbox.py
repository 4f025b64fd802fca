"""The demo's sandbox: a throw-away home, repositories, a tmux server and workers."""

import os
import shlex
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from veery.agents import simulator
from veery.model.errors import VeeryError
from veery.system import files, programs
from veery.system.processes import Processes

LABEL = "demo: simulated agents"
_TERMINAL = "TERM COLORTERM TERMINFO TERMINFO_DIRS NO_COLOR LANG LC_ALL LC_CTYPE TZ"
_CONFIG = 'project_dirs = ["~/code"]\nnotify.channels = []\nworktree.check_after_turn = true\n'
_GIT = "[user]\nname = demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n"
# The user's own tmux would take the prefix key, so the way back has a key of its own.
_TMUX = """bind -n C-q detach-client
set -g status-right-length 60
set -g status-right 'simulated · ctrl+q returns to the dashboard'
"""


def _install(path: str, command: list[str]) -> None:
    files.write_atomic(path, f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'.encode(), mode=0o700)


def install_simulator(folder: str) -> None:
    """Make the agent program's command, in `folder`, start a simulated agent."""
    _install(f"{folder}/{simulator().command}", programs.veery_command("_simulate"))


class Sandbox:
    def __init__(self, root: str) -> None:
        self.home = root
        self.env = {name: os.environ[name] for name in _TERMINAL.split() if name in os.environ} | {
            "HOME": root,
            "TMPDIR": root,
            "TMUX_TMPDIR": root,
            "PATH": f"{root}/bin:{os.defpath}",
            "SHELL": "/bin/sh",
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def _run(self, *command: str) -> None:
        done = programs.run(command, timeout_s=120, cwd=self.home, env=self.env)
        if done.code:
            raise VeeryError(f"the demo could not be set up: {done.err.strip()}")

    def build(self) -> None:
        install_simulator(f"{self.home}/bin")
        _install(f"{self.home}/bin/python3", [sys.executable])
        for name in ("tmux", "git"):
            if not (found := shutil.which(name)):
                raise VeeryError(f"the demo needs {name}", f"Install {name} and try again.")
            os.symlink(os.path.abspath(found), f"{self.home}/bin/{name}")
        written = {".config/veery/config.toml": _CONFIG, ".gitconfig": _GIT, ".tmux.conf": _TMUX}
        for path, text in written.items():
            files.write_atomic(f"{self.home}/{path}", text.encode(), mode=0o644)
        self._run(*programs.veery_command("setup", "--yes", "--agent", simulator().command))
        self._run(sys.executable, "-E", "-P", "-m", "veery.demo.prepare")

    def destroy(self) -> None:
        """End the processes that have this home, which were all started here, and delete it."""
        for _ in range(100):
            processes = Processes()
            variable = processes.system.variable
            ours = [p for p in processes.all() if variable(p.pid, "HOME") == self.home]
            for process in ours:
                with suppress(ProcessLookupError):
                    os.kill(process.pid, signal.SIGKILL)
            if not ours:
                break
            time.sleep(0.01)
        # Not every system shows a process's environment.
        with suppress(VeeryError):
            programs.run(["tmux", "kill-server"], timeout_s=5, env=self.env)
        shutil.rmtree(self.home, ignore_errors=True)


@contextmanager
def demo_sandbox() -> Iterator[Sandbox]:
    # Not $TMPDIR: on macOS that makes the path of the tmux socket too long.
    sandbox = Sandbox(os.path.realpath(tempfile.mkdtemp(prefix="veery-demo-", dir="/tmp")))
    try:
        sandbox.build()
        yield sandbox
    finally:
        sandbox.destroy()
