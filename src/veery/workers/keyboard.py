"""Types into a pane, past the ways in which tmux loses or misdirects input."""

import os
import shlex
import sys
import termios
from collections.abc import Sequence
from contextlib import suppress

from veery.agents.protocols.driver import Action, ScreenView, driver_for
from veery.model.agent import Agent
from veery.model.errors import UsageError, VeeryError
from veery.model.evidence import Life
from veery.model.text import MAX_PROMPT_BYTES, plain
from veery.model.worker import WorkerMode
from veery.system import tmux
from veery.system.polling import poll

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
        self._agent, self._driver = agent, driver_for(agent.program)
        self._tmux, self._pane = pane_of(agent)
        if agent.has_ended:
            raise _ended(agent)
        if agent.life is Life.SUSPENDED:
            raise VeeryError(f"{agent.name} is suspended", "Continue it first, with `fg`.")
        if agent.headless:
            raise VeeryError(f"{agent.name} runs without an input box, and reads no keys")

    def _require_input(self) -> str:
        """The pane's terminal device. Raises if the pane is dead or gone, or its input is off."""
        listing = ["list-panes", "-t", self._pane, "-f", f"#{{==:#{{pane_id}},{self._pane}}}"]
        rows = []
        with suppress(tmux.TmuxError):  # the pane has gone
            rows = self._tmux.rows(listing, ["#{pane_dead}", "#{pane_input_off}", "#{pane_tty}"])
        if not rows or rows[0][0] == "1":
            raise _ended(self._agent)
        if rows[0][1] == "1":
            raise VeeryError(
                f"input to the pane of {self._agent.name} is switched off",
                f"`tmux select-pane -e -t {self._pane}` switches it on.",
            )
        return rows[0][2]

    def screen(self) -> str:
        return self._tmux.run(["capture-pane", "-pe", "-t", self._pane], timeout_s=_TIMEOUT_S)

    def view(self) -> ScreenView:
        return self._driver.view(self.screen()) if self._driver else ScreenView()

    def act(self, action: Action) -> None:
        self.press([action.value[1]])

    def paste_prompt(self, text: str) -> None:
        """Paste into the input box, so that SUBMIT submits the text and does nothing else."""
        self.paste(self._driver.as_typed(text) if self._driver else text)

    def erase_draft(self) -> ScreenView:
        assert self._driver
        for _ in range(100):
            before = self.screen()
            self.press(self._driver.erase_keys)
            for _ in poll(3):
                view = self._driver.view(screen := self.screen())
                if not view.draft:
                    return view
                if screen != before:
                    break
            else:
                break
        return view

    def check_line_lengths(self, text: str) -> None:
        """Refuse a line whose end a terminal in line mode would silently drop."""
        longest = max(map(len, text.encode().split(b"\n")))
        if longest <= MAX_LINE_BYTES:
            return
        descriptor = os.open(self._require_input(), os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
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

    def _guarded(self, command: str, *unless: str, otherwise: str = "") -> list[str]:
        """A command that prints `refused` instead, if the pane takes no input or has such a flag.

        The check is part of the command, since a paste into a dead pane crashes some servers.
        """
        pane = self._pane
        unfit = "".join(f"#{{?pane_{flag},1,}}" for flag in ("dead", "input_off", *unless))
        unfit += f"#{{?#{{==:#{{pane_id}},{pane}}},,1}}"
        accept = f"copy-mode -q -t {pane} ; {command}"
        return ["if", "-F", "-t", pane, unfit, f"{otherwise}display -p refused", accept]

    def paste(self, text: str) -> None:
        buffer = f"veery-{os.urandom(6).hex()}"
        paste = f"paste-buffer -dpr -b {buffer} -t {self._pane}"
        guarded = self._guarded(paste, otherwise=f"delete-buffer -b {buffer} ; ")
        load = ["load-buffer", "-b", buffer, "-"]
        if "refused" in self._tmux.run(load, guarded, stdin=text.encode(), timeout_s=_TIMEOUT_S):
            self._require_input()  # which names the cause
            raise _ended(self._agent)

    def press(self, keys: Sequence[str]) -> None:
        target, option = ["-t", self._pane], "synchronize-panes"
        send = ["send-keys", *target, *keys]
        with suppress(tmux.NoServer):
            guarded = self._guarded(shlex.join(send), "synchronized")
            if "refused" not in self._tmux.run(guarded, timeout_s=_TIMEOUT_S):
                return
        self._require_input()  # which raises, unless the keys would just go to its siblings too
        own = self._tmux.run(["show", "-pqv", *target, option]).strip()
        restore = ["set", "-p" if own else "-pu", *target, option, *filter(None, [own])]
        alone = (["set", "-p", *target, option, "off"], ["copy-mode", "-q", *target], send, restore)
        self._tmux.run(*alone, timeout_s=_TIMEOUT_S)
