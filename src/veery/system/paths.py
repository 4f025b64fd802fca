"""Where veery keeps things."""

import fcntl
import os
import sys
import zlib
from collections.abc import Mapping

from veery.model.errors import VeeryError

PROJECT_FILE = ".veery.toml"  # a project's own settings, at the top of its worktree
CHECK_FOLDER = "veery-check-"  # how the name of a check's throw-away worktree begins
ACTIVITY_FILE = ".claude/activity.json"  # all that veery itself writes into a worktree


def home() -> str:
    return os.path.expanduser("~")


def xdg(variable: str, default: str) -> str:
    """A base folder. The XDG specification says to ignore a relative one."""
    value = os.environ.get(variable, "")
    return value if os.path.isabs(value) else os.path.join(home(), default)


def config_file() -> str:
    return os.path.join(xdg("XDG_CONFIG_HOME", ".config"), "veery", "config.toml")


def state(*parts: str) -> str:
    """The state folder, or a path within it."""
    folder = os.environ.get("VEERY_STATE_DIR")
    folder = absolute(folder) if folder else f"{xdg('XDG_STATE_HOME', '.local/state')}/veery"
    return os.path.join(folder, *parts)


def key(text: str) -> str:
    """A file name that stands for a path, or for any other text."""
    data = text.encode(errors="backslashreplace")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def absolute(path: str) -> str:
    try:
        return os.path.abspath(os.path.expanduser(path))
    except FileNotFoundError:
        raise VeeryError("the current folder has been deleted", "Change to another.") from None


def real(path: str) -> str:
    """The resolved path, also for a text from another program that no file could be named by."""
    try:
        return _as_on_disk(os.path.realpath(path))
    except ValueError:
        return os.path.abspath(path.replace("\0", "").encode("ascii", "replace").decode())


def _as_on_disk(path: str) -> str:
    """A Mac finds a folder by any case of its name, and `realpath` keeps the one it was given."""
    if sys.platform == "darwin" and path != "/":
        try:
            descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
            try:
                found = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024))
            finally:
                os.close(descriptor)
        except OSError:
            folder, name = os.path.split(path)
            return os.path.join(_as_on_disk(folder), name)
        return os.fsdecode(found.partition(b"\0")[0])
    return path


def current_folder() -> str | None:
    """The current folder, or None if it has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return None


def executable(name: str, env: Mapping[str, str]) -> str:
    """The file that this name would start, or an empty string."""
    import shutil  # which a scan does without

    return shutil.which(name, path=os.pathsep.join(os.get_exec_path(env))) or ""


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def tilde(path: str) -> str:
    """The path for display, with `~` in place of the home folder."""
    return "~" + path[len(home()) :] if home() != "/" and is_within(path, home()) else path
