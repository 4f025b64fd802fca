"""Give an agent a prompt, or a program a line of input.

It prints the receipt: `delivered` or `queued` by the agent's own evidence, `sent` for a plain
program, or `unconfirmed` (exit 124). It never types into a dialog or over a draft (exit 4).

examples:
  veery send tax "Now add a test"
  git diff | veery send review -      from standard input
  veery send tax --wait "Go on"       once its dialog has been answered
"""

import argparse
import os
import sys

from veery.cli.console import fail
from veery.cli.options import add_json, add_target, parse_seconds, read_text, report
from veery.cli.parser import forward, parser_for
from veery.operations.send import Receipt, send, unconfirmed
from veery.operations.targets import find_agent

_SWITCHES = ("--wait", "--force", "--json", "--help", "-h")


def arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add = parser.add_argument
    add("text", metavar="TEXT", help="the text, or - for standard input")
    add("--wait", action="store_true", help="wait for a dialog or a draft to go")
    add("--force", action="store_true", help="clear a draft")
    add("--timeout", metavar="SEC", type=parse_seconds, help="for that wait, and for the receipt")
    add_json(parser)


def main(argv: list[str]) -> int:
    """Any word that is none of the options is the target or the text, even if it starts with -."""
    options: list[str] = []
    words: list[str] = []
    rest = iter(argv)
    for word in rest:
        if word == "--":
            words += rest
        elif word == "--timeout":
            options += [word, next(rest, "")]
        elif word in _SWITCHES or word.startswith("--timeout="):
            options.append(word)
        else:
            words.append(word)
    stand_ins = [*["word"] * len(words[:2]), *words[2:]]
    args = parser_for("send", sys.modules[__name__]).parse_args([*options, *stand_ins])
    args.target, args.text = words
    text = None if args.text == "-" else os.fsencode(args.text)
    if (code := forward(args, ["send", *options, "--", args.target, "-"], text)) is not None:
        return code
    return run(args)


def run(args: argparse.Namespace) -> int:
    agent = find_agent(args.target, args.warn)
    text = read_text("-") if args.text == "-" else args.text
    sent = send(agent, text, wait=args.wait, force=args.force, timeout_s=args.timeout)
    if sent.receipt is Receipt.UNCONFIRMED and args.json:
        fields = {"id": agent.id, "name": agent.name, **sent._asdict()}
        return fail(unconfirmed(agent, sent), fields)
    report(args, agent, sent.receipt, **sent._asdict())
    if sent.receipt is Receipt.UNCONFIRMED:
        raise unconfirmed(agent, sent)
    return 0
