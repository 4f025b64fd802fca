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
        is_list = sys.argv[1:2] == ["ls"]  # which makes many objects, and leaves nothing to tidy
        gc.set_threshold(0 if is_list else 50_000)  # or garbage would be a tenth of each start
        code = main(sys.argv[1:])
        if is_list and not code:
            os._exit(0)
        gc.freeze()  # for the collection at exit
        return code
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    try:
        code = _dispatch(argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        if _wants_json(argv):
            _report(VeeryError("interrupted", code="interrupted"), argv)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return 141
    except Exception as error:
        return _report(error, argv)
    return code


def _dispatch(argv: list[str]) -> int:
    name, *rest = argv or ["dashboard" if os.isatty(0) and sys.stdout.isatty() else "ls"]
    if name in ("-V", "--version"):
        print(f"veery {__version__}")
        return 0
    if name in ("-h", "--help", "help"):
        return _help(rest)
    if name == "__init__" or not (name.isidentifier() and os.path.exists(f"{_COMMANDS}/{name}.py")):
        from veery.cli import internal

        command = getattr(internal, name[1:], None) if name.startswith("_") else None
        if getattr(command, "__module__", "") != internal.__name__ or command is None:
            raise _unknown(name)
        return int(command(*rest) or 0)
    module = __import__(f"veery.cli.commands.{name}", fromlist=["run"])  # spares `importlib`
    if hasattr(module, "main"):
        return int(module.main(rest))
    from veery.cli.parser import forward, parser_for

    args = parser_for(name, module).parse_args(rest)
    remote_code = forward(args, [name, *rest])
    return int(module.run(args) or 0) if remote_code is None else remote_code


def _help(words: list[str]) -> int:
    from veery.cli.parser import overview

    if words not in ([], ["--all"]):
        return _dispatch([words[0], "--help"])
    print(overview(whole=bool(words)))
    return 0


def _unknown(name: str) -> UsageError:
    import difflib

    from veery.cli.parser import command_names

    close = difflib.get_close_matches(name, command_names(), n=1)
    fix = f"Did you mean `veery {close[0]}`?" if close else "`veery --help` lists the commands."
    return UsageError(f"there is no command {name!r}", fix)


def _wants_json(argv: list[str]) -> bool:
    return "--json" in argv[: argv.index("--") if "--" in argv else None]


def _report(error: Exception, argv: list[str]) -> int:
    from veery.cli.console import fail
    from veery.store.logs import as_veery_error

    return fail(as_veery_error(error), {} if _wants_json(argv) else None)
