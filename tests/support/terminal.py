"""A person at a tmux pane, and a tool call that lasts as long as a test wants."""

import itertools
import os
import shlex

import psutil

from tests.support.sandbox import until

PATIENCE = 60  # seconds; real agents start slowly on a busy machine
_jobs = itertools.count(1)


class Terminal:
    """A pane with a program in it. `pid` is that of the program."""

    def __init__(self, box, pane, pid=None):
        self.box, self.pane, self.pid = box, pane, pid

    @classmethod
    def running(cls, box, *command, cwd=None, env=None, session="work"):
        """Run a command from an interactive shell in a new window. The shell outlives it."""
        pane = box.pane("-c", cwd or box.cwd, "env", "PS1=shell: ", "sh", "-i", session=session)
        terminal = cls(box, pane)
        terminal.see("shell:")
        terminal.launch(*command, env=env)
        return terminal

    def launch(self, *command, env=None):
        """Start a program at the shell's prompt."""
        note = self.box.root / "tmp" / f"pid-{self.pane}"
        note.unlink(missing_ok=True)
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        script = note.with_name(f"launch-{self.pane}")
        words = shlex.join(map(str, ["env", *variables, *command]))
        script.write_text(f"echo $$ >{note}.new && mv {note}.new {note} && exec {words}\n")
        self.press(f"clear; sh {script}", "Enter")
        self.until(note.exists, "the program start")
        self.pid = int(note.read_text())

    def screen(self):
        return self.box.screen(self.pane)

    def until(self, condition, what="the condition"):
        return until(condition, what, PATIENCE, explain=self.screen)

    def see(self, text):
        self.until(lambda: text in self.screen(), repr(text))

    def see_no(self, text):
        self.until(lambda: text not in self.screen(), f"{text!r} go away")

    def press(self, *keys):
        self.box.tmux("send-keys", "-t", self.pane, *keys)

    def paste(self, text):
        self.box.tmux("load-buffer", "-b", self.pane, "-", input=text)
        self.box.tmux("paste-buffer", "-dp", "-b", self.pane, "-t", self.pane)

    def reach(self, point):
        """Wait for the agent to get to a `Hold` or a `Job`."""
        self.until(point.arrived, f"the agent reach the {type(point).__name__.lower()}")

    def signal(self, number):
        os.kill(self.pid, number)

    def see_exit(self):
        self.until(lambda: not psutil.pid_exists(self.pid), "the program end")


class Job:
    """A program on the sandbox's PATH, named `command`, that runs until it is released."""

    def __init__(self, box):
        self.command = f"long-job-{next(_jobs)}"
        self._flag = box.root / "tmp" / self.command
        program = box.bin / self.command
        program.write_text(
            f"#!/bin/sh\n: >{self._flag}\nwhile [ -e {self._flag} ]; do sleep 0.05; done\n"
        )
        program.chmod(0o755)

    def arrived(self):
        return self._flag.exists()

    def release(self):
        self._flag.unlink()
