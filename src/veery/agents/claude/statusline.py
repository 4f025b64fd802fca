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
_PROJECT_SETTINGS = ("settings.json", "settings.local.json")
_MARGIN = 4  # it cuts the line two cells short of each edge


def _users_settings() -> str:
    return f"{paths.absolute(os.environ.get('CLAUDE_CONFIG_DIR') or '~/.claude')}/settings.json"


def _limit(kind: str, name: str, limits: Json) -> Json:
    own = loose.table(limits, kind)
    percent, resets_at = loose.number(own, "used_percentage"), loose.number(own, "resets_at")
    return {"kind": kind, "name": name, "percent": percent, "resets_at": resets_at}


class ClaudeStatusLine:
    def facts(self, payload: Json) -> Json:
        workspace, limits = loose.table(payload, "workspace"), loose.table(payload, "rate_limits")
        model, session = loose.table(payload, "model"), loose.text(payload, "session_id")
        folder = loose.text(workspace, "current_dir") or loose.text(payload, "cwd")
        project = loose.path(workspace, "project_dir") or loose.path(payload, "cwd")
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
            "settings": [_users_settings(), *(f"{project}/.claude/{n}" for n in _PROJECT_SETTINGS)],
            "margin": _MARGIN if os.environ.get("CLAUDECODE") else 0,
        }

    def around_the_clock(self, payload: bytes) -> tuple[bytes, bytes]:
        before, key, rest = payload.partition(b'"total_duration_ms":')
        space, after = rest[: rest.startswith(b" ")], rest.removeprefix(b" ").lstrip(b"0123456789")
        return (before + key + space, after) if key else (b"", payload)

    def users_command(self) -> str:
        try:
            settings = loose.parse_object(files.read_bytes(_users_settings()))
        except (OSError, ValueError):
            return ""
        return loose.text(loose.table(settings, KEY), "command")


STATUSLINE: "StatusLine" = ClaudeStatusLine()
