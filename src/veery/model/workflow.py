"""A worktree's workflow as one agent sees it. The status line uses it, so it is a plain class."""

from veery.model import loose
from veery.model.loose import Json
from veery.model.text import one_line

PHASE_ICONS = {"red": "🔴", "green": "🟢", "refactor": "🔵"}
SUPERVISOR_MARKS = {"watching": "✓", "intervening": "⚡"}
_MAX_TASK = 20
_MAX_NAME = 40


def shows_to(entry: Json, caller: str | None) -> bool:
    """An entry with no owner shows to all, and a caller that is no agent sees every entry."""
    return not caller or entry.get("owner") in (None, caller)


class Workflow:
    """The JSON of `veery workflow show`, from any host. A malformed field counts as unset."""

    def __init__(self, json: Json) -> None:
        self.json = json
        self.step = one_line(loose.text(json, "activeStep"), _MAX_NAME)
        self.phase = phase if (phase := loose.text(json, "tddPhase")) in PHASE_ICONS else ""
        self.supervisor = loose.text(json, "supervisor")
        counts = loose.table(json, "progress")
        current, total = loose.number(counts, "current"), loose.number(counts, "total")
        self.progress = f"{current:.0f}/{total:.0f}" if current is not None and total else ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Workflow) and self.json == other.json

    def __bool__(self) -> bool:
        return any(value for key, value in self.json.items() if key not in ("lastUpdate", "caller"))

    def phase_text(self) -> str:
        """The phase and the progress, such as `RED 3/8`. Either can be missing."""
        return f"{self.phase.upper()} {self.progress}".strip()

    def agent_text(self, *, with_task: bool = True) -> str:
        """The caller's oldest subagent, and how many more it has: `Explore: Find the tests +2`."""
        caller = loose.text(self.json, "caller")
        own = [each for each in loose.tables(self.json, "activeAgents") if shows_to(each, caller)]
        if not own:
            return ""
        words = one_line(loose.text(own[0], "type"), _MAX_NAME) or "agent"
        if with_task and (task := one_line(loose.text(own[0], "task"))):
            words += ": " + (task if len(task) <= _MAX_TASK else task[: _MAX_TASK - 3] + "...")
        return f"{words} +{len(own) - 1}" if len(own) > 1 else words

    def label(self, *, with_agents: bool = True) -> str:
        """The workflow on one line, such as `build · 🔴 RED 3/8 · 🤖 Explore: Find tests ✓`."""
        agents = self.agent_text() if with_agents else ""
        phase = f"{PHASE_ICONS.get(self.phase, '')} {self.phase_text()}".strip()
        words = " · ".join(filter(None, (self.step, phase, agents and f"🤖 {agents}")))
        return words and f"{words} {SUPERVISOR_MARKS.get(self.supervisor, '')}".strip()
