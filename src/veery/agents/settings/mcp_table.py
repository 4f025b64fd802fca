"""veery's entry in a table of MCP servers, in the shape that several programs share:

{"mcpServers": {"veery": {"command": "...", "args": ["..."]}}}
"""

from collections.abc import Sequence

from veery.agents.protocols.installer import MCP_NAME
from veery.model import loose
from veery.model.loose import Json
from veery.store.json_draft import JsonDraft

_PATH = ("mcpServers", MCP_NAME)


def command_in(entry: object) -> list[str]:
    fields = entry if isinstance(entry, dict) else {}
    return [*filter(None, [loose.text(fields, "command")]), *loose.texts(fields, "args")]


class TableEntry:
    """An `McpEntry`. `fixed` holds further fields that a new entry needs."""

    def __init__(self, file: JsonDraft, fixed: Json | None = None) -> None:
        self.draft = file.draft
        self._file = file
        self._fixed = fixed or {}

    def command(self) -> list[str] | None:
        return command_in(self._file.get(*_PATH)) if self._file.has(*_PATH) else None

    def put(self, command: Sequence[str]) -> None:
        fields = {"command": command[0], "args": list(command[1:])}
        if not self._file.has(*_PATH):
            return self._file.put(_PATH, self._fixed | fields)
        for key, value in fields.items():
            self._file.put((*_PATH, key), value)
        return None

    def remove(self) -> None:
        self._file.remove(_PATH)
