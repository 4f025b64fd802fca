"""Register veery's hook with your agent programs, or take it out again.

It shows a summary and asks first. Everything else in the settings stays as it is.

examples:
  veery setup                  for you, in every project
  veery setup --dry-run        only show the summary and the diff
  veery setup --statusline     the status line too
  veery setup --mcp            the MCP server too
  veery setup --project        in this project's settings, to commit
  veery setup --remove --yes   undo it, without asking
"""

import sys
import textwrap
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from veery.cli.console import ask, print_json, styled, tell
from veery.model.codec import to_json
from veery.model.text import plain
from veery.operations.setup import AGENTS, OPTIONAL_PARTS, SetupChanges, SetupOptions, setup
from veery.system import paths

_SET_UP = "Set up. `veery ls` lists your agents, and `veery diagnose` checks the set-up."
_UNCHANGED = "Already set up: nothing to change."
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-y", "--yes", action="store_true", help="do not ask")
    add("--dry-run", action="store_true", help="show the summary and the diff, and write nothing")
    add("--diff", action="store_true", help="show the diff after the summary")
    add("--project", action="store_true", help="change this project's settings, not your own")
    add("--remove", action="store_true", help="take out what veery added")
    add("--agent", action="append", choices=AGENTS, help="only this program; can be repeated")
    for flag, about in OPTIONAL_PARTS.items():
        add(f"--{flag}", action="append_const", const=flag, dest="parts", help=about)
    add("--allow-control", action="store_true", help="with --mcp: let agents drive workers")
    add("--allow-land", action="store_true", help="with --mcp: and let them land workers' work")
    add("--json", action="store_true", help="print the change as JSON")
    parser.set_defaults(parts=[])


def run(args: Namespace) -> None:
    options = SetupOptions(
        args.parts, args.agent or (), args.project, args.remove, args.allow_control, args.allow_land
    )
    asks = not (args.yes or args.dry_run)

    def is_wanted(changes: SetupChanges) -> bool:
        with redirect_stdout(sys.stderr if args.json else sys.stdout):
            _print_summary(changes, args.diff)
            while (answer := ask("Make these changes? [y/N, or d for the diff]")) in ("d", "diff"):
                _print_diff(changes)
        return answer in ("y", "yes")

    done = setup(options, dry_run=args.dry_run, confirm=is_wanted if asks else None, warn=args.warn)
    if args.json:
        print_json(to_json(done))
        return
    if not (asks and done.applied):
        _print_summary(done, args.diff or args.dry_run)
    if done.is_empty:
        print("There is nothing to remove." if args.remove else _UNCHANGED)
    elif args.dry_run:
        print("Nothing was written (--dry-run).")
    else:
        print("Removed." if args.remove else _SET_UP)


def _print_summary(changes: SetupChanges, with_diff: bool) -> None:
    for path, action, summary, _ in changes.changes:
        print(styled(plain(f"{action} {paths.tilde(path)}"), "bold"))
        for line in summary:
            print(textwrap.fill(plain(line), 80, initial_indent="  ", subsequent_indent="    "))
    for step in changes.steps:
        print(styled(plain(step), "bold"))
    sys.stdout.flush()
    for note in changes.notes:
        tell(f"note: {note}")
    if with_diff:
        _print_diff(changes)


def _print_diff(changes: SetupChanges) -> None:
    for diff in filter(None, (change.diff for change in changes.changes)):
        lines = (styled(line, _DIFF_STYLES.get(line[:1], "")) for line in plain(diff).split("\n"))
        print("", *lines, sep="\n")
    print(flush=True)
