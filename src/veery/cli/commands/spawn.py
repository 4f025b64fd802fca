"""Start an agent or any program, in tmux or in the background.

What veery starts is a worker. Words after `--` are the command, and arrive exactly as they are.
Without them, the configured agent is started. An interactive agent always gets a tmux pane.

examples:
  veery spawn tax --worktree --prompt "Add sales tax"     an agent on a branch of its own
  veery spawn docs --after tax --land --prompt "Say so"   once tax has landed; then it lands too
  veery spawn --agent claude,codex --prompt "Fix login"   one task for two, to compare
  veery spawn review --ready-wait -- claude --model opus  return once it takes prompts
  veery spawn tests --tag ci -- pytest -x                 in the background, with a log
  veery spawn repl --tmux --ready-wait -- python3
"""

import argparse
import shlex
import sys
from collections.abc import Callable
from functools import partial

from veery.cli.approval import approving
from veery.cli.console import fail, print_json, tell
from veery.cli.options import (
    add_approval,
    add_json,
    parse_count,
    parse_dollars,
    parse_seconds,
    read_text,
)
from veery.cli.parser import parser_for
from veery.model.errors import UsageError, VeeryError
from veery.model.loose import Json
from veery.model.text import plain
from veery.model.wire import agent_json
from veery.operations.readiness import wait_until_ready
from veery.operations.spawn import Spawned, spawn
from veery.operations.spawn_several import several
from veery.operations.status import agent_status
from veery.system.signals import like_ctrl_c


def _pair(word: str) -> tuple[str, str]:
    name, equals, value = word.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{word!r} is not of the form NAME=VALUE")
    return name, value


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [NAME] [options] [-- COMMAND ...]"
    add = parser.add_argument
    add(
        "name",
        metavar="NAME",
        nargs="?",
        help="unique within the project (default: from the prompt)",
    )
    add("--agent", default="", help="the agent program, in place of spawn.agent; or several: A,B")
    add("--model", default="", help="the agent's model")
    add("--count", metavar="N", type=parse_count, help="give the task to N workers, tagged NAME")
    add(
        "--after",
        metavar="NAME",
        action="append",
        default=[],
        help="start once that worker has landed",
    )
    add("--land", action="store_true", help="in a worktree, which lands when it is done")
    add("--budget", metavar="USD", type=parse_dollars, help="interrupt it once it has cost this")
    add("--tmux", action="store_true", help="in a tmux window, and not in the background")
    add("--session", metavar="S", default="", help='join this tmux session, or "current"')
    add("--tmux-socket", metavar="L", default="", help="the tmux server, as a name or a path")
    add("--worktree", action="store_true", help="in a new git worktree")
    add("--branch", metavar="B", default="", help="its branch (default: NAME)")
    add("--base", metavar="REF", default="", help="where that starts (default: HEAD)")
    add_approval(parser)
    add("--no-setup", action="store_true", help="do not run the set-up command")
    add("--cwd", metavar="D", default=".", help="the folder to start in")
    add("--env", metavar="K=V", type=_pair, action="append", default=[], help="kept for respawn")
    add("--tag", metavar="T", action="append", default=[], help="for `veery ls --tag`")
    prompt = parser.add_mutually_exclusive_group()
    prompt.add_argument("--prompt", metavar="TEXT", help="typed in once it is ready")
    prompt.add_argument("--prompt-file", metavar="F", help="the same from a file, or - for stdin")
    add("--ready-wait", action="store_true", help="return once it is ready and has the prompt")
    add("--ready-timeout", metavar="SEC", type=parse_seconds, help="then exit 124 (default: 120)")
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
    options: Json = {
        "model": args.model,
        "cwd": args.cwd,
        "env": dict(args.env),
        "tags": args.tag,
        "prompt": args.prompt if args.prompt_file is None else read_text(args.prompt_file),
        "ready_pattern": args.ready_pattern,
        "tmux": args.tmux,
        "session": args.session,
        "socket": args.tmux_socket,
        "worktree": args.worktree,
        "branch": args.branch,
        "base": args.base,
        "setup": not args.no_setup,
        "after": args.after,
        "land": args.land,
        "budget": args.budget,
    }
    agents = [word.strip() for word in args.agent.split(",") if word.strip()]
    tag, starts = None, [partial(spawn, args.name, args.command, agent="".join(agents), **options)]
    if agents[1:] or (args.count or 1) > 1:
        tag, starts = several(args.name, args.command, agents, args.count or 1, **options)
    spawned: list[Spawned] = []

    def fields() -> Json:
        each = list(map(_json, spawned))
        return {"tag": tag, "workers": each} if tag else each[0]

    try:
        for start in starts:
            spawned.append(_start(start, args))
        for each in spawned if args.ready_wait else ():
            wait_until_ready(each.worker.id, args.ready_timeout)
    except VeeryError as error:
        if not spawned:
            raise
        return fail(error, fields() if args.json else None)
    if args.json:
        print_json(fields())
    elif tag:
        print(plain(f"`veery ls --tag {shlex.quote(tag)}` compares them."))
    return 0


def _start(start: Callable[..., Spawned], args: argparse.Namespace) -> Spawned:
    with like_ctrl_c():
        spawned = approving(lambda texts: start(approve=texts), args.approve, yes=args.yes)
    for note in spawned.notes:
        tell(f"veery: {note}")
    if not args.json:
        print(plain(spawned.describe()), flush=True)
    return spawned


def _json(spawned: Spawned) -> Json:
    return agent_json(agent_status(spawned.worker.id)) | {"turn": spawned.turn}
