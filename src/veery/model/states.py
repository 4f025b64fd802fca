"""The words that veery has for an agent. Scripts depend on every value here."""

from enum import StrEnum


class State(StrEnum):
    RUNNING = "running"
    WAITING = "waiting_for_input"
    IDLE = "idle"
    ERROR = "error"
    STOPPED = "stopped"
    UNKNOWN = "unknown"


class Reason(StrEnum):
    PERMISSION = "permission"
    QUESTION = "question"
    PLAN = "plan"
    STARTUP = "startup"
    DIALOG = "dialog"
    READY = "ready"
    DONE = "done"
    INTERRUPTED = "interrupted"
    QUEUED = "queued"
    API = "api"
    EXIT = "exit"
    STALE = "stale"
    SUSPENDED = "suspended"


class Attention(StrEnum):
    """Why an agent needs you, most urgent first."""

    BLOCKED = "blocked"
    FAILED = "failed"
    DONE = "done"


ICONS = {
    State.RUNNING: "🟢",
    State.WAITING: "🟡",
    State.IDLE: "🔵",
    State.ERROR: "🔴",
    State.STOPPED: "⚫",
    State.UNKNOWN: "⚪",
}
