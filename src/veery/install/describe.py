"""A plan, in a form to show."""

import difflib
import re

from veery.model.loose import Json
from veery.store.plan import Draft, Plan


def _lines(text: str | None) -> list[str]:
    return re.split(r"\r?\n", text.removesuffix("\n").removesuffix("\r")) if text else []


def _change(draft: Draft) -> Json:
    lines = difflib.unified_diff(
        _lines(draft.before), _lines(draft.text), draft.path, draft.path, n=2, lineterm=""
    )
    return {
        "path": draft.path,
        "action": "create" if draft.before is None else "delete" if draft.text is None else "edit",
        "summary": draft.summary,
        "diff": "" if draft.generated else "\n".join(lines),
    }


def describe(plan: Plan) -> Json:
    return {
        "changes": [_change(draft) for draft in plan.changes.values()],
        "steps": [step.summary for step in plan.steps],
        "notes": plan.notes,
    }
