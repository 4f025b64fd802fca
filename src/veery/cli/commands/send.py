"""Give an agent a prompt, or a program a line of input.

It prints the receipt: `delivered` or `queued` by the agent's own evidence, `sent` for a plain
program, or `unconfirmed` (exit 124). It never types into a dialog or over a draft (exit 4).

examples:
  veery send tax "Now add a test"
  veery send tax --queue "Then docs"  as a turn of its own, after this one
  git diff | veery send review -      from standard input
  veery send tax --wait "Go on"       once its dialog has been answered
"""

import argparse
import os
import sys

from veery.cli.console import fail
from veery.cli.options import (
    add_json,
    add_tag,
    for_each,
    parse_seconds,
    read_text,
    report,
    require_targets,
)
from veery.cli.parser import forward, parser_for
from veery.model.agent import Agent
from veery.model.errors import UsageError
from veery.model.loose import Json
from veery.operations.send import Receipt, send, send_later, unconfirmed
from veery.operations.targets import find_agent, find_tagged

_SWITCHES = ("--wait", "--force", "--queue", "--json", "--help", "-h")
_VALUED = ("--timeout", "--tag")


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", nargs="?", help="a name, an id or its start, or a pane id")
    add("text", metavar="TEXT", help="the text, or - for standard input")
    add("--queue", action="store_true", help="hold it until the turn has ended well")
    add_tag(parser)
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
        elif word in _VALUED:
            options += [word, next(rest, "")]
        elif word in _SWITCHES or word.startswith(tuple(f"{o}=" for o in _VALUED)):
            options.append(word)
        else:
            words.append(word)
    stand_ins = [*["word"] * len(words[:2]), *words[2:]]
    args = parser_for("send", sys.modules[__name__]).parse_args([*options, *stand_ins])
    require_targets(words[:-1], args)
    args.target, args.text = words if words[1:] else (None, *words)
    if args.queue and (args.wait or args.force or args.timeout is not None):
        raise UsageError("--queue does not go with --wait, --force or --timeout")
    if args.tag:
        return _to_tagged(args)
    text = None if args.text == "-" else os.fsencode(args.text)
    if (code := forward(args, ["send", *options, "--", args.target, "-"], text)) is not None:
        return code
    return run(args)


def _to_tagged(args: argparse.Namespace) -> int:
    workers = find_tagged(args.tag, args.warn)
    text = read_text("-") if args.text == "-" else args.text

    def act(worker: Agent) -> tuple[str, Json]:
        if args.queue:
            queued = send_later(worker, text)
            return f"{worker.name}: {queued.describe()}", queued._asdict()
        sent = send(worker, text, wait=args.wait, force=args.force, timeout_s=args.timeout)
        if sent.receipt is Receipt.UNCONFIRMED:
            raise unconfirmed(worker, sent)
        return f"{worker.name}: {sent.receipt}", sent._asdict()

    return for_each(args, workers, act)


def run(args: argparse.Namespace) -> int:
    agent = find_agent(args.target, args.warn)
    text = read_text("-") if args.text == "-" else args.text
    if args.queue:
        queued = send_later(agent, text)
        report(args, agent, queued.describe(), **queued._asdict())
        return 0
    sent = send(agent, text, wait=args.wait, force=args.force, timeout_s=args.timeout)
    if sent.receipt is Receipt.UNCONFIRMED and args.json:
        fields = {"id": agent.id, "name": agent.name, **sent._asdict()}
        return fail(unconfirmed(agent, sent), fields)
    report(args, agent, sent.receipt, **sent._asdict())
    if sent.receipt is Receipt.UNCONFIRMED:
        raise unconfirmed(agent, sent)
    return 0
