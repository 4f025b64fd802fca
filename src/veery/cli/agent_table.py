"""Prints agents as text."""

from collections.abc import Sequence

from veery.cli import table
from veery.cli.console import styled
from veery.model import usage_wording, wording
from veery.model.agent import Agent, Fleet
from veery.model.states import ICONS, State
from veery.model.text import count, one_line
from veery.model.turn import TurnState
from veery.system.paths import tilde

_STYLES = {State.RUNNING: "green", State.WAITING: "yellow", State.IDLE: "blue", State.ERROR: "red"}
_OPTIONAL = ("GIT", "CTX", "COST")
_HEADINGS = ("", "NAME", "AGENT", "STATE", "FOR", "PROJECT", "BRANCH", *_OPTIONAL, "PANE", "TASK")


def state_cell(agent: Agent) -> table.Cell:
    return wording.state_text(agent), _STYLES.get(agent.state, "dim")


def _git_style(agent: Agent) -> str:
    if git := agent.git:
        return "dim" if git.merged else "red" if git.needs_fix else "green" if git.ready else ""
    return ""


def _row(agent: Agent, now: float) -> list[table.Cell]:
    return [
        (ICONS[agent.state] + ("!" if agent.needs_you else ""), "bold"),
        (agent.target, "bold" if agent.needs_you else ""),
        (agent.program, "dim"),
        state_cell(agent),
        (wording.age_text(agent, now), ""),
        (agent.project, ""),
        (agent.branch, ""),
        (wording.git_text(agent, now), _git_style(agent)),
        (usage_wording.context_text(agent), "yellow" * agent.is_context_nearly_full),
        (usage_wording.agent_cost(agent), "yellow" * agent.is_near_budget),
        (wording.place_text(agent), ""),
        (wording.task_text(agent), ""),
    ]


def _subagents(agent: Agent) -> list[str]:
    return [
        one_line(f"{task.type}: {task.description}" if task.description else task.type)
        for task in (*agent.subagents, *agent.background)
    ]


def _undelivered(agent: Agent) -> list[str]:
    lines = wording.undelivered_lines(agent)
    is_lost = any(prompt.state is TurnState.LOST for prompt in agent.undelivered)
    return [*lines, f"`veery turns {agent.target}` has its text"] if is_lost else lines


def print_agents(agents: Sequence[Agent], now: float) -> None:
    """Print a row for each. Its detail has a line of its own, so that it is never squeezed out."""
    width = table.terminal_width()
    rows = [_row(agent, now) for agent in agents]
    unused = {name for name in _OPTIONAL if not any(row[_HEADINGS.index(name)][0] for row in rows)}
    headings = [("" if heading in unused else heading, "dim") for heading in _HEADINGS]
    heading, *lines = table.layout([headings, *rows], width)
    print(heading)
    for agent, line in zip(agents, lines, strict=True):
        print(line)
        if detail := wording.detail_text(agent, now):
            print(styled(table.cut(f"     {detail}", width), "" if agent.needs_you else "dim"))
        if agent.git and agent.git.problem:
            print(styled(table.cut(f"     {one_line(agent.git.problem)}", width), "dim"))
        if alerts := usage_wording.alerts(agent):
            print(styled(table.cut(f"     {'; '.join(alerts)}", width), "yellow"))
        for missing in _undelivered(agent):
            print(table.cut(f"     {missing}", width))
        if queued := wording.queue_text(agent):
            is_paused = agent.queue and agent.queue.paused
            print(styled(table.cut(f"     {queued}", width), "" if is_paused else "dim"))
        if steps := wording.workflow_text(agent):
            print(styled(table.cut(f"     {steps}", width), "dim"))
        for subagent in _subagents(agent):
            print(styled(table.cut(f"     └ {subagent}", width), "dim"))
    needed = wording.attention_text(agents)
    print(f"\n{count(len(agents), 'agent')}" + (f"; need you (!): {needed}" if needed else ""))


def print_limits(fleet: Fleet) -> None:
    budget = usage_wording.budget_text(fleet.budget) if fleet.budget else ""
    if parts := list(filter(None, (budget, usage_wording.quotas_text(fleet.quotas, fleet.now)))):
        print(styled(" · ".join(parts), "dim"))


def print_agent(agent: Agent, now: float) -> None:
    state = f"{ICONS[agent.state]} {wording.state_text(agent)}, for {wording.age_text(agent, now)}"
    table.print_fields(
        [
            ("name", agent.target),
            ("state", state),
            ("detail", wording.detail_text(agent, now)),
            ("needs you", agent.attention),
            ("task", agent.task),
            ("last prompt", agent.last_prompt != agent.task and agent.last_prompt),
            *(("undelivered", missing) for missing in _undelivered(agent)),
            ("queue", wording.queue_text(agent)),
            ("started by", agent.worker and agent.worker.started_by_name),
            ("workflow", agent.workflow and agent.workflow.label()),
            *(("runs", subagent) for subagent in _subagents(agent)),
            ("project", agent.project),
            ("branch", agent.branch),
            *(("git", line) for line in wording.git_lines(agent, now)),
            *usage_wording.usage_lines(agent),
            ("folder", tilde(agent.cwd)),
            ("pane", wording.place_text(agent)),
            ("program", f"{agent.program} {agent.version}".strip()),
            ("command", " ".join(agent.worker.command if agent.worker else ())),
            ("tags", ", ".join(agent.tags)),
            ("pid", agent.pid),
            ("id", agent.id),
            ("session", agent.session_id),
            ("dialog", agent.dialog_id),
        ]
    )
