"""Add, remove or list the projects that the dashboard shows even without an agent.

Repositories under the config's `project_dirs` are listed too.

examples:
  veery project add ~/code/shop
  veery project remove ~/code/shop
  veery project list
"""

import argparse

from veery.cli import table
from veery.cli.console import print_json
from veery.cli.options import add_json
from veery.model.states import ICONS
from veery.model.text import plain
from veery.model.times import span
from veery.operations.status import add_project, list_projects, remove_project
from veery.overview import project_status
from veery.system import paths


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("add", "remove", "list"), nargs="?", default="list")
    parser.add_argument("path", metavar="PATH", nargs="?", default=".", help="default: this folder")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.action == "list":
        _list(list_projects(args.warn), args.json)
        return
    adding = args.action == "add"
    path = add_project(args.path) if adding else remove_project(args.path, args.warn)
    if args.json:
        print_json({"path": path, "listed": adding})
    else:
        print(plain(f"{'added' if adding else 'removed'} {paths.tilde(path)}"))


def _list(found: list[project_status.ProjectStatus], as_json: bool) -> None:
    if as_json:
        print_json({"projects": [project_status.status_json(status) for status in found]})
        return
    rows = [
        [
            (ICONS[status.state], ""),
            (paths.tilde(status.path), ""),
            (status.state_text, ""),
            (f"{span(age)} ago" if (age := status.seconds_since_activity) else "", "dim"),
        ]
        for status in found
    ]
    none = "No projects. Add one with `veery project add PATH`, or set project_dirs in the config."
    print("\n".join(table.layout(rows, table.terminal_width())) or none)
