"""Land agents' work on its base: commit, merge, check, and clean up.

Each target is waited for, merged onto the base as it is then, and checked in a fresh checkout. Only
then does the base move. On a conflict or a failed check it goes on to the next, and exits 4. After
Ctrl-C or a kill, the same command finishes the job.

examples:
  veery land tax
  veery land tax cart docs --squash --fix      have the agents resolve what goes wrong
  veery land tax --pr                          open a pull request instead
"""

import argparse
import sys
from functools import partial

from veery.cli.approval import approving
from veery.cli.console import fail, print_json, tell
from veery.cli.options import add_approval, add_json, parse_seconds
from veery.cli.parser import forward, parser_for
from veery.model.agent import Agent
from veery.model.codec import to_json
from veery.model.errors import UsageError, VeeryError
from veery.model.loose import Json
from veery.model.text import plain
from veery.operations.land.queue import (
    USUAL_FIXES,
    Landed,
    Landing,
    MergeMode,
    Options,
    Unfinished,
    find_targets,
    in_turn,
)
from veery.system.signals import like_ctrl_c


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", metavar="TARGET", nargs="*", help="a whole name or id, or a worktree's path")
    add("--message", "-m", metavar="TEXT", help="for what is not committed, and for a squash")
    way = parser.add_mutually_exclusive_group().add_argument
    for mode, about in (("squash", "as a single commit"), ("rebase", "with no merge commit")):
        way(f"--{mode}", dest="mode", action="store_const", const=MergeMode(mode), help=about)
    add("--base", metavar="BRANCH", default="", help="onto this branch instead")
    about = f"ask the agent for a fix, up to N times (default: {USUAL_FIXES})"
    add("--fix", metavar="N", nargs="?", const=str(USUAL_FIXES), default="0", help=about)
    add("--keep", action="store_true", help="leave the worker and its worktree")
    add("--push", action="store_true", help="then push the base, never by force")
    add("--pr", action="store_true", help="push the branch and open a pull request, with gh")
    add("--unfinished", action="store_true", help="although its last turn failed or was cut off")
    add("--timeout", metavar="SEC", type=parse_seconds, help="for each wait for an agent")
    add("--dry-run", action="store_true", help="only say what would happen; runs no check")
    add_approval(parser)
    add_json(parser)


def main(argv: list[str]) -> int:
    """argparse would take the target in `--fix tax` for N."""
    words = [
        f"--fix={USUAL_FIXES}" if word == "--fix" and not following.isdecimal() else word
        for word, following in zip(argv, [*argv[1:], ""], strict=False)
    ]
    args = parser_for("land", sys.modules[__name__]).parse_intermixed_args(words)
    if not args.targets or not args.fix.isdecimal():
        raise UsageError("--fix takes a number" if args.targets else "name the agents to land")
    code = forward(args, ["land", *words])
    with like_ctrl_c():
        return run(args) if code is None else code


def run(args: argparse.Namespace) -> int:
    mode, fixes = args.mode or MergeMode.MERGE, int(args.fix)
    flags = (args.keep, args.push, args.pr, args.dry_run, args.unfinished)
    options = Options(mode, args.message, args.base, fixes, *flags, args.timeout)
    options.validate()
    words = list(dict.fromkeys(args.targets))
    rows: dict[str, Json] = {}
    errors: list[VeeryError] = []
    queue: dict[str, Landing] = {}

    def show(word: str, outcome: Landed | VeeryError) -> None:
        if isinstance(outcome, VeeryError):
            tell(f"veery: {word}: {outcome}")
            errors.append(outcome)
            rows[word] |= to_json(outcome.landed) if isinstance(outcome, Unfinished) else {}
            rows[word] |= {"error": outcome.cause, "code": outcome.code} | outcome.data
        else:
            rows[word] |= to_json(outcome)
            if not args.json:
                print(plain(outcome.describe()), flush=True)

    for word, target in zip(words, find_targets(words, args.warn), strict=True):
        id, name = (target.id, target.name) if isinstance(target, Agent) else (None, word)
        rows[word] = {"id": id, "name": name, "error": None, "commit": None}
        prepare = partial(Landing, target, options, report=partial(_progress, word))
        try:
            queue[word] = approving(prepare, args.approve, yes=args.yes)
        except VeeryError as error:
            show(word, error)
    is_watched = sys.stderr.isatty() or args.timeout is not None
    for word, outcome in in_turn(queue, wait_at_dialogs=is_watched):
        show(word, outcome)
    fields = {"workers": list(rows.values())}
    if errors:
        worst = min(errors, key=lambda error: error.exit_code)
        return fail(worst, fields if args.json else None, quiet=True)
    if args.json:
        print_json(fields)
    return 0


def _progress(word: str, text: str) -> None:
    tell(f"{word}: {text}")
