"""Draws the list's rows. Agents' text only ever goes into `Text`, so it is never markup."""

import os

from rich.style import Style
from rich.text import Text

from veery.dashboard import colleagues
from veery.dashboard.board import Row
from veery.dashboard.palette import Palette
from veery.model import usage_wording, wording
from veery.model.agent import Agent
from veery.model.states import ICONS, Attention, State
from veery.model.text import count, one_line
from veery.model.times import span
from veery.system.paths import tilde

_BOLD = Style(bold=True)
_PLAIN = Style()
_STATE_WIDTH = len("waiting: permission?")  # a limit on another day is wider


def _cell(text: str, width: int, style: Style = _PLAIN) -> Text:
    cell = Text(text, style, end="")
    cell.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return cell + " "


def height(row: Row, roomy: bool) -> int:
    agent = row.agent
    if agent is None:
        return 1
    return 1 + roomy + len(agent.subagents) + (len(agent.background) if roomy else 0)


def times(row: Row, now: float) -> object:
    """The part of a row that changes with the clock alone."""
    if row.colleague:
        return colleagues.details(row.colleague, now)
    texts = (wording.age_text, wording.detail_text, wording.git_text)
    return row.agent and [text(row.agent, now) for text in texts]


def needs(agents: tuple[Agent, ...], colours: Palette) -> Text:
    kinds = [agent.attention for agent in agents]
    parts = [
        Text(f"{kinds.count(kind)} {kind}", colours.of(state) + _BOLD)
        for kind, state in zip(Attention, (State.WAITING, State.ERROR, State.IDLE), strict=True)
        if kind in kinds
    ]
    return Text("  ").join(parts)


def draw(row: Row, width: int, names: int, roomy: bool, now: float, colours: Palette) -> list[Text]:
    """`names` is the width of the name column; `roomy` gives each agent a second line."""
    if row.agent:
        return _agent(row.agent, width, names, roomy, now, colours)
    if row.colleague:
        return [colleagues.line(row.colleague, width, now, colours)]
    if row.group:
        total = Text(count(len(row.members), "agent"), colours.muted)
        title = Text.assemble(f"{ICONS[row.group.state]} ", (one_line(row.group.name), _BOLD))
        line = Text("  ").join(filter(None, (title, total, needs(row.members, colours)))) + " "
        return [line + Text("─" * (width - line.cell_len), colours.muted + Style(dim=True))]
    assert row.project
    age = row.project.seconds_since_activity
    summary = filter(None, (row.project.state_text, f"{span(age)} ago" if age else ""))
    name = one_line(os.path.basename(row.project.path))
    return [Text.assemble("·  ", (name, _BOLD), "  ", (" · ".join(summary), colours.muted))]


def _agent(
    agent: Agent, width: int, names: int, roomy: bool, now: float, colours: Palette
) -> list[Text]:
    style = colours.of(agent.state)
    urgent = _BOLD if agent.needs_you else _PLAIN
    first = Text.assemble(
        ("!" if agent.needs_you else " ", style + _BOLD),
        f"{ICONS[agent.state]} ",
        _cell(agent.target, names, urgent),
        _cell(state := wording.state_text(agent), max(len(state), _STATE_WIDTH), style + urgent),
        _cell(wording.age_text(agent, now).rjust(3), 4, colours.muted),
    )
    if git := wording.git_text(agent, now):
        first += Text.assemble((git, _git_style(agent, colours)), "  ")
    branch = one_line(agent.branch)
    origin = Text(" · ".join(filter(None, (agent.program, branch))), colours.muted)
    detail = Text(wording.detail_text(agent, now), style if agent.needs_you else colours.muted)
    labels = Text("  ".join(wording.labels(agent)), colours.accent)
    alerts = Text("  ".join(usage_wording.alerts(agent)), colours.attention)
    left, spent, task = (
        width - first.cell_len,
        _spent(agent, colours),
        Text(wording.task_text(agent)),
    )
    if roomy:
        second = Text(" " * 4) + Text("  ").join(filter(None, (alerts, detail, labels)))
        top = _beside(first + task, spent, width) if spent and left > 25 else first + task
        lines = [top, _beside(second, origin, width)]
    else:
        summary = Text("  ").join(filter(None, (alerts, detail, labels, task)))
        summary = (
            _beside(summary, origin, left - spent.cell_len - 2 * bool(spent))
            if left > 55 + spent.cell_len
            else summary
        )
        lines = [_beside(first + summary, spent, width) if spent and left > 35 else first + summary]
    for each in (*agent.subagents, *(agent.background if roomy else ())):
        lines.append(Text.assemble("    └ ", (each.type, colours.accent), " ", each.description))
    for line in lines:
        line.truncate(width, overflow="ellipsis")
    return lines


def _spent(agent: Agent, colours: Palette) -> Text:
    context, cost = usage_wording.context_text(agent), usage_wording.agent_cost(agent)
    is_full = agent.is_context_nearly_full
    parts = (
        Text(context and f"ctx {context}", colours.attention if is_full else colours.muted),
        Text(cost, colours.attention if agent.is_near_budget else colours.muted),
    )
    return Text(" ").join(filter(None, parts))


def _git_style(agent: Agent, colours: Palette) -> Style:
    if (git := agent.git) and git.needs_fix:
        return colours.bad
    return colours.good + _BOLD if git and git.ready else colours.muted


def _beside(left: Text, right: Text, width: int) -> Text:
    right.truncate(width // 3, overflow="ellipsis")
    left.truncate(width - right.cell_len - 2, overflow="ellipsis", pad=True)
    return left + "  " + right


def tooltip(row: Row, now: float) -> Text:
    if agent := row.agent:
        parts = [
            f"{agent.target}: {wording.state_text(agent)}, for {wording.age_text(agent, now)}",
            "" if agent.certain else "The ? marks a state that veery is not certain of.",
            wording.detail_text(agent, now),
            *dict.fromkeys((agent.task, agent.last_prompt)),
            *wording.labels(agent),
            *wording.git_lines(agent, now),
            *(": ".join(line) for line in usage_wording.usage_lines(agent)),
            *wording.sharing_lines(agent),
            " · ".join(filter(None, (tilde(agent.cwd), wording.place_text(agent)))),
        ]
    elif row.colleague:
        parts = colleagues.details(row.colleague, now)
    elif row.group:
        parts = [tilde(row.folder or row.group.name), wording.attention_text(row.members)]
    else:
        assert row.project
        parts = [tilde(row.project.path), row.project.state_text, row.project.detail]
    return Text("\n".join(one_line(part, 400) for part in parts if part))
