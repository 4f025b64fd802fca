"""Show every setting, its value and where that comes from.

A variable beats the project's .veery.toml, which beats your config.toml.

examples:
  veery config                        all settings
  veery config stale_after_minutes    one, with what it does and how to set it
  veery config tmux --json            a section, for scripts
"""

import argparse

from veery.cli.console import print_json, tell
from veery.cli.options import add_json
from veery.cli.table import layout, print_fields
from veery.model.codec import to_json
from veery.operations.config import Effective, show_config
from veery.system import paths


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", nargs="?", help="a setting, or a section of them")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    shown = show_config(args.key or "", args.warn)
    if args.json:
        print_json({"file": paths.config_file(), "settings": to_json(shown), "warnings": args.warn})
    elif shown[0].key == args.key:
        _print_one(shown[0])
    else:
        _print_all(shown)


def _print_all(shown: list[Effective]) -> None:
    rows = [[("SETTING", "dim"), ("SOURCE", "dim"), ("VALUE", "dim")]]
    for setting in shown:
        style = "" if setting.source == "default" else "bold"
        source = paths.tilde(setting.source)
        rows.append([(setting.key, style), (source, ""), (setting.written, "")])
    print(*layout(rows), sep="\n", flush=True)
    tell(f"Set them in {paths.tilde(paths.config_file())}. `veery config KEY` explains one.")


def _print_one(setting: Effective) -> None:
    places = [paths.tilde(paths.config_file()), *[paths.PROJECT_FILE] * setting.per_project]
    print_fields(
        [
            ("setting", setting.key),
            ("meaning", setting.help),
            ("value", setting.written),
            ("source", paths.tilde(setting.source)),
            ("default", setting._replace(value=setting.default).written),
            ("set in", f"{', '.join(places)} or ${setting.variable}"),
        ]
    )
