"""The real Codex CLI, Gemini CLI and OpenCode in a sandbox, talking to a scripted API.

Create them before any tmux server, which would not have their variables.
"""

import json
import time

from tests.support import claude, programs
from tests.support.api import tool
from tests.support.claude import KEY, Session, merge_into
from tests.support.terminal import Terminal


class Program:
    name: str
    prompt: str  # on the screen once it takes input

    def __init__(self, box, api):
        self.box, self.api = box, api
        programs.provide(box, self.name)
        box.env["SHELL"] = "/bin/bash"
        self.configure()

    def start(self, *arguments, ready=True, **where):
        terminal = Terminal.running(self.box, self.name, *arguments, **where)
        session = self.adopt(terminal.pane, terminal.pid)
        if ready:
            session.see(self.prompt)
        return session

    def adopt(self, pane, pid):
        return _Session(self.box, pane, pid, self.api)

    def close(self):
        pass


class _Session(Session):
    def press(self, *keys):
        if keys == ("Enter",):
            time.sleep(0.3)  # sooner, it is taken for part of a paste, and nothing shows when not
        super().press(*keys)


def _choices(text, labels):
    options = [{"label": label, "description": f"Take {label}"} for label in labels]
    return {"question": text, "header": "Choice", "options": options}


class Codex(Program):
    name, prompt = "codex", "default · ~/"

    def configure(self):
        self.config = self.box.home / ".codex"
        self.config.mkdir()
        self.box.env["SCRIPTED_KEY"] = KEY
        (self.config / "config.toml").write_text(
            'model_provider = "scripted"\ncheck_for_update_on_startup = false\n'
            "features.default_mode_request_user_input = true\n\n"
            '[model_providers.scripted]\nname = "Scripted"\nenv_key = "SCRIPTED_KEY"\n'
            f'base_url = "{self.api.url}/v1"\n\n'
            f'[projects."{self.box.cwd}"]\ntrust_level = "trusted"\n'
        )

    def add_server(self, name, command):
        with (self.config / "config.toml").open("a") as config:
            config.write(f'\n[mcp_servers.{name}]\ncommand = "{command}"\n')

    def ask_before_edits(self):
        file = self.config / "config.toml"
        file.write_text(f'sandbox_mode = "read-only"\n{file.read_text()}')

    def close(self):
        """The daemon keeps its socket outside the home folder."""
        for link in self.box.home.glob("*/app-server-control/*.sock"):
            for file in (link.resolve().with_suffix(".lock"), link.resolve()):
                file.unlink(missing_ok=True)

    def shell(self, command):
        escalation = {"sandbox_permissions": "require_escalated", "justification": "May I?"}
        return tool("exec_command", cmd=command, login=False, yield_time_ms=30000, **escalation)

    def write(self, path, text):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch"
        return tool("apply_patch", patch=patch)

    def question(self, text, *labels):
        return tool("request_user_input", questions=[_choices(text, labels) | {"id": "choice"}])

    def subagent(self, cue):
        return tool("spawn_agent", task_name="look", message=cue)


class Gemini(Program):
    name, prompt = "gemini", "Type your message"

    def configure(self):
        self.config = self.box.home / ".gemini"
        self.box.env |= {"GOOGLE_GEMINI_BASE_URL": self.api.url, "GEMINI_API_KEY": KEY}
        merge_into(
            self.config / "settings.json",
            {
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "model": {"name": "gemini-2.5-pro"},
                "privacy": {"usageStatisticsEnabled": False},
                "security": {"auth": {"selectedType": "gemini-api-key"}},
            },
        )
        self.trust(self.box.cwd)

    def add_server(self, name, command):
        merge_into(self.config / "settings.json", {"mcpServers": {name: {"command": command}}})

    def trust(self, folder):
        merge_into(self.config / "trustedFolders.json", {str(folder): "TRUST_FOLDER"})

    def shell(self, command):
        return tool("run_shell_command", command=command, description="Run a command")

    def write(self, path, text):
        return tool("write_file", file_path=str(path), content=f"{text}\n")

    def question(self, text, *labels):
        return tool("ask_user", questions=[_choices(text, labels) | {"type": "choice"}])

    def subagent(self, cue):
        return tool("invoke_agent", agent_name="generalist", prompt=cue)


class OpenCode(Program):
    name, prompt = "opencode", "ctrl+p commands"

    def configure(self):
        self.config = self.box.home / ".config/opencode"
        self.config.mkdir(parents=True)
        self.box.env |= {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",
        }
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.api.url}/v1", "apiKey": KEY},
            "models": {"model": {}},
        }
        settings = {"model": "scripted/model", "permission": {"bash": "ask"}}
        (self.config / "opencode.json").write_text(
            json.dumps(settings | {"provider": {"scripted": provider}}, indent=2)
        )

    def add_server(self, name, command):
        server = {"type": "local", "command": [command]}
        merge_into(self.config / "opencode.json", {"mcp": {name: server}})

    def shell(self, command):
        return tool("bash", command=command, description="Run a command")

    def write(self, path, text):
        return tool("write", filePath=str(path), content=f"{text}\n")

    def question(self, text, *labels):
        return tool("question", questions=[_choices(text, labels)])

    def subagent(self, cue):
        return tool("task", description="Look around", prompt=cue, subagent_type="general")


EVERY = {program.name: program for program in (claude.Claude, Codex, Gemini, OpenCode)}
