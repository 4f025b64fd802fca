"""Agents as text."""

from collections.abc import Sequence

from veery.cli import table
from veery.cli.output import styled
from veery.model import wording, workflow
from veery.model.agent import Agent
from veery.model.states import ICONS, State
from veery.model.text import count, one_line
from veery.model.times import span
from veery.system.paths import tilde

_STYLES = {State.RUNNING: "green", State.WAITING: "yellow", State.IDLE: "blue", State.ERROR: "red"}
_HEADINGS = ("", "NAME", "STATE", "FOR", "PROJECT", "BRANCH", "PANE", "TASK")


def state_cell(agent: Agent) -> table.Cell:
    return wording.state_words(agent), _STYLES.get(agent.state, "dim")


def _row(agent: Agent, now: float) -> list[table.Cell]:
    return [
        (ICONS[agent.state] + ("!" if agent.needs_you else ""), "bold"),
        (agent.target, "bold" if agent.needs_you else ""),
        state_cell(agent),
        (span(now - agent.since), ""),
        (agent.project, ""),
        ((agent.checkout and agent.checkout.branch) or "", ""),
        (wording.place_words(agent), ""),
        (agent.task, ""),
    ]


def _helpers(agent: Agent) -> list[str]:
    return [
        one_line(f"{task.type}: {task.description}" if task.description else task.type)
        for task in (*agent.subagents, *agent.background)
    ]


def print_agents(agents: Sequence[Agent], now: float) -> None:
    """A row for each, with its detail on a line of its own so that it is never squeezed out."""
    width = table.terminal_width()
    rows = [[(heading, "dim") for heading in _HEADINGS], *(_row(agent, now) for agent in agents)]
    heading, *lines = table.layout(rows, width)
    print(heading)
    for agent, line in zip(agents, lines, strict=True):
        print(line)
        if detail := wording.detail_words(agent, now):
            print(styled(table.cut(f"     {detail}", width), "" if agent.needs_you else "dim"))
        if steps := workflow.label(agent.extras.get("workflow"), with_agents=not agent.subagents):
            print(styled(table.cut(f"     {steps}", width), "dim"))
        for helper in _helpers(agent):
            print(styled(table.cut(f"     └ {helper}", width), "dim"))
    needed = wording.attention_words(agents)
    print(f"\n{count(len(agents), 'agent')}" + (f"; need you (!): {needed}" if needed else ""))


def print_agent(agent: Agent, now: float) -> None:
    state = f"{ICONS[agent.state]} {wording.state_words(agent)}, for {span(now - agent.since)}"
    worker = agent.worker or {}
    table.print_fields(
        [
            ("name", agent.target),
            ("state", state),
            ("detail", wording.detail_words(agent, now)),
            ("needs you", agent.attention),
            ("task", agent.task),
            ("workflow", workflow.label(agent.extras.get("workflow"))),
            *(("runs", helper) for helper in _helpers(agent)),
            ("project", agent.project),
            ("branch", agent.checkout and agent.checkout.branch),
            ("folder", tilde(agent.cwd)),
            ("pane", wording.place_words(agent)),
            ("program", f"{agent.program} {agent.version}".strip()),
            ("command", " ".join(worker.get("command", ()))),
            ("tags", ", ".join(worker.get("tags", ()))),
            ("pid", agent.pid),
            ("id", agent.id),
            ("session", agent.session_id),
            ("dialog", agent.dialog_id),
        ]
    )
