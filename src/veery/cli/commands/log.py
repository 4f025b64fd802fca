"""Tell of a phase or a subagent, from a script or a slash command.

Each call adds a line to `veery workflow log`. It exits 0 even if it cannot store anything.

examples:
  veery log phase build RED start
  veery log agent build react-specialist "starting: UserProfile"
  veery log agent build react-specialist "completed: all green"
"""

import sys

from veery.cli.output import warn
from veery.model.errors import UsageError, VeeryError
from veery.system import files, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser

_KINDS = ("phase", "agent")


def arguments(parser: "ArgumentParser") -> None:
    """For the help alone: scripts call this often, so `main` does without argparse."""
    parser.add_argument("kind", choices=_KINDS)
    parser.add_argument("command", metavar="COMMAND", help="the step that this is part of")
    parser.add_argument("name", metavar="NAME", help="the phase, or the agent's type")
    about = "for a phase, `start`; for an agent, `starting: TASK` or `completed: ...`"
    parser.add_argument("message", metavar="MESSAGE", nargs="+", help=about)


def main(argv: list[str]) -> int:
    if {"-h", "--help"} & set(argv[:2]):
        from veery.cli.parsing import parser_for

        parser_for("log", sys.modules[__name__]).print_help()
        return 0
    if len(argv) < 4 or argv[0] not in _KINDS:
        raise UsageError(
            "log takes `phase COMMAND PHASE STATUS` or `agent COMMAND TYPE MESSAGE`",
            "For example: veery log phase build RED start",
        )
    try:
        _report(argv[0], argv[1], argv[2], " ".join(argv[3:]))
    except (OSError, VeeryError) as error:
        cause = files.describe(error) if isinstance(error, OSError) else error.cause
        warn([f"the workflow was not updated: {cause}"])
    except Exception as error:  # not even a bug may stop the caller's script
        from veery.store.logs import log_crash

        warn([f"the workflow was not updated: this is a bug in veery; see {log_crash(error)}"])
    return 0


def _report(kind: str, command: str, name: str, message: str) -> None:
    from veery.workflow.reporter import Reporter

    reporter = Reporter(paths.require_current_folder(), lambda warning: warn([warning]))
    (reporter.phase if kind == "phase" else reporter.agent)(command, name, message)
    warn(reporter.settings.warnings)
