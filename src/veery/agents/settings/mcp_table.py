"""veery's entry in a table of MCP servers, in the shape that several programs share:

{"mcpServers": {"veery": {"command": "...", "args": ["..."]}}}
"""

from collections.abc import Sequence

from veery.agents.protocols.installer import MCP_NAME
from veery.model import loose
from veery.model.loose import Json
from veery.store.json_draft import JsonDraft


def command_in(entry: object) -> list[str]:
    fields = entry if isinstance(entry, dict) else {}
    return [*filter(None, [loose.text(fields, "command")]), *loose.texts(fields, "args")]


class TableEntry:
    """An `McpEntry` in a JSON file. `fixed` holds further fields that a new entry needs."""

    path = ("mcpServers", MCP_NAME)

    def __init__(self, file: JsonDraft, fixed: Json | None = None) -> None:
        self.draft = file.draft
        self._file = file
        self._fixed = fixed or {}

    def decode(self, entry: Json) -> list[str]:
        return command_in(entry)

    def encode(self, command: Sequence[str]) -> Json:
        return {"command": command[0], "args": list(command[1:])}

    def command(self) -> list[str] | None:
        if not self._file.has(*self.path):
            return None
        return self.decode(entry) if isinstance(entry := self._file.get(*self.path), dict) else []

    def put(self, command: Sequence[str]) -> None:
        if self._file.has(*self.path):
            for key, value in self.encode(command).items():
                self._file.put((*self.path, key), value)
        else:
            self._file.put(self.path, self._fixed | self.encode(command))

    def remove(self) -> None:
        self._file.remove(self.path)
