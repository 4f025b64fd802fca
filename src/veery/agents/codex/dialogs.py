"""Codex's dialogs. Its hook cannot answer one: no dialog opens until the hook has ended."""

from veery.agents.common.dialogs import CommonDialogs


class CodexDialogs(CommonDialogs):
    top_pattern = r"Question \d+/\d+"
    yes_pattern = "Yes|Allow|Trust"
    field_pattern = "None of the above"
    trust_pattern = r"\W*(Hooks need review|Folder access|Do you trust)|Trust (all )?and continue"
    remembered_pattern = r"(› )?\d\. Try new model|enter/esc confirm"
    draft_pattern = r"(?m)^› (?!\d+\. |Add notes)"


DIALOGS = CodexDialogs()
