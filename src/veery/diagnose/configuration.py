"""Checks veery's own settings."""

from collections.abc import Iterator

from veery.config.keys.fleet import DEBUG, PROJECT_DIRS
from veery.diagnose.finding import Finding, Status, Subject
from veery.fleet.projects import repositories
from veery.operations.config import effective, settings_here
from veery.system import paths


def settings(subject: Subject) -> Iterator[Finding]:
    loaded = settings_here()
    about_files = list(loaded.warnings)
    values = effective(loaded)
    for warning in loaded.warnings:
        if warning not in about_files:
            yield Finding(Status.BROKEN, warning, "Correct that value, or remove it.")
        elif any(warning.startswith(error.cause) for error in loaded.unreadable):
            yield Finding(Status.BROKEN, warning, "Correct the file.")
        else:
            yield Finding(Status.NOTE, warning)
    yield Finding(
        Status.OK,
        f"your settings go in {paths.tilde(paths.config_file())}",
        details=[f"{s.key} = {s.written} ({paths.tilde(s.source)})" for s in values],
        data={"settings": [{"key": s.key, "value": s.value, "source": s.source} for s in values]},
    )
    if loaded.get(DEBUG):
        log = paths.tilde(paths.state("logs", "hooks.log"))
        yield Finding(Status.NOTE, f"debug is on: hook events are logged to {log}")


def projects(subject: Subject) -> Iterator[Finding]:
    faults: list[str] = []
    found = repositories(subject.settings, faults.append)
    for fault in faults:
        yield Finding(Status.NOTE, fault, f"Create it, or take it out of {PROJECT_DIRS.key}.")
    folders = ", ".join(map(paths.tilde, subject.settings.get(PROJECT_DIRS)))
    number = f"{len(found)} {'repository' if len(found) == 1 else 'repositories'}"
    yield Finding(
        Status.OK,
        f"{number} under {folders}" if folders else f"{PROJECT_DIRS.key} is not set",
        details=[paths.tilde(place.project_path) for place in found],
        data={"repositories": [{"name": p.project, "path": p.project_path} for p in found]},
    )
