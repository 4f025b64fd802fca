"""What the hooks and tool calls of all programs spell alike."""

from collections.abc import Mapping

from veery.model import loose
from veery.model.events import Event, Kind
from veery.model.loose import Json


def event_of(payload: Json, kinds: Mapping[str, Kind]) -> Event:
    """Which event it is, and of which conversation. Raises ValueError if it is none."""
    name = loose.word(payload, "hook_event_name")
    if not name:
        raise ValueError("the payload has no hook_event_name")
    subagent = loose.word(payload, "agent_id")
    causes = (loose.word(payload, key) for key in ("reason", "source", "trigger") if key in payload)
    return Event(
        kinds.get(name, Kind.UNKNOWN),
        name,
        session_id=loose.word(payload, "session_id"),
        cwd=loose.path(payload, "cwd"),
        transcript=loose.path(payload, "transcript_path"),
        subagent=subagent,
        subagent_type=loose.word(payload, "agent_type") if subagent else "",
        reason=next(filter(None, causes), ""),
    )


def questions(arguments: Json) -> str:
    """Those that a tool call asks, one on each line."""
    return "\n".join(loose.text(each, "question") for each in loose.tables(arguments, "questions"))


def options(arguments: Json) -> tuple[str, ...]:
    """The answers that the first question offers."""
    first = next(iter(loose.tables(arguments, "questions")), {})
    return tuple(loose.text(option, "label") for option in loose.tables(first, "options"))
