"""List and search the conversations of all agent programs, whoever started them.

A conversation is found if its title, prompts and replies have all the words. A word may be the
start of one, and one with spaces is a phrase. The latest come first.

examples:
  veery history
  veery history sales tax --project . --since 7d
  veery history "race condition" --agent codex
  veery resume 5f0c2a1e                         bring one of them back
"""

import argparse
import time

from veery.cli.console import print_json, styled
from veery.cli.options import add_json, add_since, parse_count
from veery.cli.progress import progress
from veery.model.times import moment
from veery.operations.history import LIMIT, Found, history


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("words", metavar="WORDS", nargs="*", help="what it must have")
    add("--project", metavar="PATH", default="", help="only this project's; also by its name")
    add_since(parser)
    add("--agent", default="", type=str.lower, help="only this program's")
    add(
        "--limit", metavar="N", type=parse_count, default=LIMIT, help=f"how many (default: {LIMIT})"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    filters = {name: getattr(args, name) for name in ("project", "since", "agent", "limit")}
    with progress() as report:
        found, has_more = history(args.words, **filters, report=report, warn=args.warn)
    if args.json:
        print_json(
            {
                "conversations": [each.json() for each in found],
                "more": has_more,
                "warnings": args.warn,
            }
        )
    elif not found:
        print("No conversation matches.")
    else:
        _print(found)
        if has_more:
            print(f"\nThese are the latest {len(found)}; --limit shows more.")


def _print(found: list[Found]) -> None:
    from veery.cli import table

    now, width = time.time(), table.terminal_width()
    rows = [[(heading, "dim") for heading in ("ID", "WHEN", "AGENT", "PROJECT", "BRANCH", "TITLE")]]
    for each in found:
        where = (moment(each.at, now), each.program, each.project, each.branch)
        rows.append([(each.short_id, "dim"), *((text, "") for text in where), (each.title, "bold")])
    heading, *lines = table.layout(rows, width)
    print(heading)
    for each, line in zip(found, lines, strict=True):
        print(line, styled(table.cut(f"     {each.snippet}", width), "dim"), sep="\n")
