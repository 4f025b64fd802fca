"""Serve the Model Context Protocol on stdio, so that agents can see each other.

An agent program starts this itself, once `veery setup --mcp` has registered it.

examples:
  veery setup --mcp                    register it
  veery setup --mcp --allow-control    with the tools that start and drive workers
"""

import argparse


def arguments(parser: argparse.ArgumentParser) -> None:
    about = "add the tools spawn, send, wait, reply, kill, diff and check, for workers"
    parser.add_argument("--allow-control", action="store_true", help=about)
    parser.add_argument("--allow-land", action="store_true", help="add those, and the tool land")


def run(args: argparse.Namespace) -> None:
    from veery.mcp.server import build  # not at the top, where `veery --help` would pay for it

    build(args.allow_control, args.allow_land).run()
