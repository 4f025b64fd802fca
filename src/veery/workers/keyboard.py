"""Types into a pane, past the ways in which tmux loses or misdirects input."""

import os
import sys
import termios
from collections.abc import Sequence
from contextlib import suppress

from veery.model.agent import Agent
from veery.model.errors import UsageError, VeeryError
from veery.model.evidence import Life
from veery.model.text import MAX_PROMPT_BYTES, plain
from veery.model.worker import WorkerMode
from veery.system import tmux

MAX_LINE_BYTES = 4095 if sys.platform == "linux" else 1023  # for a terminal in line mode
_TIMEOUT_S = 15.0


def typable(text: str) -> str:
    """The text without what would act as keys, or close the brackets around a paste."""
    text = plain(text.removeprefix("\ufeff").replace("\r\n", "\n")).rstrip("\n")
    if not text.strip():
        raise UsageError("there is no text to send")
    if len(text.encode()) > MAX_PROMPT_BYTES:
        raise UsageError(
            f"the text is longer than {MAX_PROMPT_BYTES >> 20} MB",
            "Put it in a file, and send the file's name.",
        )
    return text


def pane_of(agent: Agent) -> tuple[tmux.Tmux, str]:
    if agent.worker and agent.worker.mode is WorkerMode.BACKGROUND:
        raise VeeryError(
            f"{agent.name} is a background worker, which has no terminal",
            "`veery logs` shows its output. Spawn it with --tmux to type into it.",
        )
    if agent.tmux is None or not agent.tmux.pane:
        if agent.life is Life.DEAD:
            raise _ended(agent)
        raise VeeryError(f"{agent.name} is in no tmux pane that veery can reach")
    return tmux.Tmux(agent.tmux.socket), tmux.checked(agent.tmux.pane)


def _ended(agent: Agent) -> VeeryError:
    cause = f"{agent.name} has stopped" + (f" ({agent.detail})" if agent.detail else "")
    fix = f"`veery respawn {agent.name}` starts it again." if agent.worker else ""
    return VeeryError(f"{cause}: its pane is dead or gone", fix, code="stopped")


class Keyboard:
    """The keyboard and screen of a live agent, whose entry must be fresh."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._tmux, self._pane = pane_of(agent)
        if agent.has_ended:
            raise _ended(agent)
        if agent.life is Life.SUSPENDED:
            raise VeeryError(f"{agent.name} is suspended", "Continue it first, with `fg`.")
        if agent.headless:
            raise VeeryError(f"{agent.name} runs without an input box, and reads no keys")

    def _pane_state(self) -> list[str]:
        """The pane's terminal device, and whether it is synchronized with its siblings."""
        fields = ("id", "dead", "input_off", "tty", "synchronized")
        listing = ["list-panes", "-t", self._pane, "-f", f"#{{==:#{{pane_id}},{self._pane}}}"]
        rows = []
        with suppress(tmux.TmuxError):  # the pane has gone
            rows = self._tmux.rows(listing, [f"#{{pane_{field}}}" for field in fields])
        if not rows or rows[0][1] == "1":
            raise _ended(self._agent)
        if rows[0][2] == "1":
            raise VeeryError(
                f"input to the pane of {self._agent.name} is switched off",
                f"`tmux select-pane -e -t {self._pane}` switches it on.",
            )
        return rows[0][3:]

    def screen(self) -> str:
        return self._tmux.run(["capture-pane", "-pe", "-t", self._pane], timeout_s=_TIMEOUT_S)

    def check_line_lengths(self, text: str) -> None:
        """Refuse a line whose end a terminal in line mode would silently drop."""
        longest = max(map(len, text.encode().split(b"\n")))
        if longest <= MAX_LINE_BYTES:
            return
        descriptor = os.open(self._pane_state()[0], os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            line_mode = termios.tcgetattr(descriptor)[3] & termios.ICANON
        finally:
            os.close(descriptor)
        if line_mode:
            raise VeeryError(
                f"a line of {longest} bytes is too long for {self._agent.name}, whose terminal is "
                f"in line mode and takes {MAX_LINE_BYTES}; nothing was sent",
                "Break the line, or hand the text over in a file.",
            )

    def paste(self, text: str) -> None:
        """The check is part of the command, since a paste into a dead pane crashes some servers."""
        self._pane_state()
        buffer, pane = f"veery-{os.urandom(6).hex()}", self._pane
        refuse = f"delete-buffer -b {buffer} ; display -p dead"
        paste = f"copy-mode -q -t {pane} ; paste-buffer -dpr -b {buffer} -t {pane}"
        is_gone = f"#{{||:#{{pane_dead}},#{{!=:#{{pane_id}},{pane}}}}}"
        load, use = ["load-buffer", "-b", buffer, "-"], ["if", "-F", "-t", pane, is_gone]
        said = self._tmux.run(
            load, [*use, refuse, paste], stdin=text.encode(), timeout_s=_TIMEOUT_S
        )
        if said.strip() == "dead":
            raise _ended(self._agent)

    def press(self, keys: Sequence[str]) -> None:
        target = ["-t", self._pane]
        commands = [["copy-mode", "-q", *target], ["send-keys", *target, *keys]]
        if self._pane_state()[1] == "1":  # the keys would go to its siblings too
            option = "synchronize-panes"
            own = self._tmux.run(["show", "-pqv", *target, option]).strip()
            restore = ["set", "-p" if own else "-pu", *target, option, *filter(None, [own])]
            commands = [["set", "-p", *target, option, "off"], *commands, restore]
        self._tmux.run(*commands, timeout_s=_TIMEOUT_S)
