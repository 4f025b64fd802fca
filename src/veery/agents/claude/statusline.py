"""Reads the payload that Claude Code gives its status line."""

import os

from veery.model import loose
from veery.model.loose import Json
from veery.system import files, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from veery.agents.protocols.statusline import StatusLine

KEY = "statusLine"
_PERIODS = {"five_hour": "5h", "seven_day": "7d"}
_MARGIN = 4  # it cuts the line two cells short of each edge


def _limit(kind: str, name: str, limits: Json) -> Json:
    own = loose.table(limits, kind)
    percent, resets_at = loose.number(own, "used_percentage"), loose.number(own, "resets_at")
    return {"kind": kind, "name": name, "percent": percent, "resets_at": resets_at}


class ClaudeStatusLine:
    def facts(self, payload: Json) -> Json:
        workspace, limits = loose.table(payload, "workspace"), loose.table(payload, "rate_limits")
        model, session = loose.table(payload, "model"), loose.text(payload, "session_id")
        folder = loose.text(workspace, "current_dir") or loose.text(payload, "cwd")
        context, cost = loose.table(payload, "context_window"), loose.table(payload, "cost")
        return {
            "session": session or os.environ.get("CLAUDE_CODE_SESSION_ID"),
            "folder": folder or loose.text(workspace, "project_dir"),
            "model": loose.text(model, "display_name") or loose.text(model, "id") or "Claude",
            "context": loose.number(context, "used_percentage"),
            "window": loose.number(context, "context_window_size"),
            "cost": loose.number(cost, "total_cost_usd"),
            "duration_s": (loose.number(cost, "total_duration_ms") or 0) / 1000,
            "limits": [
                _limit(kind, name, limits) for kind, name in _PERIODS.items() if kind in limits
            ],
            "margin": _MARGIN if os.environ.get("CLAUDECODE") else 0,
        }

    def users_command(self) -> str:
        folder = paths.absolute(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")
        try:
            settings = loose.parse_object(files.read_bytes(os.path.join(folder, "settings.json")))
        except (OSError, ValueError):
            return ""
        return loose.text(loose.table(settings, KEY), "command")


STATUSLINE: "StatusLine" = ClaudeStatusLine()
