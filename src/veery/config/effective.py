"""Every setting as it stands, for showing."""

import json
from typing import NamedTuple

from veery.config.catalogue import all_settings
from veery.config.settings import Settings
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


def settings_here() -> Settings:
    """With the file of the project that holds the current folder."""
    folder = paths.current_folder()
    return Settings.load(checkout.locate(folder).worktree if folder else None)


def effective(settings: Settings) -> list[Effective]:
    """Each bad value adds to `settings.warnings`."""
    found = []
    for key, setting in all_settings().items():
        value, source = settings.explain(setting)
        about = (_plain(setting.default), setting.variable, setting.per_project, setting.help)
        found.append(Effective(key, _plain(value), source, *about))
    return found


def _plain(value: object) -> object:
    """As JSON can hold it. TOML also has dates, and a user who wrote 15 did not write 15.0."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return json.loads(json.dumps(value, default=str))
