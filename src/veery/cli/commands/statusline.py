"""Print the line for an agent's status bar, from the JSON on stdin.

`veery setup --statusline` installs it. It prints a line and exits 0 whatever the input.

examples:
  veery statusline                          as it would look in this folder
  VEERY_STATUSLINE_STYLE=ascii veery statusline
  veery statusline --wrap ~/bin/my-line     with another status line as a segment
"""

import sys

from veery.statusline.line import render

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser

_MAX_BYTES = 16 << 20


def arguments(parser: "ArgumentParser") -> None:
    """Describe the options for the help. `main` avoids argparse, which is slow and exits 2."""
    parser.add_argument("--wrap", metavar="COMMAND", help="run this too, and show its output")
    parser.add_argument(
        "--inherit", action="store_true", help="wrap the status line in your own settings"
    )


def main(argv: list[str]) -> int:
    wrap, inherit, words = "", False, iter(argv)
    for word in words:
        if word in ("-h", "--help"):
            from veery.cli.parser import parser_for

            parser_for("statusline", sys.modules[__name__]).print_help()
            return 0
        if word == "--inherit":
            inherit = True
        elif word.partition("=")[0] == "--wrap":
            wrap = word.partition("=")[2] or next(words, "")
        else:
            print(f"veery: warning: statusline does not know {word!r}", file=sys.stderr)
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8", errors="replace")  # the agent reads that in any locale
    print(render(_input(), wrap, inherit=inherit))
    return 0


def _input() -> bytes:
    try:
        return b"" if not sys.stdin or sys.stdin.isatty() else sys.stdin.buffer.read(_MAX_BYTES)
    except OSError:
        return b""
