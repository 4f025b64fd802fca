"""Which version of Claude Code knows which hook event.

One unknown name in the settings stops each start at a warning, or voids the whole file.
"""

Version = tuple[int, ...]

# The first release on npm whose list of valid events has the name. Events that say nothing about
# an agent are left out, and so are WorktreeCreate and WorktreeRemove: a hook takes over that work.
SINCE: dict[str, Version] = {
    "SessionStart": (1, 0, 62),
    "SessionEnd": (1, 0, 85),
    "UserPromptSubmit": (1, 0, 53),
    "UserPromptExpansion": (2, 1, 116),
    "PreToolUse": (1, 0, 30),  # this and the two like it may be older
    "PostToolUse": (1, 0, 30),
    "PostToolUseFailure": (2, 0, 56),
    "PostToolBatch": (2, 1, 118),
    "PermissionRequest": (2, 0, 45),
    "PermissionDenied": (2, 1, 88),
    "Notification": (1, 0, 30),
    "Elicitation": (2, 1, 63),
    "ElicitationResult": (2, 1, 63),
    "Stop": (1, 0, 31),
    "StopFailure": (2, 1, 78),
    "Interrupt": (2, 1, 337),
    "SubagentStart": (2, 0, 44),
    "SubagentStop": (1, 0, 41),
    "PreCompact": (1, 0, 48),
    "PostCompact": (2, 1, 76),
    "TeammateIdle": (2, 1, 33),
    "TaskCreated": (2, 1, 84),
    "TaskCompleted": (2, 1, 33),
    "CwdChanged": (2, 1, 83),
}
LONG_STANDING: Version = (2, 0, 0)


def events_for(version: str, *, long_standing: bool = False) -> list[str]:
    """An empty version is an unknown one, and gets the long-standing events."""
    release = tuple(map(int, version.split("."))) if version else LONG_STANDING
    if long_standing:
        release = min(release, LONG_STANDING)
    return [event for event, since in SINCE.items() if since <= release]
