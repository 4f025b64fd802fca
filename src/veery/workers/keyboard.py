"""Types into a pane, past the ways in which tmux loses or misdirects input."""

import os
import shlex
import sys
import termios
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from veery.agents.protocols.driver import USUAL_KEYS, Action, Binding, ScreenView, Setup, driver_for
from veery.model.agent import Agent
from veery.model.errors import Refused, UsageError, VeeryError
from veery.model.evidence import Life
from veery.model.states import State
from veery.model.text import MAX_PROMPT_BYTES, plain
from veery.model.worker import WorkerMode
from veery.system import tmux
from veery.system.polling import poll
from veery.system.processes import Processes
from veery.workers import foreground

MAX_LINE_BYTES = 4095 if sys.platform == "linux" else 1023  # for a terminal in line mode
_TIMEOUT_S = 15.0
_ECHO_S = 30.0
_REDRAW_S = 0.5
_KEY_GAP_S = 0.3  # sooner, Escape and the next key are read as one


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
    if agent.is_queued:
        fix = f"`veery send {agent.name} --queue` holds a prompt for it."
        raise Refused(f"{agent.name} has not started yet", fix, code="not_started")
    if agent.tmux is None or not agent.tmux.pane:
        if agent.life is Life.DEAD:
            raise _ended(agent)
        if agent.job:
            cause = f"{agent.name} is a background job that no pane shows; nothing was typed"
            fix = f"Open it in tmux with `veery attach {agent.name}`."
            raise Refused(cause, fix, code="not_listening")
        raise VeeryError(f"{agent.name} is in no tmux pane that veery can reach")
    return tmux.Tmux(agent.tmux.socket), tmux.checked(agent.tmux.pane)


def _ended(agent: Agent) -> VeeryError:
    cause = f"{agent.name} has stopped" + (f" ({agent.detail})" if agent.detail else "")
    fix = f"`veery respawn {agent.name}` starts it again." if agent.worker else ""
    return VeeryError(f"{cause}: its pane is dead or gone", fix, code="stopped")


def no_key(action: Action, binding: Binding) -> str:
    return f"has no key that veery can press to {action.value}, by {binding.setting}"


class _Pane(NamedTuple):
    pid: int
    tty: str
    device: int
    screen: str


