"""Tells whether the keys of a pane reach a process, and if not, which program gets them."""

import os
import re

from veery.model.process import Process, Tty
from veery.system.processes import Processes

ANOTHER = "another program"
# These give a program a terminal of its own, and hand it every key. An editor or a multiplexer
# looks the same from outside, but keeps the keys when its focus is elsewhere.
_RELAYS = re.compile(
    r"script|asciinema|ttyrec|sudo(-rs)?|su|runuser|doas|pipenv|poetry|.*\((fig|q|kiro-cli-)t.*"
)
_EDITORS = re.compile(r"n?vim?(\..*)?|view|nano|pico|micro|hx|kak|emacs.*")
_PAGERS = re.compile(r"less|more|most|pager")
_UNSEEN = {"--headless", "--embed", "--batch", "--daemon"}


def in_the_way(process: Process, device: int, processes: Processes, *, jobs: bool) -> str:
    """What gets the keys of the terminal `device` in place of the process; empty if nothing does.

    With `jobs` it may hand the terminal to programs of its own, as a shell does.
    """
    below = list(processes.descendants(process.pid, every_thread=True))
    tty = processes.system.tty(process.pid)
    if tty is None:
        return ANOTHER
    front = Tty(tty.device, True)
    if own := _editor_or_pager(process, below, front, processes):
        return own
    if tty != front and not (jobs and any(processes.system.tty(p.pid) == front for p in below)):
        return "another job, which is in the foreground of its terminal"
    for parent in processes.lineage(process.parent):
        if tty.device == device:
            return ""
        outer = processes.system.tty(parent.pid)
        if outer is None or outer.device != tty.device:
            if not (outer and outer.in_foreground and _RELAYS.fullmatch(parent.name)):
                return f"{parent.name}, which runs between it and the pane"
            tty = outer
    return "" if tty.device == device else ANOTHER


def _editor_or_pager(
    process: Process, below: list[Process], front: Tty, processes: Processes
) -> str:
    """An agent keeps its editor in its own process group, so only the name gives it away."""
    given = (processes.system.variable(process.pid, name) or "" for name in ("VISUAL", "EDITOR"))
    chosen = {os.path.basename(command.partition(" ")[0]) for command in given}
    for child in below:
        edits = child.name in chosen or _EDITORS.fullmatch(child.name)
        named = edits or _PAGERS.fullmatch(child.name)
        shows = named and _UNSEEN.isdisjoint(processes.argv(child.pid))
        if shows and processes.system.tty(child.pid) == front:
            return f"{'an editor' if edits else 'a pager'} ({child.name})"
    return ""
