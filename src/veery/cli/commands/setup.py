"""Register veery's hook with your agent programs, or take it out again.

It shows the change and asks first. Everything else in the settings stays as it is.

examples:
  veery setup                  for you, in every project
  veery setup --dry-run        only show the change
  veery setup --statusline     the status line too
  veery setup --mcp            the MCP server too
  veery setup --project        in this project's settings, to commit
  veery setup --remove --yes   undo it, without asking
"""

import sys
import textwrap
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from veery.agents import PROGRAMS
from veery.cli.output import confirm, print_json, styled, tell, warn
from veery.config.settings import Settings
from veery.install import apply, describe, parts
from veery.install.request import Request, find_programs
from veery.model.errors import UsageError
from veery.model.loose import Json
from veery.model.text import plain
from veery.sharing import mirror, store
from veery.store.plan import Plan, Step
from veery.system import checkout, paths
from veery.watcher import control

_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-y", "--yes", action="store_true", help="do not ask")
    add("--dry-run", action="store_true", help="show the change, and write nothing")
    add("--project", action="store_true", help="change this project's settings, not your own")
    add("--remove", action="store_true", help="take out what veery added")
    add("--agent", action="append", choices=PROGRAMS, help="only this program; can be repeated")
    for part in parts.PARTS:
        if part.flag:
            add(
                f"--{part.flag}",
                action="append_const",
                const=part.flag,
                dest="parts",
                help=part.help,
            )
    add("--allow-control", action="store_true", help="with --mcp: let agents drive workers")
    add("--json", action="store_true", help="print the change as JSON")
    parser.set_defaults(parts=[])


def run(args: Namespace) -> int:
    settings = Settings.load().require_readable()
    project = checkout.locate(paths.require_current_folder()).worktree if args.project else None
    if args.allow_control and ("mcp" not in args.parts or args.remove):
        raise UsageError("--allow-control is for registering the MCP server", "Use it with --mcp.")
    programs = find_programs(settings, args.agent)
    request = Request(settings, programs, project, args.remove, args.allow_control)
    plan = _plan(request, args)
    warn(settings.warnings)
    shown = describe.describe(plan)
    asks = bool(plan) and not (args.yes or args.dry_run)
    if asks or not args.json:
        with redirect_stdout(sys.stderr if args.json else sys.stdout):
            _show(shown, with_diff=asks or args.dry_run)
    if asks and not confirm("Make these changes?"):
        tell("Nothing was changed.")
        return 1
    if plan and not args.dry_run:
        apply.apply(plan, lambda: _plan(request, args))
    if not args.dry_run:
        _tend_watcher(args)
    if args.json:
        print_json({"version": 1, "applied": bool(plan) and not args.dry_run, **shown})
    else:
        print(_outcome(args, bool(plan)))
    return 0


def _plan(request: Request, args: Namespace) -> Plan:
    plan = parts.make_plan(request, args.parts)
    if not request.project:
        return plan
    place = checkout.locate(request.project)
    opted_in = mirror.is_opted_in(place)
    if not args.remove and not opted_in:
        summary = f"mirror each worktree's activity to {store.MIRROR}, which git will ignore"
        plan.steps.append(Step(summary, lambda: mirror.opt_in(place, lambda text: warn([text]))))
    elif args.remove and opted_in and not (args.parts or args.agent):
        summary = f"stop mirroring the activity to {store.MIRROR}"
        plan.steps.append(Step(summary, lambda: mirror.opt_out(place)))
    return plan


def _tend_watcher(args: Namespace) -> None:
    if not args.remove:
        control.ensure()
    elif not (args.project or args.parts or args.agent):
        control.stop(hold=False)


def _show(shown: Json, with_diff: bool) -> None:
    for change in shown["changes"]:
        if with_diff and change["diff"]:
            for line in plain(change["diff"]).split("\n"):
                print(styled(line, _DIFF_STYLES.get(line[:1], "")))
            print()
    for change in shown["changes"]:
        print(styled(plain(f"{change['action']} {paths.tilde(change['path'])}"), "bold"))
        for line in change["summary"]:
            print(textwrap.fill(plain(line), 80, initial_indent="  ", subsequent_indent="    "))
    for step in shown["steps"]:
        print(styled(plain(step), "bold"))
    sys.stdout.flush()
    for note in shown["notes"]:
        tell(f"note: {note}")


def _outcome(args: Namespace, changes: bool) -> str:
    if not changes:
        return (
            "There is nothing to remove." if args.remove else "Already set up: nothing to change."
        )
    if args.dry_run:
        return "Nothing was written (--dry-run)."
    if args.remove:
        return "Removed."
    return "Set up. `veery ls` lists your agents, and `veery diagnose` checks the set-up."
