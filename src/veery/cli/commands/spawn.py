"""Start an agent or any program as a worker, in tmux or in the background.

Words after `--` are the command, and arrive exactly as they are. Without them, the configured
agent is started. An interactive agent always gets a tmux pane.

examples:
  veery spawn tax --worktree --prompt "Add sales tax"     an agent on a branch of its own
  veery spawn review --ready-wait -- claude --model opus  return once it takes prompts
  veery spawn tests --tag ci -- pytest -x                 in the background, with a log
  veery spawn repl --tmux --ready-wait -- python3
"""

import argparse
import sys

from veery.agents.protocols.driver import Receipt
from veery.cli.driving import read_text
from veery.cli.options import add_json, timeout_argument
from veery.cli.output import confirm, print_json, tell
from veery.cli.parsing import parser_for
from veery.config.keys.workers import READY_TIMEOUT
from veery.config.settings import Settings
from veery.model.errors import Refused, TimedOut, UsageError
from veery.model.text import plain
from veery.model.wire import agent_json
from veery.operations import readiness
from veery.operations.spawn import Spawned, spawn
from veery.system import paths
from veery.watcher import control


def _variable(word: str) -> tuple[str, str]:
    name, equals, value = word.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{word!r} is not of the form NAME=VALUE")
    return name, value


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s NAME [options] [-- COMMAND ...]"
    add = parser.add_argument
    add("name", metavar="NAME", help="unique within the project")
    add("--agent", default="", help="the agent program, in place of spawn.agent")
    add("--tmux", action="store_true", help="in a tmux window, and not in the background")
    add("--session", metavar="S", default="", help='join this tmux session, or "current"')
    add("--tmux-socket", metavar="L", default="", help="the tmux server, as a name or a path")
    add("--worktree", action="store_true", help="in a new git worktree")
    add("--branch", metavar="B", default="", help="its branch (default: NAME)")
    add("--base", metavar="REF", default="", help="where that starts (default: HEAD)")
    add("--yes", action="store_true", help="approve the project's set-up command")
    add("--no-setup", action="store_true", help="do not run that command")
    add("--cwd", metavar="D", default=".", help="the folder to start in")
    add(
        "--env", metavar="K=V", type=_variable, action="append", default=[], help="kept for respawn"
    )
    add("--tag", metavar="T", action="append", default=[], help="for `veery ls --tag`")
    prompt = parser.add_mutually_exclusive_group()
    prompt.add_argument("--prompt", metavar="TEXT", help="typed in once it is ready")
    prompt.add_argument("--prompt-file", metavar="F", help="the same from a file, or - for stdin")
    add("--ready-wait", action="store_true", help="return once it is ready and has the prompt")
    add(
        "--ready-timeout", metavar="SEC", type=timeout_argument, help="then exit 124 (default: 120)"
    )
    add("--ready-pattern", metavar="REGEX", default="", help="a line that says it is ready")
    add_json(parser)


def main(argv: list[str]) -> int:
    """argparse would take any further `--` out of the command."""
    end = argv.index("--") if "--" in argv else len(argv)
    options = argv[:end]
    if "--prompt" in options[:-1]:  # and it would take a text that starts with `-` for an option
        at = options.index("--prompt")
        options[at : at + 2] = [f"--prompt={options[at + 1]}"]
    args, unknown = parser_for("spawn", sys.modules[__name__]).parse_known_args(options)
    if unknown:
        raise UsageError(
            f"spawn does not take {' '.join(unknown)}",
            "Put the command after `--`. `veery spawn --help` lists the options.",
        )
    args.command = argv[end + 1 :]
    return run(args)


def run(args: argparse.Namespace) -> int:
    spawned = spawn(
        args.name,
        args.command,
        agent=args.agent,
        cwd=args.cwd,
        env=dict(args.env),
        tags=args.tag,
        prompt=args.prompt if args.prompt_file is None else read_text(args.prompt_file),
        ready_pattern=args.ready_pattern,
        tmux=args.tmux,
        session=args.session,
        socket=args.tmux_socket,
        worktree=args.worktree,
        branch=args.branch,
        base=args.base,
        setup=not args.no_setup,
        approve=lambda command: args.yes or _approved(command),
    )
    control.ensure()
    for note in spawned.notes:
        tell(f"veery: {note}")
    try:
        if args.ready_wait:
            limit = args.ready_timeout
            limit = Settings.load().get(READY_TIMEOUT) if limit is None else limit
            if readiness.await_ready(spawned.worker.id, limit).receipt is Receipt.UNCONFIRMED:
                raise TimedOut(
                    f"the prompt was typed, but {args.name} has not confirmed it",
                    "Look at its pane before you send it again.",
                )
    finally:
        _report(spawned, args.json)
    return 0


def _approved(command: str) -> bool:
    """Shown with its escapes, since a control character could hide a part of it."""
    shown = "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in command)
    try:
        return confirm(f"This project's set-up command is:\n  {shown}\nRun it, now and in future?")
    except Refused:
        return False


def _report(spawned: Spawned, as_json: bool) -> None:
    worker = spawned.worker
    if as_json:
        from veery.overview.fleet import current_fleet

        for agent in current_fleet().agents:
            if agent.id == worker.id:
                print_json({"version": 1, **agent_json(agent)})
        return
    where = "in tmux" if worker.socket else "in the background"
    if spawned.branch:
        where += f", on the branch {spawned.branch} in {paths.tilde(worker.worktree)}"
    print(plain(f"started {worker.name} {where}"), flush=True)
