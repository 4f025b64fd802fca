"""Registers the hook and the MCP server in Gemini CLI's settings."""

import os
from collections.abc import Iterator

from veery.agents.common.installer import CommonInstaller, McpTableEntry, hook_command
from veery.agents.gemini import program
from veery.agents.protocols.installer import McpEntry
from veery.config.settings import Settings
from veery.model.errors import VeeryError
from veery.store.json_draft import JsonDraft
from veery.store.plan import Draft, Plan


class GeminiInstaller(CommonInstaller):
    title = "Gemini CLI"
    command = hook_command(program.NAME, "", program.HOME_VARIABLE)
    label = "veery"  # which its footer shows in place of the command
    hook_file = "settings.json"
    comments = True
    caveat = (
        "Gemini CLI runs no hooks in a folder that you do not trust: there, states are uncertain."
    )

    def mcp_entries(self, plan: Plan, settings: Settings, project: str | None) -> list[McpEntry]:
        return [McpTableEntry(self.settings_file(plan, project))]

    def obstacles(self, project: str | None) -> Iterator[VeeryError]:
        for folder in dict.fromkeys([self.own_folder(), self.folder(project)]):
            file = JsonDraft(Draft(os.path.join(folder, self.hook_file)), comments=True)
            disabled = file.get("hooksConfig", "disabled")
            listed = isinstance(disabled, list) and self.label in disabled
            if listed or file.get("hooksConfig", "enabled") is False:
                cause = f'"hooksConfig" in {file.draft.path} turns the hook off'
                yield VeeryError(cause, "Remove that setting.")


INSTALLER = GeminiInstaller(program.PROGRAM)
