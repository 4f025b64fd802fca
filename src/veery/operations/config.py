"""Shows every setting as it stands."""

import json
from typing import NamedTuple

from veery.config.catalogue import all_settings, suggestion
from veery.config.settings import Settings
from veery.model.errors import UsageError, Warn, ignore
from veery.system import checkout, paths


class Effective(NamedTuple):
    key: str
    value: object
    source: str  # a variable, the path of a file, or `default`
    default: object
    variable: str
    per_project: bool
    help: str

    @property
    def written(self) -> str:
        return json.dumps(self.value, ensure_ascii=False)


def show_config(key: str = "", warn: Warn = ignore) -> list[Effective]:
    """All settings as they stand in the current folder, or one, or a section of them."""
    settings = effective(settings_here(warn))
    if shown := [each for each in settings if not key or f"{each.key}.".startswith(f"{key}.")]:
        return shown
    raise UsageError(f"{key} is not a setting{suggestion(key)}")


def settings_here(warn: Warn = ignore) -> Settings:
    """The settings with the file of the project that holds the current folder."""
    folder = paths.current_folder()
    return Settings.load(checkout.locate(folder).worktree if folder else None, warn)


def effective(settings: Settings) -> list[Effective]:
    """Every setting with its value and source. Each bad value adds to `settings.warnings`."""
    found = []
    for key, setting in all_settings().items():
        value, source = settings.explain(setting)
        about = (_plain(setting.default), setting.variable, setting.per_project, setting.help)
        found.append(Effective(key, _plain(value), source, *about))
    return found


def _plain(value: object) -> object:
    """A value as JSON can hold it. TOML also has dates, and who wrote 15 did not write 15.0."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return json.loads(json.dumps(value, default=str))