class Keyboard:
    """The keyboard and screen of a live agent, whose entry must be fresh.

    Whatever types raises Refused instead, unless the agent would get the keys.
    """

    def __init__(self, agent: Agent) -> None:
        self._agent, self._driver = agent, driver_for(agent.program)
        self._tmux, self._pane = pane_of(agent)
        self._capture = ["capture-pane", "-pe", "-t", self._pane]
        if agent.has_ended:
            raise _ended(agent)
        if agent.life is Life.SUSPENDED:
            raise VeeryError(f"{agent.name} is suspended", "Continue it first, with `fg`.")
        if agent.headless:
            raise VeeryError(f"{agent.name} runs without an input box, and reads no keys")

    def _look(self) -> _Pane:
        """Raises if the pane is dead or gone, or its input is off."""
        listing = ["list-panes", "-t", self._pane, "-f", f"#{{==:#{{pane_id}},{self._pane}}}"]
        listing += ["-F", "#{pane_dead} #{pane_input_off} #{pane_pid} #{pane_tty}"]
        try:
            shown = self._tmux.run(listing, self._capture, timeout_s=_TIMEOUT_S)
            fields, _, screen = shown.partition("\n")
            dead, input_off, pid, tty = fields.split(" ", 3)
            device = os.stat(tty).st_rdev
        except (tmux.TmuxError, OSError):  # the pane has gone
            raise _ended(self._agent) from None
        if dead == "1":
            raise _ended(self._agent)
        if input_off == "1":
            raise VeeryError(
                f"input to the pane of {self._agent.name} is switched off",
                f"`tmux select-pane -e -t {self._pane}` switches it on.",
            )
        return _Pane(int(pid), tty, device, screen)

    def screen(self) -> str:
        return self._tmux.run(self._capture, timeout_s=_TIMEOUT_S)

    def view(self) -> ScreenView:
        return self._view(self._look())

    def screen_and_view(self) -> tuple[str, ScreenView]:
        """Both of the same moment."""
        return (pane := self._look()).screen, self._view(pane)

    def _view(self, pane: _Pane) -> ScreenView:
        if other := self._in_the_way(pane):
            return ScreenView(covered_by=other)
        return self._driver.view(pane.screen) if self._driver else ScreenView()

    def _in_the_way(self, pane: _Pane) -> str:
        processes, driver = Processes(), self._driver
        own = self._agent.viewer or self._agent.process
        process = processes.find(own) if own else processes.get(pane.pid)
        if process is None and not self._agent.viewer:
            raise _ended(self._agent)
        if process is None:
            return "another program"
        return foreground.in_the_way(process, pane.device, processes, jobs=not (own and driver))

    def _listening(self, *, in_box: bool = False) -> str:
        """The screen of an agent that would get a key now. Raises Refused if it would not."""
        for _ in poll(_REDRAW_S):
            view = self._view(pane := self._look())
            if view.covered_by:
                break
            asks = view.options or self._agent.state is State.WAITING
            if self._driver is None or view.draft is not None or (asks and not in_box):
                return pane.screen
        shown = view.covered_by or ("a dialog" if view.options else "another view")
        raise Refused(
            f"the pane of {self._agent.name} shows {shown}; nothing was typed",
            f"Look at it with `veery attach {self._agent.name}`.",
            code="dialog_open" if view.options else "not_listening",
        )

    @cached_property
    def bindings(self) -> Mapping[Action, Binding]:
        """The actions that this agent's settings have moved from their usual keys."""
        agent, processes = self._agent, Processes()
        if self._driver is None or agent.process is None:
            return {}
        pid = agent.process.pid
        variables = partial(processes.system.variable, pid)
        where = agent.config_dir, agent.cwd, agent.project_path
        setup = Setup(*where, variables, processes.argv(pid), processes.system.executable(pid))
        return self._driver.bindings(setup)

    def _bound(self, action: Action) -> Sequence[str]:
        binding = self.bindings.get(action, Binding((USUAL_KEYS[action],), ""))
        if not binding.keys:
            raise Refused(
                f"{self._agent.name} {no_key(action, binding)}; nothing was typed",
                "Bind a key to it there.",
                code="not_listening",
            )
        return binding.keys

    def _keys(self, action: Action, screen: str) -> Sequence[str]:
        driver = self._driver
        return driver.keys(action, self._bound, screen) if driver else self._bound(action)

    def act(self, action: Action) -> None:
        keys = self._keys(action, self._listening(in_box=action is Action.SUBMIT))
        if any(tuple(keys) == each.keys for each in self.bindings.values()):
            # A chord goes whole, so that no dialog gets its end.
            self._send(keys)
            return
        self._send(keys[:1])
        for key in keys[1:]:
            time.sleep(_KEY_GAP_S)
            self.press([key])

    def paste_prompt(self, text: str) -> None:
        """Paste into the input box, so that SUBMIT submits the text and does nothing else."""
        self._bound(Action.SUBMIT)
        screen = self._listening(in_box=True)
        if self._driver and self._driver.may_hide_draft(screen):
            self._send(["End"])  # which moves the cursor in a draft, and not in a hint
            if any(self.view().draft for _ in poll(_REDRAW_S)):
                cause = f"{self._agent.name} has a draft in its input box; nothing was typed"
                raise Refused(cause, code="draft_present")
            self._listening(in_box=True)
        if self._driver and self._driver.listens_late and self._driver.view(screen).blank:
            self._await_echo(screen)
        self._paste(self._driver.as_typed(text) if self._driver else text, screen)

    def _await_echo(self, screen: str) -> None:
        """Paste one sign, and erase it. Without brackets a text is keys, and `!` opens a shell."""
        backspace = self._bound(Action.BACKSPACE)
        self._paste(".", screen)
        self._await_draft(".")
        self._send(backspace)
        self._await_draft("")

    def _await_draft(self, draft: str) -> None:
        for _ in poll(_ECHO_S, first_s=0.01):
            if (view := self.view()).options or view.draft == draft:
                self._listening(in_box=True)
                return
        cause = f"{self._agent.name} does not react to keys; nothing was sent"
        raise Refused(cause, "Look at its pane.", code="not_listening")

    def erase_draft(self) -> ScreenView:
        """Not with Ctrl-C, which would end a turn if the draft had just gone."""
        for _ in range(100):
            before = self._listening(in_box=True)
            right, left = self._bound(Action.ERASE_RIGHT), self._bound(Action.ERASE_LEFT)
            keys = [*self._keys(Action.ERASE_RIGHT, before), *[*right] * 19, *[*left] * 20]
            self._send([*keys, *self._bound(Action.BACKSPACE)])
            for _ in poll(3):
                view = self._view(pane := self._look())
                if not view.draft:
                    return view
                if pane.screen != before:
                    break
            else:
                break
        return view

    def check_line_lengths(self, text: str) -> None:
        """Refuse a line whose end a terminal in line mode would silently drop."""
        longest = max(map(len, text.encode().split(b"\n")))
        if longest <= MAX_LINE_BYTES:
            return
        descriptor = os.open(self._look().tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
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
        self._paste(text, self._listening())

    def press(self, keys: Sequence[str]) -> None:
        self._listening()
        self._send(keys)

    def _paste(self, text: str, screen: str) -> None:
        if self._driver and (keys := self._driver.before_paste(screen)):
            self._send(keys)
            time.sleep(_KEY_GAP_S)
        buffer = f"veery-{os.urandom(6).hex()}"
        paste = f"paste-buffer -dpr -b {buffer} -t {self._pane}"
        guarded = self._guarded(paste, otherwise=f"delete-buffer -b {buffer} ; ")
        load = ["load-buffer", "-b", buffer, "-"]
        if "refused" in self._tmux.run(load, guarded, stdin=text.encode(), timeout_s=_TIMEOUT_S):
            self._look()  # which names the cause
            raise _ended(self._agent)

    def _send(self, keys: Sequence[str]) -> None:
        target, option = ["-t", self._pane], "synchronize-panes"
        send = ["send-keys", *target, "--", *keys]
        with suppress(tmux.NoServer):
            guarded = self._guarded(shlex.join(send), "synchronized")
            if "refused" not in self._tmux.run(guarded, timeout_s=_TIMEOUT_S):
                return
        self._look()  # which raises, unless the keys would just go to its siblings too
        own = self._tmux.run(["show", "-pqv", *target, option]).strip()
        restore = ["set", "-p" if own else "-pu", *target, option, *filter(None, [own])]
        alone = (["set", "-p", *target, option, "off"], ["copy-mode", "-q", *target], send, restore)
        self._tmux.run(*alone, timeout_s=_TIMEOUT_S)
