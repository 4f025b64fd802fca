"""Reads the settings: the environment beats a project's file, which beats the user's."""

import os
from typing import NamedTuple, TypeVar

from veery.config.setting import Setting
from veery.model.errors import VeeryError, Warn, ignore
from veery.model.loose import Json
from veery.system import files, paths

T = TypeVar("T")


class Layer(NamedTuple):
    path: str
    values: Json
    of_project: bool = False


class Settings:
    """A bad value never stops a command: it adds to `warnings`, and the default is used."""

    def __init__(self, layers: list[Layer] | None = None, warn: Warn = ignore) -> None:
        self.layers, self._warn = layers or [], warn
        self.warnings: list[str] = []
        self.unreadable: list[VeeryError] = []

    @classmethod
    def load(cls, worktree: str | None = None, warn: Warn = ignore) -> "Settings":
        """The user's settings, with those of the project checked out at `worktree`."""
        settings = cls(warn=warn)
        if worktree:
            settings._add(os.path.join(worktree, paths.PROJECT_FILE), of_project=True)
        settings._add(paths.config_file(), of_project=False)
        return settings

    @classmethod
    def with_project(cls, source: str, content: bytes, warn: Warn = ignore) -> "Settings":
        """The same for a project's file that is not checked out. `source` says where it is from."""
        settings = cls(warn=warn)
        settings._add(source, of_project=True, content=content)
        settings._add(paths.config_file(), of_project=False)
        return settings

    def _add(self, path: str, *, of_project: bool, content: bytes | None = None) -> None:
        if content is None and not os.path.exists(path):
            return
        import tomllib

        from veery.config.catalogue import misplaced_keys

        try:
            content = files.read_bytes(path, 1 << 20) if content is None else content
            values = tomllib.loads(content.decode("utf-8-sig"))
        except OSError as error:
            cause = f"cannot read {files.describe(error)}"
        except UnicodeDecodeError:
            cause = f"{path} is not saved as UTF-8"
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            cause = f"{path} is not valid TOML: {error}"
        else:
            self.layers.append(Layer(path, values, of_project))
            for note in misplaced_keys(values, of_project):
                self._add_warning(f"{path}: {note}")
            return
        self.unreadable.append(VeeryError(cause, "Correct the file, then try again."))
        self._add_warning(f"{cause}; its settings are not used")

    def _add_warning(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
            self._warn(warning)

    def require_readable(self) -> "Settings":
        """Raise if a file is unreadable: a command that changes things must not use defaults."""
        if self.unreadable:
            raise self.unreadable[0]
        return self

    def get(self, setting: Setting[T]) -> T:
        return self.explain(setting)[0]

    def require(self, setting: Setting[T]) -> T:
        """Like `get`, for a setting whose default must not stand in for a bad value."""
        given, source = self._given(setting)
        try:
            return setting.default if given is None else setting.parse(given)
        except ValueError as error:
            raise VeeryError(f"{source}: {setting.key} must be {error}, not {given!r}") from None

    def is_from_project(self, setting: Setting[T]) -> bool:
        source = self.explain(setting)[1]
        return any(layer.of_project and layer.path == source for layer in self.layers)

    def explain(self, setting: Setting[T]) -> tuple[T, str]:
        """The value, and where it came from: a variable, a file, or `default`."""
        given, source = self._given(setting)
        if given is None:
            return setting.default, "default"
        try:
            return setting.parse(given), source
        except ValueError as error:
            warning = f"{source}: {setting.key} must be {error}, not {given!r}; using the default"
            self._add_warning(warning)
            return setting.default, "default"

    def _given(self, setting: Setting[T]) -> tuple[object, str]:
        if value := os.environ.get(setting.variable):
            return value, setting.variable
        for layer in self.layers:
            found: object = layer.values if setting.per_project or not layer.of_project else None
            for part in setting.key.split("."):
                found = found.get(part) if isinstance(found, dict) else None
            if found is not None:
                return found, layer.path
        return None, ""
