"""The commands that open a shell, an editor or a pager. The caller runs them on its terminal."""

import os

from veery.model.agent import Agent
from veery.model.errors import VeeryError
from veery.operations.topics import folder_of
from veery.system.git import Git

_TAKE_A_LINE = {"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "hx", "joe"}


def _in_folder(agent: Agent, script: str, *words: str) -> list[str]:
    if agent.host:
        fix = f"`veery path {agent.target}` prints its folder there."
        raise VeeryError(f"{agent.target} is on another machine", fix)
    if not os.path.isdir(folder := folder_of(agent)):
        raise VeeryError(f"the folder {folder} does not exist")
    return ["sh", "-c", f'cd "$0" && {script} "$@"', folder, *words]


def shell_command(agent: Agent) -> list[str]:
    return _in_folder(agent, "exec", os.environ.get("SHELL") or "sh")


def editor() -> str:
    """As for git, the variable holds a shell command."""
    return os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"


def editor_command(agent: Agent, path: str = "", line: int = 0) -> list[str]:
    """`path` is from the top of the worktree."""
    at_line = line and os.path.basename(editor().split()[0]) in _TAKE_A_LINE
    return _in_folder(agent, editor(), *[f"+{line}"] * bool(at_line), os.path.join(".", path))


def pager(folder: str) -> str:
    """The shell command that `git diff` would page through there. Empty if there is none."""
    git = Git(folder)
    is_on = git.config("--bool", "pager.diff")  # neither true nor false if it is a command
    own = "" if is_on or "GIT_PAGER" in os.environ else git.config("pager.diff")
    command = own or git.attempt("var", "GIT_PAGER").out.strip()
    return "" if is_on == "false" or command == "cat" else command
