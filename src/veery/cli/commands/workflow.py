"""Show or set where the work in this worktree stands.

examples:
  veery workflow show --json
  veery workflow step build start        also: done, failed, pending
  veery workflow progress 3/8 "Add tax"
  veery workflow supervisor intervening  also: watching
  veery workflow log
  veery workflow clear
"""

from argparse import ArgumentParser, Namespace

from veery.agents.protocols.extensions import calling_session
from veery.cli.options import add_json
from veery.cli.output import print_json, warn
from veery.model import workflow as words
from veery.model.loose import Json
from veery.model.text import one_line
from veery.store import spool
from veery.system import paths
from veery.workflow import history, hook_events
from veery.workflow.reporter import Reporter

_STATUSES = ("start", "done", "failed", "pending")


def arguments(parser: ArgumentParser) -> None:
    add_json(parser)
    actions = parser.add_subparsers(dest="action", metavar="ACTION")

    def action(name: str, about: str) -> ArgumentParser:
        return actions.add_parser(name, help=about, description=about, allow_abbrev=False)

    for reading in (
        action("show", "print the state (the default)"),
        action("log", "print the log"),
    ):
        reading.add_argument("--json", action="store_true", dest="as_json", help="print JSON")
    step = action("step", "start or end a step")
    step.add_argument("name", metavar="STEP")
    step.add_argument("status", type=str.lower, choices=_STATUSES)
    progress = action("progress", "say how far the work has come")
    progress.add_argument("fraction", metavar="N/TOTAL")
    progress.add_argument("task", metavar="TASK", nargs="*", help="what is being done now")
    supervisor = action("supervisor", "say what the supervisor does")
    supervisor.add_argument("mode", type=str.lower, choices=words.SUPERVISOR_MARKS)
    action("clear", "forget the state, and keep the log")
    parser.set_defaults(as_json=False)


def run(args: Namespace) -> int:
    warnings: list[str] = []
    reporter = Reporter(paths.require_current_folder(), warnings.append)
    if args.action in (None, "show"):
        _show(reporter.worktree, args.json or args.as_json, warnings)
    else:
        _take_in_hook_events(warnings)
    match args.action:
        case "log":
            _log(history.read(reporter.worktree), args.json or args.as_json)
        case "step":
            reporter.step(args.name, args.status)
        case "progress":
            reporter.progress(args.fraction, " ".join(args.task))
        case "supervisor":
            reporter.supervisor(args.mode)
        case "clear":
            reporter.clear()
    warn(dict.fromkeys([*reporter.settings.warnings, *warnings]))
    return 0


def _take_in_hook_events(warnings: list[str]) -> None:
    """They came before this command, so they must count before it."""
    if spool.entries():
        from veery.fleet.scan import scan_fleet

        scan_fleet()
    hook_events.catch_up(warnings.append)


def _show(worktree: str, as_json: bool, warnings: list[str]) -> None:
    from veery.overview.fleet import current_fleet
    from veery.workflow.fleet import of_worktree
    from veery.workflow.view import is_empty

    workflow = of_worktree(current_fleet(), worktree, calling_session(), warnings.append)
    if as_json:
        print_json({"version": 1, **workflow})
    elif is_empty(workflow):
        print("There is no workflow here. A slash command or `veery workflow step` starts one.")
    else:
        _print(workflow)


def _print(workflow: Json) -> None:
    from veery.cli.table import print_fields

    agents = (filter(None, (agent["type"], agent["task"])) for agent in workflow["activeAgents"])
    print_fields(
        [
            ("step", workflow["activeStep"]),
            ("phase", (workflow["tddPhase"] or "").upper()),
            ("progress", words.progress_words(workflow)),
            ("task", workflow["currentTask"]),
            *(("agent", ": ".join(agent)) for agent in agents),
            ("supervisor", workflow["supervisor"]),
            ("chain", ", ".join(map(" ".join, workflow["chainState"].items()))),
            ("updated", workflow["lastUpdate"]),
        ]
    )


def _log(entries: list[Json], as_json: bool) -> None:
    if as_json:
        print_json({"version": 1, "entries": entries})
    elif not entries:
        print("Nothing has been logged here.")
    else:
        for entry in entries:
            print(one_line(f"{entry['at']} {entry['kind']} {entry['text'] or ''}", 2000))
