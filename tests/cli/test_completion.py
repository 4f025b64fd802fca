import shutil

import pytest

from tests.support.sandbox import require
from tests.support.standin import StandIn
from tests.support.terminal import Terminal

SHELLS = {
    "bash": ("--norc", 'eval "$(veery completion bash)"'),
    "zsh": ("-f", 'autoload -U compinit; compinit -uD; eval "$(veery completion zsh)"'),
    "fish": ("--no-config", "veery completion fish | source"),
}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sta", "status statusline"),
        ("ls --pro", "--project"),
        ("ls --state w", "waiting_for_input"),
        ("why ", "cart"),
        ("answer --dialog x cart ", "allow deny"),
        ("wait --timeout 5 cart c", "cart"),
        ("kill ", ""),
        ("watcher st", "start stop status"),
        ("spawn a -- ", ""),
        ("nonsense ", ""),
    ],
)
def test_candidates(box, call, line, expected):
    StandIn(box, "cart").working()
    assert call("_complete", *line.split(" ")).stdout.split() == expected.split()


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_a_live_name_as_text(box, shell):
    require(shutil.which(shell, path=box.env["PATH"]), f"{shell} is not installed")
    StandIn(box, "cart $(touch x)").working()
    flag, setup = SHELLS[shell]
    terminal = Terminal(box, box.pane(shell, flag))
    terminal.press(f"{setup}; echo loaded$SHELL", "Enter")
    terminal.see("loaded/")
    terminal.press("veery status ca", "Tab")
    terminal.see("touch")
    terminal.press("Enter")
    terminal.see("Add sales tax")
    assert not (box.home / "x").exists()
