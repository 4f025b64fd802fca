"""What a simulated agent really does to the files in its folder."""

import tempfile
from pathlib import Path

from veery.system import programs


def text_of(path: str) -> str:
    """Empty if there is no such file."""
    return Path(path).read_text("utf-8", "replace") if Path(path).is_file() else ""


def write(path: str, text: str) -> str:
    Path(path).write_text(text, "utf-8")
    return f"Wrote {len(text.splitlines())} lines to {path}"


def replace(path: str, old: str, new: str) -> str:
    if old not in (text := text_of(path)):
        return f"Error: {path} does not have the text to replace."
    write(path, text.replace(old, new, 1))
    return f"The file {path} has been updated."


def catch_up(verb: str, base: str) -> str:
    """Merge or rebase, and keep the lines of both sides where they conflict."""
    with tempfile.NamedTemporaryFile("w", buffering=1) as attributes:
        attributes.write("* merge=union\n")
        git = ["git", "-c", f"core.attributesFile={attributes.name}"]
        done = programs.run([*git, verb, base], timeout_s=60)
    return (done.out + done.err).strip()
