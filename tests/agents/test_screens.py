"""The menu parser that all programs share."""

import pytest

from veery.agents.common import screens
from veery.agents.protocols.driver import ScreenView, driver_for

STRICT = {"scrolls": False, "columns": False}


@pytest.mark.parametrize(
    ("rows", "style", "options", "selected"),
    [
        (["> 1. Yes", "  2. No"], {}, ("Yes", "No"), 0),
        (["  1. Yes", "     a description", "> 2. No"], {}, ("Yes", "No"), 1),
        (["  1. a step", "  2. another", "> 1. Yes"], {}, ("Yes",), 0),
        (["> 1. Old", "> 1. New", "  1. a later list"], {}, ("New",), 0),
        (["  1. a step", "  2. another"], {}, (), None),
        (["> 1. Yes    a description"], {}, ("Yes",), 0),
        (["> 1. Yes    a description"], STRICT, ("Yes    a description",), 0),
        (["  4. Four", "> 5. Five"], {}, ("Four", "Five"), 1),
        (["  4. Four", "> 5. Five"], STRICT, (), None),
        (["> 1. Yes", "     2024. A year", "  2. No"], {}, ("Yes", "No"), 0),
        (["> 1. Yes", "     7. of a description", "  2. No"], STRICT, ("Yes", "No"), 0),
        ([], {}, (), None),
    ],
)
def test_menus(rows, style, options, selected):
    assert screens.menu(rows, ">", **style) == ScreenView(None, options, selected)


def lit(text):
    return f"\x1b[48;5;4m{text}\x1b[49m"


def cell(text):
    return f"\x1b[1m{text}\x1b[0m"


KEYS = "┃ up and down to select, then enter confirm"


@pytest.mark.parametrize(
    ("program", "rows", "selected", "sideways"),
    [
        ("claude", ["─" * 60, "   1. Confirm", " ❯ 2. Cancel"], 1, False),
        ("claude", ["─" * 60, "   Confirm", " ❯ Cancel"], 1, False),
        ("codex", ["  1. Confirm  at once", "› 2. Cancel", "Press enter to confirm"], 1, False),
        ("gemini", ["╭─", "│   1. Confirm │", "│ ● 2. Cancel  │", "╰─"], 1, False),
        ("opencode", [f"┃ {cell('1.')} Confirm", f"┃ {lit('2.')} Cancel", KEYS], 1, False),
        ("opencode", [f"┃ {cell('1.')} Confirm", f"┃ {cell('2.')} Cancel", KEYS], None, False),
        ("opencode", [f"┃   {cell('Confirm')}   {lit('Cancel')}   enter confirm"], 1, True),
    ],
)
def test_each_programs_menu(program, rows, selected, sideways):
    view = driver_for(program).view("\n".join(rows))
    assert view == ScreenView(None, ("Confirm", "Cancel"), selected, sideways)
