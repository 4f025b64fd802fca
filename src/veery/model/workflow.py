"""Puts a workflow into words. It takes the JSON of `veery workflow show`, from any host."""

from veery.model import loose
from veery.model.loose import Json
from veery.model.text import one_line

PHASE_ICONS = {"red": "🔴", "green": "🟢", "refactor": "🔵"}
SUPERVISOR_MARKS = {"watching": "✓", "intervening": "⚡"}
_LONGEST_TASK = 20
_LONGEST_NAME = 40


def label(workflow: object, *, with_agents: bool = True) -> str:
    """Such as `build · 🔴 RED 3/8 · 🤖 Explore: Find the tests ✓`. Empty for no workflow."""
    if not isinstance(workflow, dict):
        return ""
    phase, agents = phase_words(workflow), agent_words(workflow) if with_agents else ""
    parts = (
        step_words(workflow),
        f"{PHASE_ICONS.get(loose.text(workflow, 'tddPhase'), '')} {phase}".strip(),
        agents and f"🤖 {agents}",
    )
    mark = SUPERVISOR_MARKS.get(loose.text(workflow, "supervisor"), "")
    words = " · ".join(filter(None, parts))
    return words and f"{words} {mark}".strip()


def step_words(workflow: Json) -> str:
    return one_line(loose.text(workflow, "activeStep"), _LONGEST_NAME)


def progress_words(workflow: Json) -> str:
    current, total = (
        loose.number(loose.table(workflow, "progress"), key) for key in ("current", "total")
    )
    return f"{current:.0f}/{total:.0f}" if current is not None and total else ""


def phase_words(workflow: Json) -> str:
    """Such as `RED 3/8`; either half can be missing."""
    phase = loose.text(workflow, "tddPhase")
    return f"{phase.upper() if phase in PHASE_ICONS else ''} {progress_words(workflow)}".strip()


def shows_to(entry: Json, caller: str | None) -> bool:
    """An entry with no owner shows to all, and a caller that is no agent sees every entry."""
    return not caller or entry.get("owner") in (None, caller)


def agent_words(workflow: Json, *, with_task: bool = True) -> str:
    """The caller's oldest subagent, and how many more it has: `Explore: Find the tests +2`."""
    caller = loose.text(workflow, "caller")
    own = [entry for entry in loose.tables(workflow, "activeAgents") if shows_to(entry, caller)]
    if not own:
        return ""
    words = one_line(loose.text(own[0], "type"), _LONGEST_NAME) or "agent"
    if with_task and (task := one_line(loose.text(own[0], "task"))):
        words += f": {task if len(task) <= _LONGEST_TASK else task[: _LONGEST_TASK - 3] + '...'}"
    return f"{words} +{len(own) - 1}" if len(own) > 1 else words
