"""Lays out an agent's diff for the page, with the comments on it."""

from collections.abc import Collection, Iterator, Sequence

from veery.model.agent import Agent
from veery.model.comments import Comment
from veery.model.loose import Json
from veery.model.patch import Line, Section, sections
from veery.model.process import short_id
from veery.model.text import plain, unhidden, visible
from veery.operations import review
from veery.operations.diff import diff
from veery.web import markup

LINES_AT_FIRST, LINES_OF_A_FILE, MAX_FILES = 1500, 10_000, 1000


def comment_id(comment: Comment) -> str:
    return short_id(repr(comment))


def laid_out(agent: Agent, opened: Collection[str], *, only_new: bool) -> Json:
    """Small files come with their lines, and so do those whose key is in `opened`."""
    kept = review.load(agent)
    found = diff(agent, since=kept.snapshot if only_new else "")
    every, files, room = sections(found.diff), [], LINES_AT_FIRST
    for section in every[:MAX_FILES]:
        key, size = short_id(section.path), section.hunks.count("\n")
        comments = [each for each in kept.comments if each.path == section.path]
        is_open = bool(comments) or key in opened or size <= room
        room -= size * (size <= room)
        files.append({"key": key, **_file(section, comments, is_open=is_open)})
    paths = {section.path for section in every[:MAX_FILES]}
    return {
        "base": visible(found.base),
        "snapshot": found.snapshot,
        "was_reviewed": bool(kept.snapshot),
        "files": files,
        "more_files": len(every) - len(files),
        "elsewhere": [_comment(each, None) for each in kept.comments if each.path not in paths],
        "comments": len(kept.comments),
    }


def _file(section: Section, comments: Sequence[Comment], *, is_open: bool) -> Json:
    lines = section.lines() if is_open else []
    added, removed = section.counts
    return {
        "path": section.path,
        "name": visible(section.path).replace("\n", "\\n"),
        "note": visible(section.note),
        "added": added,
        "removed": removed,
        "lines": list(_lines(section.path, lines[:LINES_OF_A_FILE])) if is_open else None,
        "more_lines": len(lines[LINES_OF_A_FILE:]),
        "comments": [_comment(each, each.find(lines[:LINES_OF_A_FILE])) for each in comments],
    }


def _lines(path: str, lines: Sequence[Line]) -> Iterator[list[object]]:
    """Each is a `Line` and what to show for it."""
    language = markup.language_of(path) if lines else ""
    for line in lines:
        text = unhidden(line.text)
        yield [*line, markup.code(text[1:], language) if line.is_code else [text]]


def _comment(comment: Comment, span: range | None) -> Json:
    about = {"id": comment_id(comment), "text": plain(comment.text)}
    return about | {"place": visible(comment.place), "below": span[-1] if span else None}


def renumbered(agent: Agent) -> dict[Comment, Comment]:
    """Each stored comment, with the numbers that its lines have now."""
    comments = review.load(agent).comments
    paths = {comment.path for comment in comments}
    lines = {s.path: s.lines() for s in sections(diff(agent, quick=True).diff) if s.path in paths}
    return {comment: comment.moved_within(lines.get(comment.path, ())) for comment in comments}
