"""Picks the command before importing it, and turns every failure into a message."""

import gc
import os
import sys

from veery import __version__
from veery.model.errors import UsageError, VeeryError

_COMMANDS = os.path.join(os.path.dirname(__file__), "commands")


def main(argv: list[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() == "ascii":  # agents write paths in UTF-8
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if argv is None:
        gc.set_threshold(50_000)  # or collecting garbage would be a tenth of each start
        code = main(sys.argv[1:])
        gc.freeze()  # for the collection at exit
        return code
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    try:
        code = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return 141
    except Exception as error:
        return _report(error)
    return code


def _dispatch(argv: list[str]) -> int:
    name, *rest = argv or ["dashboard" if os.isatty(0) and sys.stdout.isatty() else "ls"]
    if name in ("-V", "--version"):
        print(f"veery {__version__}")
        return 0
    if name in ("-h", "--help", "help"):
        return _dispatch([rest[0], "--help"]) if rest else _help()
    exists = name.isidentifier() and os.path.exists(os.path.join(_COMMANDS, f"{name}.py"))
    if not exists or name == "__init__":
        raise _unknown(name)
    module = __import__(f"veery.cli.commands.{name}", fromlist=["run"])  # spares `importlib`
    if hasattr(module, "main"):
        return int(module.main(rest))
    from veery.cli.forwarding import forward
    from veery.cli.parsing import parser_for

    args = parser_for(name, module).parse_args(rest)
    elsewhere = forward(name, args, rest)
    return int(module.run(args)) if elsewhere is None else elsewhere


def _help() -> int:
    from veery.cli.parsing import overview

    print(overview())
    return 0


def _unknown(name: str) -> UsageError:
    import difflib

    from veery.cli.parsing import command_names

    close = difflib.get_close_matches(name, command_names(), n=1)
    fix = f"Did you mean `veery {close[0]}`?" if close else "`veery --help` lists the commands."
    return UsageError(f"there is no command {name!r}", fix)


def _report(error: Exception) -> int:
    from veery.cli.output import tell
    from veery.store.logs import log_crash
    from veery.system.files import describe

    if isinstance(error, VeeryError):
        tell(f"veery: {error}")
        return error.exit_code
    if isinstance(error, OSError):
        tell(f"veery: {describe(error)}")
        return 1
    tell(f"veery: this is a bug in veery: {type(error).__name__}: {error}")
    if log := log_crash(error):
        tell(f"The details for a bug report are in {log}")
    return 1
