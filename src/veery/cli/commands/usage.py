"""Sum up the tokens and the cost of all agent programs, whoever started them.

Costs are estimates at API prices, and not what a subscriber pays.

examples:
  veery usage                           each day's
  veery usage --by branch --since 7d    what each task has cost
  veery usage --by model --csv > usage.csv
"""

import argparse
import sys
import time

from veery.cli import table
from veery.cli.console import print_json, styled
from veery.cli.options import add_json, add_since
from veery.cli.progress import progress
from veery.model import usage_wording as words
from veery.model.errors import UsageError
from veery.model.text import one_line
from veery.model.usage import ESTIMATES, Totals
from veery.operations.usage import GROUPINGS, Report, usage

_HEADINGS = ("INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST")
_BAR_CELLS, _LEAST_BAR_CELLS = 24, 6
_EIGHTHS = " ▏▎▍▌▋▊▉"


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = f"{', '.join(GROUPINGS)}; an agent is a program (default: day)"
    add("--by", metavar="WHAT", type=str.lower, default="day", help=about)
    add_since(parser)
    add("--agent", default="", type=str.lower, help="only this program's")
    add("--csv", action="store_true", help="print CSV")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.csv and args.json:
        raise UsageError("pass --csv or --json, but not both")
    with progress() as report:
        found = usage(args.by, since=args.since, agent=args.agent, report=report, warn=args.warn)
    if args.json:
        print_json(found.json() | {"warnings": args.warn})
    elif args.csv:
        _print_csv(found)
    elif found.rows:
        _print_table(found)
    else:
        print(f"No agent has used any tokens{' in that time' * bool(args.since)}.")


def _as_text(value: object) -> object:
    """A spreadsheet takes a cell that begins with such a sign for a formula."""
    if isinstance(value, float):
        return f"{value:.6f}"
    if not isinstance(value, str | list):
        return value
    text = one_line(" ".join(value) if isinstance(value, list) else value, 4096)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _print_csv(found: Report) -> None:
    import csv

    names = [*found.label_names, *Totals._fields]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows([names, *([_as_text(row[n]) for n in names] for row in found.json()["rows"])])


def _bar(share: float, cells: int) -> str:
    whole, eighths = divmod(max(round(share * cells * 8), share > 0), 8)
    return ("█" * whole + _EIGHTHS[eighths]).strip()


def _print_table(found: Report) -> None:
    names = [name for name in found.label_names if name != "project_path"]
    labels = [[found.labels(row)[name] or "?" for name in names] for row in found.rows]
    labels = [[name.upper() for name in names], *labels, ["total", *[""] * (len(names) - 1)]]
    sums = [*(row.totals for row in found.rows), found.totals]
    figures = [_HEADINGS, *([*map(words.tokens_text, s[:4]), words.cost_text(s)] for s in sums)]
    widths = [max(map(len, column)) for column in zip(*figures, strict=True)]
    right = ["  ".join(map(str.rjust, row, widths)) for row in figures]
    room = (table.terminal_width() or 200) - len(right[0]) - 4
    rows = [[(text, "") for text in row] for row in labels]
    left = table.layout(rows, max(room - _LEAST_BAR_CELLS, 1))
    indent = max(map(table.cells, left))
    sizes = [(s.cost_usd or 0) if found.totals.cost_usd else s.tokens for s in sums[:-1]]
    bars = ["", *(_bar(size / (max(sizes) or 1), min(room - indent, _BAR_CELLS)) for size in sizes)]
    styles = ["dim", *[""] * len(sizes), "bold"]
    for label, numbers, bar, style in zip(left, right, [*bars, ""], styles, strict=True):
        line = styled(f"{label}{' ' * (indent - table.cells(label))}  {numbers}", style)
        print(f"{line}  {styled(bar, 'blue')}".rstrip())
    notes = [words.quotas_text(found.quotas, time.time()), words.unpriced_text(found.totals)]
    print("", *filter(None, notes), styled(ESTIMATES, "dim"), sep="\n")
