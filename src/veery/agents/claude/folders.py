"""Where Claude Code keeps its files. `veery log` imports this, so it must stay light."""

import os

from veery.config.keys.fleet import CLAUDE_CONFIG_DIRS
from veery.config.settings import Settings
from veery.system import paths

CONFIG_VARIABLE = "CLAUDE_CONFIG_DIR"


def default_config_dir() -> str:
    return os.path.join(paths.home(), ".claude")


def config_dirs(settings: Settings) -> list[str]:
    """The folder that a `claude` started here would use, then those in the config."""
    own = paths.absolute(os.environ.get(CONFIG_VARIABLE) or default_config_dir())
    return list(dict.fromkeys(map(os.path.realpath, (own, *settings.get(CLAUDE_CONFIG_DIRS)))))


def read_dirs(settings: Settings) -> list[str]:
    """The config folders to search for agents. The default one always counts."""
    return list(dict.fromkeys([*config_dirs(settings), os.path.realpath(default_config_dir())]))


def state_file(config_dir: str) -> str:
    """The path of `.claude.json`: beside the default folder, or in one that the variable names."""
    named = os.environ.get(CONFIG_VARIABLE)
    is_named = named and os.path.realpath(paths.absolute(named)) == config_dir
    beside = config_dir == os.path.realpath(default_config_dir()) and not is_named
    return os.path.join(paths.home() if beside else config_dir, ".claude.json")
