"""Run the project's check on an agent's work, committed or not.

The command is `worktree.check` in the base's .veery.toml. It runs in a fresh checkout of those very
files, after `worktree.setup`. It exits 1 if the check fails.

examples:
  veery check tax
  veery check ../shop-docs --yes      and approve the project's commands
"""

import argparse

from veery.cli.approval import approving
from veery.cli.console import fail, print_json, tell
from veery.cli.options import add_approval, add_json
from veery.model.codec import to_json
from veery.model.text import plain
from veery.operations.check import CheckFailed, CheckLog, check, check_log, describe
from veery.operations.targets import find_agent_or_folder
from veery.system.signals import like_ctrl_c


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="an agent, or a worktree's path")
    parser.add_argument("--base", metavar="REF", default="", help="take the command from this")
    parser.add_argument("--log", action="store_true", help="run none, and show the last one's log")
    add_approval(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    target = find_agent_or_folder(args.target, args.warn)
    if args.log:
        return _show(check_log(target), args)
    try:
        with like_ctrl_c():
            checked = approving(
                lambda texts: check(
                    target, base=args.base, approve=texts, report=tell, warn=args.warn
                ),
                args.approve,
                yes=args.yes,
            )
    except CheckFailed as error:
        return fail(error, to_json(error.checked) if args.json else None)
    if args.json:
        print_json(to_json(checked))
    else:
        print(describe(checked))
    return 0


def _show(log: CheckLog, args: argparse.Namespace) -> int:
    if args.json:
        print_json(to_json(log))
    else:
        print(plain(f"$ {log.command}\n{log.output}") if log.command else "No check has run.")
    return 0
