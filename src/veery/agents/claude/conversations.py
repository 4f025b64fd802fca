"""All of Claude Code's conversations, with the logs of their subagents."""

import os
from collections.abc import Callable, Iterable, Iterator

from veery.agents.claude import subagents, usage
from veery.agents.claude.folders import read_dirs
from veery.agents.claude.transcript import BULK, TITLES, passages_of
from veery.agents.common.conversations import LineConversations, listing, objects, with_passages
from veery.agents.protocols.conversations import Cursor, Excerpt, Family
from veery.config.settings import Settings
from veery.model import loose
from veery.model.loose import Json
from veery.store import status_reports
from veery.system import files

_SUFFIX = ".jsonl"


def _session_id(path: str) -> str:
    """Of a subagent's log, that of the conversation that it works for."""
    own = path.rpartition("/projects/")[2].partition("/subagents/")[0]
    return os.path.basename(own).removesuffix(_SUFFIX)


def _is_subagent(path: str) -> bool:
    within = path.rpartition("/projects/")[2]
    return "/subagents/" in within or "/agent-" in within


def _below(folder: str) -> Iterator[str]:
    """The folder, the subagents' logs in it, and the same for the folders within."""
    yield folder
    for entry in listing(folder):
        if entry.is_dir(follow_symlinks=False):
            yield from _below(entry.path)
        elif entry.name.endswith(_SUFFIX):
            yield entry.path


def _stamped(found: Iterable[str], has_report: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """What a conversation's status line has reported counts as a part of its log."""
    for path in found:
        if path.endswith(_SUFFIX) and (stamp := files.stamp(path)):
            if has_report(name := path.rpartition("/")[2].removesuffix(_SUFFIX)):
                stamp = f"{stamp} {files.stamp(status_reports.path(name))}".strip()
            yield path, stamp


class ClaudeConversations(LineConversations):
    def folders(self, settings: Settings) -> list[str]:
        return read_dirs(settings)

    def logs(self, folder: str) -> Iterator[tuple[str, str]]:
        projects, found = listing(os.path.join(folder, "projects")), list[str]()
        for entry in (entry for project in projects for entry in listing(project.path)):
            is_log = entry.name.endswith(_SUFFIX)
            found += [entry.path] if is_log else _below(subagents.folder_of(entry.path))
        return _stamped(found, status_reports.listed())

    def family(self, transcript: str) -> Family:
        folder, *inner = transcript.rsplit("/", 3)
        own = os.path.join(folder := os.path.realpath(folder or "/"), *inner)
        found = [own, *_below(subagents.folder_of(own))]
        report = status_reports.path(_session_id(own))
        return Family(folder, list(_stamped(found, lambda _: True)), [*found, report])

    def read(self, transcript: str, cursor: Cursor, *, texts: bool) -> Iterator[Excerpt]:
        report = {} if _is_subagent(transcript) else status_reports.load(_session_id(transcript))
        for excerpt in super().read(transcript, cursor, texts=texts):
            yield excerpt
            cursor = excerpt.cursor
        if report:
            yield usage.reported(Excerpt(cursor, _session_id(transcript)), report)

    def excerpt(self, path: str, batch: list[bytes], end: Cursor, texts: bool) -> Excerpt:
        has_texts, session_id = texts and not _is_subagent(path), _session_id(path)
        wanted = (
            line
            for line in batch
            if line.find(b'"tool_use_id"', 0, 600) < 0 and not line.startswith(BULK)
            if has_texts or usage.may_count(line)
        )
        entries = objects(wanted)
        if _is_subagent(path):
            if session_id.startswith("agent-") and entries:  # earlier versions keep it alongside
                session_id = loose.text(entries[0], "sessionId") or session_id
            return Excerpt(end, session_id, requests=usage.requests(entries))
        about = usage.with_counts(_about(Excerpt(end, session_id), entries), entries)
        return _with_texts(about, entries) if has_texts else about


def _about(excerpt: Excerpt, entries: list[Json]) -> Excerpt:
    def first(among: Iterable[Json], key: str) -> str:
        told = (loose.path(entry, key) for entry in among if not entry.get("isSidechain"))
        return next(filter(None, told), "")

    cwd, branch = first(entries, "cwd"), first(reversed(entries), "gitBranch")
    return excerpt._replace(cwd=cwd, branch="" if branch == "HEAD" else branch)


def _with_texts(excerpt: Excerpt, entries: list[Json]) -> Excerpt:
    titled = ((loose.text(entry, "type"), entry) for entry in entries)
    titles = {kind: loose.text(entry, TITLES[kind]) for kind, entry in titled if kind in TITLES}
    title = next((titles[kind] for kind in TITLES if titles.get(kind)), "")
    said = (
        each for entry in entries if not entry.get("isSidechain") for each in passages_of(entry)
    )
    return with_passages(excerpt._replace(title=title), said)


CONVERSATIONS = ClaudeConversations()
