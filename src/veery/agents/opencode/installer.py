"""Gives OpenCode veery's plugin, and registers the MCP server."""

import json
import os
import re
from collections.abc import Iterator, Sequence

from veery.agents.common.installer import CommonInstaller, McpTableEntry, hook_command
from veery.agents.opencode import program
from veery.agents.protocols.installer import MCP_NAME, Installation, McpEntry
from veery.config.settings import Settings
from veery.model import loose
from veery.model.errors import TooNew, VeeryError
from veery.store.json_draft import JsonDraft
from veery.store.plan import Draft, Plan
from veery.system import files


class OpenCodeInstaller(CommonInstaller):
    title = "OpenCode"
    command = hook_command(program.NAME, "", "")
    hook_file = "plugins/veery.js"
    hookless_flags = ("--pure",)
    caveat = (
        "With any plugin, OpenCode fetches a package from npm when it next starts. While you are "
        "offline, that delays its start by a minute or more."
    )

    def own_folder(self) -> str:
        return program.config_folder()

    def _plugin(self) -> str:
        template = files.read_bytes(os.path.join(os.path.dirname(__file__), "plugin.js")).decode()
        return template.replace("@COMMAND@", json.dumps(self.command))

    def registered(self, draft: Draft) -> set[str]:
        current = (draft.text or "").replace("\r\n", "\n") == self._plugin()
        return set(self.events) if current else set()

    def add_hooks(
        self, plan: Plan, settings: Settings, found: Installation, project: str | None
    ) -> None:
        draft = self.file(plan, project, self.hook_file)
        if draft.text is not None and not _version(draft.text):
            raise VeeryError(f"{draft.path} is not veery's plugin", "Give that file another name.")
        if _version(draft.text) > _version(self._plugin()):
            raise TooNew(f"{draft.path} was written by a newer veery", "Upgrade this veery.")
        if not self.registered(draft):
            draft.text, draft.generated = self._plugin(), True
            draft.summary.append("the plugin, which hands events to the hook")
            draft.memo["hook"] = True

    def remove_hooks(self, plan: Plan, settings: Settings, project: str | None) -> None:
        draft = self.file(plan, project, self.hook_file)
        if _version(draft.text):
            draft.text, draft.generated = None, True
            draft.summary.append("the plugin")
            draft.memo.pop("hook", None)

    def mcp_entries(self, plan: Plan, settings: Settings, project: str | None) -> list[McpEntry]:
        """The entry in whichever config file has it. OpenCode merges both."""
        drafts = (self.file(plan, project, name) for name in ("opencode.json", "opencode.jsonc"))
        servers = [_Server(JsonDraft(draft, comments=True), {"type": "local"}) for draft in drafts]
        return [max(servers, key=lambda s: (s.command() is not None, s.draft.text is not None))]

    def obstacles(self, project: str | None) -> Iterator[VeeryError]:
        if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            yield VeeryError("OPENCODE_PURE turns the plugin off", "Start OpenCode without it.")


def _version(plugin: str | None) -> int:
    found = re.match(r"// veery's plugin, version ([0-9]{1,6})", plugin or "")
    return int(found[1]) if found else 0


class _Server(McpTableEntry):
    path = ("mcp", MCP_NAME)

    def decode(self, entry: loose.Json) -> list[str]:
        return loose.texts(entry, "command")

    def encode(self, command: Sequence[str]) -> loose.Json:
        return {"command": list(command)}


INSTALLER = OpenCodeInstaller(program.PROGRAM)
