"""Tell of a phase or a subagent, from a script or a slash command.

Each call adds a line to `veery workflow log`. It exits 0 even if it cannot store anything.

examples:
  veery log phase build RED start
  veery log agent build react-specialist "starting: UserProfile"
  veery log agent build react-specialist "completed: all green"
"""

import sys

from veery.cli.console import Warnings
from veery.model.errors import UsageError
from veery.system import checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser

_KINDS = ("phase", "agent")


def arguments(parser: "ArgumentParser") -> None:
    """Describe the arguments for the help. Scripts call this often, so `main` parses by hand."""
    parser.add_argument("kind", choices=_KINDS)
    parser.add_argument("command", metavar="COMMAND", help="the step that this is part of")
    parser.add_argument("name", metavar="NAME", help="the phase, or the agent's type")
    about = "for a phase, `start`; for an agent, `starting: TASK` or `completed: ...`"
    parser.add_argument("message", metavar="MESSAGE", nargs="+", help=about)


def main(argv: list[str]) -> int:
    if {"-h", "--help"} & set(argv[:2]):
        from veery.cli.parser import parser_for

        parser_for("log", sys.modules[__name__]).print_help()
        return 0
    if len(argv) < 4 or argv[0] not in _KINDS:
        raise UsageError(
            "log takes `phase COMMAND PHASE STATUS` or `agent COMMAND TYPE MESSAGE`",
            "For example: veery log phase build RED start",
        )
    warn = Warnings()
    try:
        from veery.operations.workflow import log_agent, log_phase

        log = log_phase if argv[0] == "phase" else log_agent
        log(checkout.here(), argv[1], argv[2], " ".join(argv[3:]), warn)
    except Exception as error:  # not even a bug may stop the caller's script
        from veery.store.logs import as_veery_error

        warn(f"the workflow was not updated: {as_veery_error(error).cause}")
    return 0
