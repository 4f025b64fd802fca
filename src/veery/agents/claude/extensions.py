"""Claude Code's agent types, skills and slash commands: the built-in and the added."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from veery.agents.claude.folders import read_dirs
from veery.agents.protocols.extensions import Extensions
from veery.config.settings import Settings
from veery.model import loose
from veery.model.events import BUILT_IN, Event, Kind
from veery.system import files, lines

_AGENT_TYPES = """bash claude claude-code-guide explore fork general-purpose output-style-setup plan
statusline-setup"""
# Those that the model can pick, or that start a turn. A typed command says itself what it is.
_SKILLS = """batch claude-api claude-in-chrome code-review commit-push-pr compact dataviz debug
fewer-permission-prompts init insights keybindings-help loop plugin-authoring pr-comments review run
schedule security-review simplify statusline update-config verify workflow-authoring"""
_PLUGIN_DEPTH = 4  # plugins/cache/MARKETPLACE/PLUGIN/VERSION


class ClaudeExtensions:
    session_variable = "CLAUDE_CODE_SESSION_ID"

    def knows_agent_type(self, name: str, folders: list[str], settings: Settings) -> bool:
        if name.lower() in _AGENT_TYPES.split():
            return True
        own = name.rpartition(":")[2].lower()  # a plugin's are called `plugin:name`
        return any(own in _agent_names(folder) for folder in _agent_folders(folders, settings))

    def is_custom_command(self, name: str, event: Event, settings: Settings) -> bool:
        if BUILT_IN in event.extra:
            return not event.extra[BUILT_IN]
        # A prompt can begin with a slash and be no command, so there it must be a defined one.
        if ":" in name or (event.kind is not Kind.PROMPT and name not in _SKILLS.split()):
            return True
        return any(
            os.path.exists(os.path.join(root, file))
            for root in _roots([event.cwd], settings)
            for file in (f"commands/{name}.md", f"skills/{name}/SKILL.md")
        )


def _roots(folders: list[str], settings: Settings) -> Iterator[str]:
    """The `.claude` of these folders and of those above them, then the user's."""
    for folder in folders:
        while folder != (parent := os.path.dirname(folder)):
            yield os.path.join(folder, ".claude")
            folder = parent
    yield from read_dirs(settings)


def _agent_folders(folders: list[str], settings: Settings) -> Iterator[str]:
    yield from (os.path.join(root, "agents") for root in _roots(folders, settings))
    for config in read_dirs(settings):
        plugins = os.path.join(config, "plugins")
        yield from (os.path.join(path, "agents") for path in _installed(plugins))
        yield from _agent_folders_under(plugins, _PLUGIN_DEPTH)


def _installed(plugins: str) -> Iterator[str]:
    """The folders of installed plugins. One from a local marketplace stays where it is."""
    with suppress(OSError, ValueError):
        listed = loose.parse_object(files.read_bytes(f"{plugins}/installed_plugins.json"))
        by_name = loose.table(listed, "plugins")
        for name in by_name:
            for entry in loose.tables(by_name, name) or [loose.table(by_name, name)]:
                if path := loose.text(entry, "installPath"):
                    yield path


def _agent_folders_under(folder: str, depth: int) -> Iterator[str]:
    with suppress(OSError):
        for name in files.names_in(folder):
            if name == "agents":
                yield os.path.join(folder, name)
            elif depth and name != "node_modules":
                yield from _agent_folders_under(os.path.join(folder, name), depth - 1)


def _agent_names(folder: str) -> Iterator[str]:
    """The agent types in a folder: each file's name, and the `name` in its front matter."""
    for parent, _, names in os.walk(folder, followlinks=True):
        for name in names:
            if name.lower().endswith(".md"):
                yield name[:-3].lower()
                with suppress(OSError):
                    yield _declared_name(os.path.join(parent, name)).lower()


def _declared_name(path: str) -> str:
    text = b"".join(lines.forwards(path, 1 << 15)).decode("utf-8-sig", "replace").lstrip()
    front = text[3:].partition("\n---")[0] if text.startswith("---") else ""
    found = re.search(r"""^name[ \t]*:[ \t]*["']?([^"'#\r\n]+)""", front, re.MULTILINE)
    return found[1].strip() if found else ""


EXTENSIONS: Extensions = ClaudeExtensions()
