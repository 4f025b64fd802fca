"""List what waits and why, and drop, edit, move or continue it.

`send --queue`, `spawn --after`, `spawn --land` and `spawn.max_running` put things here. An ITEM is
an id from the list, or an agent's name.

examples:
  veery queue
  veery queue continue tax          after a turn that failed, or without a dependency that did
  veery queue edit 5f0c2a1e         in $EDITOR; or give the text
  veery queue move docs 1           start it first
  veery queue drop tax              all that waits for it
"""

import argparse
import time

from veery.cli import table
from veery.cli.approval import approving
from veery.cli.console import print_json, styled
from veery.cli.editor import edited
from veery.cli.options import add_approval, add_json, parse_count, read_text
from veery.model.errors import UsageError
from veery.model.text import plain
from veery.model.times import span
from veery.operations.queue import edit
from veery.operations.queue.edit import Item

_USAGES = {
    "list": "",
    "drop": "ITEM...",
    "edit": "ITEM [TEXT]",
    "move": "ITEM POSITION",
    "continue": "ITEM...",
}
_WORDS = {"list": range(1), "edit": range(1, 3), "move": range(2, 3)}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        f"%(prog)s [{' | '.join(f'{verb} {rest}' for verb, rest in _USAGES.items() if rest)}]"
    )
    parser.add_argument("verb", nargs="?", choices=_USAGES, default="list", help=argparse.SUPPRESS)
    parser.add_argument("items", nargs="*", help=argparse.SUPPRESS)
    add_approval(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    verb, words = args.verb, args.items
    if len(words) not in _WORDS.get(verb, range(1, 10_000)):
        raise UsageError(f"that is: veery queue {verb} {_USAGES[verb]}".strip())
    if verb == "list":
        items = edit.list_queue(args.warn)
    elif verb == "drop":
        items = [item for word in dict.fromkeys(words) for item in edit.drop(word)]
    elif verb == "edit":
        items = [_edit(*words)]
    elif verb == "move":
        items = [edit.move(words[0], _position(words[1]))]
    else:
        items = [_go_on(word, args) for word in words]
    if args.json:
        print_json({"items": [item.json() for item in items]})
    elif verb == "list":
        _print(items)
    else:
        print(*(plain(item.describe(verb)) for item in items), sep="\n")


def _edit(word: str, text: str | None = None) -> Item:
    if text is None:
        item, before = edit.text_of(word)
        return edited(before, lambda text: edit.edit(item.id, text))
    return edit.edit(word, read_text("-") if text == "-" else text)


def _position(word: str) -> int:
    try:
        return parse_count(word)
    except argparse.ArgumentTypeError as error:
        raise UsageError(str(error), "The first position is 1.") from None


def _go_on(word: str, args: argparse.Namespace) -> Item:
    return approving(lambda texts: edit.go_on(word, texts), args.approve, yes=args.yes)


def _print(items: list[Item]) -> None:
    if not items:
        print("Nothing waits.")
        return
    rows, width = (
        [[(heading, "dim") for heading in ("", "ID", "AGENT", "STEP", "FOR", "TEXT")]],
        table.terminal_width(),
    )
    for item in items:
        age = span(time.time() - item.since) if item.since else ""
        rows.append(
            [
                ("!" * item.paused, "bold"),
                (item.id, ""),
                (item.name, "bold"),
                (item.kind, ""),
                (age, ""),
                (item.text, ""),
            ]
        )
    heading, *lines = table.layout(rows, width)
    print(heading)
    for number, (item, line) in enumerate(zip(items, lines, strict=True)):
        print(line)
        if not number or items[number - 1].agent_id != item.agent_id:
            print(
                styled(
                    plain(f"     {'paused: ' * item.paused}{item.why}"),
                    "" if item.paused else "dim",
                )
            )
    if any(item.paused for item in items):
        print("\n`veery queue continue NAME` goes on with one that is paused (!).")
