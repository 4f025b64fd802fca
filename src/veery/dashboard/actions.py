"""What the keys do: ask the user, run the command, say how it went.

Each takes the agent as it was when the key was pressed, whatever the list does meanwhile.
"""

import os
import subprocess
from collections.abc import Sequence

from rich.text import Text
from textual.app import App, SuspendNotSupported

from veery.agents.protocols.driver import starters
from veery.config.keys.workers import AGENT
from veery.config.settings import Settings
from veery.dashboard import gateway, tabs
from veery.dashboard.background import off_thread
from veery.dashboard.dialogs import Choice
from veery.dashboard.forms import MergeForm, NewWorker, PromptForm, WorkerForm
from veery.dashboard.palette import palette
from veery.model import loose
from veery.model.agent import Agent
from veery.model.errors import Refused, VeeryError
from veery.model.states import Reason, State
from veery.model.text import one_line, plain
from veery.system import checkout, paths


class Actions:
    def __init__(self, app: App[None]) -> None:
        self._app = app
        self._drafts: dict[str, str] = {}  # prompts that were not sent, by agent id
        self._unstarted: NewWorker | None = None

    def _tell(self, message: str) -> None:
        self._app.notify(message, markup=False, timeout=3)

    async def _confirm(self, heading: str, text: str, verb: str) -> bool:
        choice = Choice(heading, Text(plain(text)), {"y": verb, "n": "Cancel"})
        return await self._app.push_screen_wait(choice) == "y"

    async def _run(self, agent: Agent, command: str, *more: str, text: str | None = None) -> None:
        said = await off_thread(lambda: gateway.on(agent, command, *more, text=text))
        self._tell(said if agent.name in said else f"{agent.target}: {said}")

    async def jump(self, agent: Agent) -> None:
        if command := await off_thread(lambda: gateway.jump(agent)):
            try:
                with self._app.suspend():  # the terminal is the command's until it ends
                    code = subprocess.run(command, check=False).returncode
            except (SuspendNotSupported, OSError):
                code = 1
            if code:
                raise VeeryError(
                    f"cannot attach to {agent.target}", f"Try `veery attach {agent.target}`."
                )

    async def answer(self, agent: Agent) -> None:
        dialog = loose.table(await off_thread(lambda: gateway.read(agent, "peek")), "dialog")
        if not dialog:
            raise VeeryError(f"{agent.target} has no dialog open")
        text = Text(plain(loose.text(dialog, "text")).expandtabs(4))
        if not dialog.get("whole"):  # then its own screen is the only place that has it all
            found = await off_thread(lambda: gateway.read(agent, "peek --screen"))
            text = Text(plain(loose.text(found, "screen")).strip("\n")) or text
        choices = (
            {"n": "Dismiss"} if agent.reason is Reason.QUESTION else {"y": "Allow", "n": "Deny"}
        )
        choice = Choice(f"{agent.target} asks", text, choices, tabs.options(dialog))
        if key := await self._app.push_screen_wait(choice):
            word = {"y": "allow", "n": "deny"}.get(key, key)
            await self._run(agent, "answer", word, "--dialog", loose.text(dialog, "id"))

    async def send(self, agent: Agent) -> None:
        form = PromptForm(f"To {agent.target}", self._drafts.get(agent.id, ""))
        text = await self._app.push_screen_wait(form)
        self._drafts[agent.id] = form.box.text
        if text:
            await self._run(agent, "send", "-", text=text)
            self._drafts.pop(agent.id, None)

    async def interrupt(self, agent: Agent) -> None:
        text = "What it is doing now is cut off. Its conversation and its files stay."
        if await self._confirm(f"Interrupt {agent.target}?", text, "Interrupt"):
            await self._run(agent, "interrupt")

    async def kill(self, agent: Agent) -> None:
        text = f"{_ending(agent)} Its files and its conversation stay."
        if await self._confirm(f"Kill {agent.target}?", text, "Kill"):
            await self._run(agent, "kill" if agent.worker else "delete")

    async def delete(self, agent: Agent) -> None:
        losses = await off_thread(lambda: gateway.would_lose(agent))
        lines = [_ending(agent), "Its record and its log are removed." if agent.worker else ""]
        if worktree := (agent.worker or {}).get("worktree"):
            lines.append(f"Its worktree {paths.tilde(str(worktree))} is removed.")
            lines.append(
                "This would be lost:" if losses else "No work is lost: veery would refuse."
            )
        text = "\n".join([*filter(None, lines), *(f"  {loss}" for loss in losses)])
        verb = "Delete, and lose that" if losses else "Delete"
        if await self._confirm(f"Delete {agent.target}?", text or "It leaves the list.", verb):
            if losses and losses != await off_thread(lambda: gateway.would_lose(agent)):
                return await self.delete(agent)  # it has done more since the question was put
            await self._run(agent, "delete", *(["--force"] if losses else []))
        return None

    async def merge(self, agent: Agent) -> None:
        found = await off_thread(lambda: gateway.read(agent, "diff"))
        base = one_line(loose.text(found, "base"))
        if not loose.tables(found, "files"):
            raise VeeryError(f"{agent.target} has no changes against {base}")
        files = tabs.changed_files(found, palette(self._app))
        message = await self._app.push_screen_wait(
            MergeForm(f"Merge {agent.target} into {base}?", files)
        )
        if message is not None:
            await self._run(agent, "merge", *([f"--commit={message}"] if message else []))

    async def respawn(self, agent: Agent) -> None:
        if not agent.worker:
            raise VeeryError(f"veery did not start {agent.target}, so it cannot start it again")
        text = Text(f"{_ending(agent)} It starts again with the same command and folder.".strip())
        choices = {"y": "Resume the conversation", "f": "Start afresh", "n": "Cancel"}
        choices = choices if agent.program else {"y": "Respawn", "n": "Cancel"}
        key = await self._app.push_screen_wait(Choice(f"Respawn {agent.target}?", text, choices))
        if key in ("y", "f"):
            await self._run(agent, "respawn", *(["--resume"] if key == "y" else []))

    async def create(self, projects: Sequence[str]) -> None:
        form = await off_thread(lambda: _offer(projects, self._unstarted))
        wanted = await self._app.push_screen_wait(WorkerForm(*form))
        if wanted is None:
            return
        self._unstarted = wanted
        words = ["spawn", f"--cwd={wanted.project}", f"--agent={wanted.agent}"]
        words += ["--worktree"] * wanted.worktree + ["--prompt-file=-"] * bool(
            wanted.prompt.strip()
        )

        def spawn(*more: str) -> str:
            return gateway.run([*words, *more, wanted.name], text=wanted.prompt)

        try:
            said = await off_thread(spawn)
        except Refused as refusal:  # the project's set-up command is new
            if not await self._confirm("Run the set-up command?", str(refusal), "Run it"):
                return
            said = await off_thread(lambda: spawn("--yes"))
        self._unstarted = None
        self._tell(plain(said).strip())

    async def setup(self) -> None:
        change = await off_thread(lambda: gateway.run(["setup", "--dry-run"]))
        if await self._confirm(
            "Install the hooks?", change.strip().rpartition("\n")[0] or change, "Install"
        ):
            await off_thread(lambda: gateway.run(["setup", "--yes"]))
            self._tell("The hooks are installed.")


def _ending(agent: Agent) -> str:
    if agent.pid is None or agent.state is State.STOPPED:
        return ""
    busy = agent.state in (State.RUNNING, State.WAITING)
    return "Its processes are ended" + (", and the turn in progress is lost." if busy else ".")


def _offer(
    projects: Sequence[str], before: NewWorker | None
) -> tuple[NewWorker, list[str], list[str]]:
    """What the form starts with, and its projects and agents."""
    settings = Settings.load()
    here = checkout.locate(paths.current_folder() or paths.home()).project_path
    folders = [path for path in dict.fromkeys([*projects, here]) if os.path.isdir(path)]
    agents = list(starters(settings))
    if before and before.project in folders and before.agent in agents:
        return before, folders, agents
    agent = settings.get(AGENT) if settings.get(AGENT) in agents else agents[0]
    in_git = checkout.locate(folders[0]).git_dir is not None
    return NewWorker(folders[0], agent, worktree=in_git), folders, agents
