"""All of Codex's threads, the archived ones and those of subagents too."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from veery.agents.codex import program, thread_names
from veery.agents.common.conversations import LineConversations, objects, stamped, with_passages
from veery.agents.protocols.conversations import Cursor, Excerpt, Family
from veery.config.settings import Settings
from veery.model import loose
from veery.model.loose import Json
from veery.system import lines
from veery.system.file_cache import until_changed

_INDEX_BYTES = 8 << 20


def _thread(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl").partition("_")[0][-36:]


def _home(path: str) -> str:
    return path.rpartition("/archived_sessions/")[0] or path.rpartition("/sessions/")[0]


@until_changed
def _header(path: str) -> Json:
    first = next(loose.objects(lines.forwards(path)), {})
    fields = loose.table(first, "payload") if first.get("type") == "session_meta" else {}
    return {key: value for key, value in fields.items() if "instructions" not in key}


def _works_for(header: Json) -> str:
    """Of a subagent, the thread at the top."""
    parent = loose.text(header, "parent_thread_id")
    return parent and (loose.text(header, "session_id") or parent)


class CodexConversations(LineConversations):
    def folders(self, settings: Settings) -> list[str]:
        return [program.home()]

    def logs(self, folder: str) -> Iterator[tuple[str, str]]:
        names = thread_names.by_id(folder, _INDEX_BYTES)
        current = stamped(f"{folder}/sessions", ".jsonl", 3)
        for path, stamp in chain(current, stamped(f"{folder}/archived_sessions", ".jsonl", 0)):
            yield path, f"{stamp} {names.get(_thread(path), '')!a}"

    def family(self, transcript: str) -> Family:
        home, thread, found = _home(transcript), _thread(transcript), []
        for path, stamp in self.logs(home):
            other = _thread(path)  # an id begins with the time, and a subagent's is the later
            with suppress(FileNotFoundError):
                if other == thread or (other > thread and _works_for(_header(path)) == thread):
                    found.append((path, stamp))
        found.sort(key=lambda log: log[0] != transcript)
        today = os.path.join(home, time.strftime("sessions/%Y/%m/%d"))
        return Family(home, found, [today, *(path for path, _ in found)])

    def excerpt(self, path: str, batch: list[bytes], end: Cursor, texts: bool) -> Excerpt:
        from veery.agents.codex import rollouts, usage

        if not (header := _header(path)):
            return Excerpt(end)
        thread, top = loose.text(header, "id"), _works_for(header)
        has_texts = texts and not top
        likely = (line for line in batch if b'_call_output"' not in line[:200])
        entries = objects(likely if has_texts else filter(usage.may_count, likely))
        counted = usage.counted(thread, entries, end)
        if top:
            return Excerpt(counted.cursor, top, requests=counted.requests)
        branch = loose.text(loose.table(header, "git"), "branch")
        about = counted._replace(session_id=thread, cwd=loose.path(header, "cwd"), branch=branch)
        if not has_texts:
            return about
        title = thread_names.by_id(_home(path), _INDEX_BYTES).get(thread, "")
        said = (each for entry in entries for each in rollouts.passages_of(entry))
        return with_passages(about._replace(title=title), said)


CONVERSATIONS = CodexConversations()
