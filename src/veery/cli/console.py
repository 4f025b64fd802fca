"""Results go to stdout, messages to stderr."""

import json
import os
import sys

from veery.model.errors import Refused, VeeryError
from veery.model.loose import Json
from veery.model.text import plain

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34"}


def _print(document: Json) -> None:
    indent = 2 if sys.stdout.isatty() else None
    print(json.dumps(document, indent=indent, check_circular=False), flush=True)


def print_json(fields: Json) -> None:
    _print({"version": 1, **fields})


def fail(error: VeeryError, fields: Json | None, *, quiet: bool = False) -> int:
    """Report a failure, and return its exit code. `fields` is None without --json.

    The error joins the `fields` of what was done before it, so that stdout holds one document.
    """
    if fields is not None:
        _print(({"version": 1} if fields else {}) | {"error": error.json()} | fields)
    if not quiet:
        tell(f"veery: {error}")
    return error.exit_code


def tell(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)


class Warnings(list[str]):
    """A `Warn` that prints each warning once, and keeps them for the JSON."""

    def __call__(self, *warnings: str) -> None:
        for warning in warnings:
            if warning not in self:
                self.append(warning)
                tell(f"veery: warning: {warning}")


def styled(text: str, style: str) -> str:
    """The text in colour on a terminal, and never under NO_COLOR."""
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if not (style and text and wanted and sys.stdout.isatty()):
        return text
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def page(text: str, pager: str) -> None:
    """Print the text, through that shell command if there is one."""
    if not pager:
        sys.stdout.write(text)
        return
    import subprocess

    from veery.system.signals import ctrl_c_is_for_a_child

    env = {"LESS": "FRX", "LV": "-c"} | dict(os.environ)  # as git has it
    with ctrl_c_is_for_a_child():
        done = subprocess.run(["sh", "-c", pager], env=env, input=text.encode(errors="replace"))
    if done.returncode in (126, 127):
        raise VeeryError(f"git's pager could not be started: {pager}", "Pass --no-pager.")


def ask(question: str) -> str:
    """The answer in lower case. With nobody there to answer, it raises Refused."""
    print(f"{plain(question)} ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline() if sys.stdin else ""):
        print(file=sys.stderr)
        fix = "Pass --yes to go ahead."
        raise Refused("there is no answer on standard input", fix, code="no_answer")
    return answer.strip().lower()


def confirm(question: str) -> bool:
    return ask(f"{question} [y/N]") in ("y", "yes")
