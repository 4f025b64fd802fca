"""Serve a page to see, answer, review and land from a phone or a browser.

Whoever has the link that it prints can approve shell commands. If the same server runs already,
it only prints that one's link.

examples:
  veery web
  veery web --rotate                     a new link; every earlier session ends
  veery web --read-only --port 8400      to look, and nothing else
  veery web --host box.example.com --cert box.crt --key box.key
"""

import argparse
import json
import sys

from veery.cli.console import tell
from veery.cli.options import add_json, add_port

_BLACK_PAPER = "\x1b[97;40m{}\x1b[0m"  # so that the code is right in a light terminal too


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_port(parser, 8337)
    add("--host", metavar="ADDRESS", default="127.0.0.1", help="listen there (default 127.0.0.1)")
    add("--cert", metavar="FILE", default="", help="serve HTTPS with this certificate")
    add("--key", metavar="FILE", default="", help="and this key")
    add("--insecure", action="store_true", help="allow plain HTTP beyond this machine")
    add("--read-only", action="store_true", help="serve no action")
    add("--rotate", action="store_true", help="replace the secret first")
    add("--label", default="", help="a few words for the top of the page")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from veery.web.server import Options, serve  # not at the top, where `--help` would pay for it

    def announce(link: str, runs_already: bool) -> None:
        if args.json:
            print(json.dumps({"version": 1, "url": link, "running_already": runs_already}))
        else:
            print(f"{_qr_code(link)}\n{link}")
        sys.stdout.flush()
        power = "see all that your agents do" if args.read_only else "run commands as you"
        end = "It is being served already." if runs_already else "Ctrl-C ends the server."
        ended = "Every earlier session has ended. " * args.rotate
        tell(f"{ended}Whoever has this link can {power}. {end}")

    serve(Options(*(getattr(args, name) for name in Options._fields)), announce, args.warn)


def _qr_code(link: str) -> str:
    import io

    import segno

    segno.make(link, error="l").terminal(out := io.StringIO(), border=2, compact=True)
    form = _BLACK_PAPER if sys.stdout.isatty() else "{}"
    return "".join(f"{form.format(row)}\n" for row in out.getvalue().splitlines())
