"""The text of each segment. No I/O."""

from veery.model import loose
from veery.model.loose import Json
from veery.model.text import one_line
from veery.model.workflow import PHASE_ICONS, SUPERVISOR_MARKS, Workflow

_SIGNS = {
    "emoji": {
        "branch": "🌿 ",
        "clean": "✅",
        "changed": "📝 {}",
        "activity": "🤖 ",
        "context": "🧠 ",
        "limit": "⏳ ",
        "fleet": "🟡 ",
        **{phase: f"{icon} " for phase, icon in PHASE_ICONS.items()},
        **SUPERVISOR_MARKS,
    },
    "ascii": {
        "clean": "clean",
        "changed": "{} changed",
        "activity": "> ",
        "context": "ctx ",
        "limit": "limit ",
        "watching": "(watching)",
        "intervening": "(intervening)",
    },
}
_MAX_LENGTH = 80


def segments(facts: Json, workflow: Workflow, options: Json) -> dict[str, list[str]]:
    """Each segment's forms, the fullest first. One with nothing to say has none.

    `facts` are the agent program's, with `project`, `branch`, `changed`, `need_you` and `wrapped`.
    """
    signs = _SIGNS.get(loose.text(options, "style"), _SIGNS["emoji"])

    def labelled(sign: str, *texts: str) -> list[str]:
        return [signs.get(sign, "") + text for text in dict.fromkeys(texts) if text]

    def fact(key: str) -> str:
        return one_line(loose.text(facts, key), _MAX_LENGTH)

    context, cost = loose.number(facts, "context"), loose.number(facts, "cost") or 0
    agents = workflow.agent_text(), workflow.agent_text(with_task=False)
    found = {
        "model": labelled("", fact("model") and f"[{fact('model')}]"),
        "project": labelled("", fact("project")),
        "branch": labelled("branch", fact("branch")),
        "changes": labelled("", _changes(facts, signs)),
        "phase": labelled(workflow.phase, workflow.phase_text()),
        "activity": labelled("activity", *(agents if agents[0] else [workflow.step])),
        "supervisor": labelled("", signs.get(workflow.supervisor, "")),
        "context": labelled("context", "" if context is None else f"{context:.0f}%"),
        "cost": labelled("", f"${cost:.2f}" if cost >= 0.005 else ""),
        "limit": labelled("limit", _limits(facts, loose.number(options, "limit_from") or 0)),
        "fleet": labelled("fleet", _need_you(facts.get("need_you"))),
        "wrapped": labelled("", loose.text(facts, "wrapped")),
    }
    if signs is _SIGNS["ascii"]:
        return {name: [form.replace("…", "...") for form in forms] for name, forms in found.items()}
    return found


def _changes(facts: Json, signs: dict[str, str]) -> str:
    if "changed" not in facts:
        return ""
    count = loose.number(facts, "changed")
    if count == 0:
        return signs["clean"]
    return signs["changed"].format("?" if count is None else count)


def _limits(facts: Json, threshold: float) -> str:
    limits = ((each["name"], each["percent"]) for each in loose.tables(facts, "limits"))
    return " ".join(f"{name} {used:.0f}%" for name, used in limits if used and used >= threshold)


def _need_you(count: object) -> str:
    return f"{count} {'needs' if count == 1 else 'need'} you" if count else ""
