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

from veery.cli import table
from veery.cli.console import print_json
from veery.cli.options import add_json
from veery.model.loose import Json
from veery.model.text import one_line
from veery.model.workflow import SUPERVISOR_MARKS, Workflow
from veery.operations import workflow
from veery.system import checkout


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
    step.add_argument("status", type=str.lower, choices=workflow.STEP_STATUSES)
    progress = action("progress", "say how far the work has come")
    progress.add_argument("fraction", metavar="N/TOTAL")
    progress.add_argument("task", metavar="TASK", nargs="*", help="what is being done now")
    supervisor = action("supervisor", "say what the supervisor does")
    supervisor.add_argument("mode", type=str.lower, choices=SUPERVISOR_MARKS)
    action("clear", "forget the state, and keep the log")
    parser.set_defaults(as_json=False)


def run(args: Namespace) -> None:
    place, as_json = checkout.here(), args.json or args.as_json
    match args.action:
        case "log":
            _log(workflow.workflow_log(place, args.warn), as_json)
        case "step":
            workflow.set_step(place, args.name, args.status, args.warn)
        case "progress":
            workflow.set_progress(place, args.fraction, " ".join(args.task), args.warn)
        case "supervisor":
            workflow.set_supervisor(place, args.mode, args.warn)
        case "clear":
            workflow.clear_workflow(place, args.warn)
        case _:
            _show(workflow.show_workflow(place, args.warn), as_json)


def _show(shown: Workflow, as_json: bool) -> None:
    fields = shown.json
    if as_json:
        print_json(fields)
    elif not shown:
        print("There is no workflow here. A slash command or `veery workflow step` starts one.")
    else:
        agents = (filter(None, (agent["type"], agent["task"])) for agent in fields["activeAgents"])
        rows = [
            ("step", fields["activeStep"]),
            ("phase", shown.phase.upper()),
            ("progress", shown.progress),
            ("task", fields["currentTask"]),
            *(("agent", ": ".join(agent)) for agent in agents),
            ("supervisor", shown.supervisor),
            ("chain", ", ".join(map(" ".join, fields["chainState"].items()))),
            ("updated", fields["lastUpdate"]),
        ]
        table.print_fields(rows)


def _log(entries: list[Json], as_json: bool) -> None:
    if as_json:
        print_json({"entries": entries})
    elif not entries:
        print("Nothing has been logged here.")
    else:
        for entry in entries:
            print(one_line(f"{entry['at']} {entry['kind']} {entry['text'] or ''}", 2000))
