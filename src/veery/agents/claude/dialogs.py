"""Claude Code's dialogs."""

from veery.agents.claude.channel import ClaudeChannel
from veery.agents.claude.display import SIDE_PANEL
from veery.agents.common.dialogs import CommonDialogs


class ClaudeDialogs(CommonDialogs):
    channel = ClaudeChannel()
    top_pattern = "[─▔]{20}"
    yes_pattern = r"Yes(?!, (allow|and allow|during))"
    field_pattern = "Type something( else)?"
    trust_pattern = "Yes, I trust this |Do you trust the files in this folder"
    remembered_pattern = (
        r"Detected a custom API key|(\d+ new|New) MCP servers? found|Allow external CLAUDE\.md"
        r"|.*\besc to (reject|disable)\b"
    )
    review_pattern = r"\W*1\. Submit answers$"
    done_pattern = "❯ +(Next|Submit)$"
    side_pattern = SIDE_PANEL


DIALOGS = ClaudeDialogs()
