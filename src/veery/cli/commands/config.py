"""Show every setting, its value and where that comes from.

A variable beats the project's .veery.toml, which beats your config.toml.

examples:
  veery config                        all settings
  veery config stale_after_minutes    one, with what it does and how to set it
  veery config tmux --json            a section, for scripts
"""

import argparse

from veery.cli.options import add_json
from veery.cli.output import print_json, tell, warn
from veery.cli.table import layout, print_fields
from veery.config.catalogue import suggestion
from veery.config.effective import Effective, effective, settings_here
from veery.model.errors import UsageError
from veery.system import paths


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", nargs="?", help="a setting, or a section of them")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    settings = settings_here()
    shown = [
        s for s in effective(settings) if not args.key or f"{s.key}.".startswith(f"{args.key}.")
    ]
    if not shown:
        raise UsageError(f"{args.key} is not a setting{suggestion(args.key)}")
    if args.json:
        listed = [setting._asdict() for setting in shown]
        file = paths.config_file()
        print_json({"version": 1, "file": file, "settings": listed, "warnings": settings.warnings})
    elif shown[0].key == args.key:
        _print_one(shown[0])
    else:
        _print_all(shown)
    warn(settings.warnings)
    return 0


def _print_all(shown: list[Effective]) -> None:
    rows = [[("SETTING", "dim"), ("SOURCE", "dim"), ("VALUE", "dim")]]
    for setting in shown:
        style = "" if setting.source == "default" else "bold"
        rows.append(
            [(setting.key, style), (paths.tilde(setting.source), ""), (setting.written, "")]
        )
    print(*layout(rows), sep="\n", flush=True)
    tell(f"Set them in {paths.tilde(paths.config_file())}. `veery config KEY` explains one.")


def _print_one(setting: Effective) -> None:
    places = [
        paths.tilde(paths.config_file()),
        *([paths.PROJECT_FILE] if setting.per_project else []),
    ]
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
