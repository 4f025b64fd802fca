"""Add, remove or list the projects that the dashboard shows even without an agent.

Repositories under the config's `project_dirs` are listed too.

examples:
  veery project add ~/code/shop
  veery project remove ~/code/shop
  veery project list
"""

import argparse
import os

from veery.cli import table
from veery.cli.options import add_json
from veery.cli.output import print_json, warn
from veery.config.settings import Settings
from veery.model.errors import NoSuchTarget, UsageError
from veery.model.states import ICONS
from veery.model.text import plain
from veery.model.times import span
from veery.overview import project
from veery.overview.fleet import current_fleet
from veery.store import projects
from veery.system import checkout, paths


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("add", "remove", "list"), nargs="?", default="list")
    parser.add_argument("path", metavar="PATH", nargs="?", default=".", help="default: this folder")
    add_json(parser)


def _warn(warning: str) -> None:
    warn([warning])


def run(args: argparse.Namespace) -> int:
    settings = Settings.load()
    if args.action == "list":
        _list(settings, args.json)
        return 0
    adding, given = args.action == "add", paths.absolute(args.path)
    if adding and not os.path.isdir(given):
        raise UsageError(f"there is no folder {given}")
    path = checkout.locate(given).project_path if os.path.isdir(given) else given
    if not projects.change(path, listed=adding, warn=_warn) and not adding:
        found = path in project.listed(settings, _warn)
        fix = "It is under `project_dirs` in the config." if found else "See `veery project list`."
        raise NoSuchTarget(f"{path} is no project that was added", fix)
    if args.json:
        print_json({"version": 1, "path": path, "listed": adding})
    else:
        print(plain(f"{'added' if adding else 'removed'} {paths.tilde(path)}"))
    return 0


def _list(settings: Settings, as_json: bool) -> None:
    fleet = current_fleet(settings)
    warn(fleet.warnings)
    found = [project.status_or_cause(p, fleet, settings) for p in project.listed(settings, _warn)]
    if as_json:
        print_json({"version": 1, "projects": [project.status_json(status) for status in found]})
        return
    rows = [
        [
            (ICONS[status.state], ""),
            (paths.tilde(status.path), ""),
            (project.words(status), ""),
            (f"{span(age)} ago" if (age := status.seconds_since_activity) else "", "dim"),
        ]
        for status in found
    ]
    none = "No projects. Add one with `veery project add PATH`, or set project_dirs in the config."
    print("\n".join(table.layout(rows, table.terminal_width())) or none)
