"""The keys of a Codex, by `tui.keymap` in its layers of settings."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

from veery.agents.codex import program
from veery.agents.common import keys
from veery.agents.protocols.driver import Action, Binding, Setup
from veery.model import loose
from veery.model.errors import VeeryError
from veery.model.loose import Json
from veery.system import files, paths

_SYSTEM = "/etc/codex"
_LEADER = "ctrl-x"
_NAMES = {  # of several, the first that is set counts
    Action.SUBMIT: "composer.submit global.submit",
    Action.INTERRUPT: "chat.interrupt_turn",
    Action.ERASE_RIGHT: "editor.kill_line_end",
    Action.ERASE_LEFT: "editor.kill_line_start",
    Action.BACKSPACE: "editor.delete_backward",
    Action.CHOOSE: "list.accept",
    Action.DISMISS: "list.cancel",
    Action.UP: "list.move_up",
    Action.DOWN: "list.move_down",
    Action.LEFT: "list.move_left",
    Action.RIGHT: "list.move_right",
}


def bindings(setup: Setup) -> dict[Action, Binding]:
    given: dict[str, tuple[list[str], str]] = {}
    for source, layer in _layers(setup):
        keymap = loose.table(loose.table(layer, "tui"), "keymap")
        for context in keymap:
            for name, value in (table := loose.table(keymap, context)).items():
                specs = [value] if isinstance(value, str) else loose.texts(table, name)
                given[f"{context}.{name}"] = specs, source
    leader = next(iter(given.get("global.leader", ([_LEADER], ""))[0]), "none")
    found = {}
    for action, names in _NAMES.items():
        if name := next((name for name in names.split() if name in given), ""):
            specs, source = given[name]
            chords = [_chord(spec.replace("leader", leader)) for spec in specs]
            found[action] = chords, keys.setting(f"tui.keymap.{name}", source)
    return keys.bindings(found)


def _chord(spec: str) -> keys.Chord:
    return keys.chord(re.sub(r"(?<=\w)-", "+", spec.replace("page-", "page")))


def _layers(setup: Setup) -> Iterator[tuple[str, Json]]:
    """Each source with its settings, the weakest first."""
    words = program.SYNTAX.split(setup.argv)[1]
    own = [f"{_SYSTEM}/config.toml", f"{setup.config_dir}/config.toml"]
    if profile := program.SYNTAX.value(words, "-p", "--profile"):
        own.append(f"{setup.config_dir}/{profile}.config.toml")
    projects: Json = {}
    for path in own:
        yield path, (layer := _read(path))
        projects |= loose.table(layer, "projects")
    folders = keys.folders_down_to(setup.cwd)
    root = max((n for n, f in enumerate(folders) if os.path.exists(f"{f}/.git")), default=-1)
    for folder in folders[root:]:
        deciders = (loose.table(projects, each) for each in (folder, folders[root], setup.project))
        if next(filter(None, deciders), {}).get("trust_level") == "trusted":
            yield (path := f"{folder}/.codex/config.toml"), _read(path)
    for group in program.SYNTAX.groups(words):
        if override := program.SYNTAX.value(group, "-c", "--config"):
            yield "its option -c", _override(override)
    yield (path := f"{_SYSTEM}/managed_config.toml"), _read(path)


def _read(path: str) -> Json:
    try:
        return tomllib.loads(files.read_bytes(path).decode("utf-8-sig"))
    except OSError:
        return {}
    except ValueError as error:  # Codex would not start with it, so it has changed since
        cause = f"cannot tell which keys Codex takes: {paths.tilde(path)} is not TOML ({error})"
        raise VeeryError(cause, "Correct the file.") from None


def _override(text: str) -> Json:
    """A value that is not TOML counts as a string."""
    name, _, value = text.partition("=")
    for spelling in (value, f"'{value}'"):
        with suppress(ValueError):
            return tomllib.loads(f"{name}={spelling}")
    return {}
