"""Activity, loops and overlaps in words. Their JSON may be another host's, so none is trusted."""

from collections.abc import Mapping

from veery.model import loose
from veery.model.loose import Json
from veery.model.text import count, one_line

_FILES_NAMED = 5


def skill_words(activity: Json) -> str:
    skill = loose.text(activity, "skill")
    return one_line(f"/{skill} {loose.text(activity, 'skill_args')}") if skill else ""


def loop_words(loop: Json) -> str:
    """Such as `ralph 3/10 running`."""
    numbers = (loose.number(loop, key) for key in ("iteration", "max_iterations"))
    rounds = "/".join(f"{number:.0f}" for number in numbers if number is not None)
    status = loose.text(loop, "status")
    gone = loop.get("alive") is False and status not in ("done", "stopped")
    return one_line(f"ralph {rounds} {status}{' (process gone)' * gone}") if loop else ""


def file_words(listed: object) -> str:
    names = [one_line(str(name), 80) for name in listed] if isinstance(listed, list) else []
    more = len(names) - _FILES_NAMED
    return ", ".join(names[-_FILES_NAMED:]) + f" and {more} more" * (more > 0)


def _overlap_words(overlaps: list[Json]) -> str:
    files = {loose.text(overlap, "path") for overlap in overlaps}
    conflicts = {loose.text(overlap, "path") for overlap in overlaps if overlap.get("conflict")}
    if conflicts:
        return f"{count(len(conflicts), 'file')} would conflict"
    return count(len(files), "overlap") if files else ""


def labels(extras: Mapping[str, object]) -> list[str]:
    fields = dict(extras)
    activity = loose.table(fields, "activity")
    stale = activity.get("stale") is True
    said = one_line(loose.text(activity, "broadcast"))
    words = (
        _overlap_words(loose.tables(fields, "overlaps")),
        loop_words(loose.table(fields, "ralph")),
        said and f"“{said}”{' (stale)' * stale}",
        "" if stale else one_line(skill_words(activity), 50),
    )
    return [each for each in words if each]


def particulars(extras: Mapping[str, object]) -> list[str]:
    """Lines that go beyond the labels."""
    fields = dict(extras)
    task = loose.text(loose.table(fields, "ralph"), "task")
    edited = file_words(loose.table(fields, "activity").get("modified_files"))
    overlaps = [
        loose.text(each, "path")
        + (" would conflict with " if each.get("conflict") else " is also changed in ")
        + loose.text(each, "with")
        for each in loose.tables(fields, "overlaps")[:_FILES_NAMED]
    ]
    lines = (task and f"loop: {task}", edited and f"edited: {edited}", *overlaps)
    return [one_line(line, 400) for line in lines if line]
