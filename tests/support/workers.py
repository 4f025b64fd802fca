"""Workers that run plain programs, and looks at what has become of them."""

import json
import sys

import psutil

from tests.support.installed import stop_watcher
from tests.support.sandbox import until

# Shows a prompt, and then copies all that is typed, byte for byte, into the file it is given.
RECORDER = """
import os, sys, tty
tty.setraw(0)
os.write(1, sys.argv[2].encode() + b"> ")
with open(sys.argv[1], "wb", buffering=0) as file:
    while data := os.read(0, 65536):
        file.write(data)
"""
BRACKETS = "\x1b[?2004h"


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Crew:
    def __init__(self, box, call):
        self.box, self.call = box, call
        stop_watcher(box)

    def spawn(self, name, *options, script="exec sleep 600", command=None, **how):
        """Returns its entry, or the finished command if `code` says that it is to fail."""
        words = command or ["sh", "-c", script]
        done = self.call("spawn", name, "--json", *options, "--", *words, **how)
        return done if how.get("code") else json.loads(done.stdout)

    def finished(self, name, *options, script="true"):
        self.spawn(name, *options, script=script)
        self.call("wait", name, "--timeout", 60, code=None)
        return self.entry(name)

    def recorder(self, name, *options, asks_for=""):
        """A worker that is ready for input. Returns a function that gives what it has got."""
        file = self.box.root / "tmp" / f"typed-{name}"
        command = [sys.executable, "-S", "-c", RECORDER, file, asks_for]
        self.spawn(name, "--tmux", "--ready-wait", *options, command=command)
        return lambda: file.read_bytes() if file.exists() else b""

    def entries(self, **how):
        listed = json.loads(self.call("ls", "--json", **how).stdout)["agents"]
        return {entry["name"]: entry for entry in listed}

    def entry(self, name):
        return self.entries()[name]

    def stopped(self, name):
        until(lambda: self.entry(name)["pid"] is None, f"{name} end")
        return self.entry(name)

    def logs(self, name, *options):
        return self.call("logs", name, *options).stdout

    def prints(self, name, text):
        until(
            lambda: text in self.logs(name),
            f"{name} print {text!r}",
            explain=lambda: self.logs(name),
        )

    def panes(self, fields="#{pane_id}"):
        return self.box.tmux("list-panes", "-a", "-F", fields, code=None).splitlines()
