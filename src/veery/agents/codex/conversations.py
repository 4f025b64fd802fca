"""All of Codex's threads, the archived ones too, without those of subagents."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain

from veery.agents.codex import program, thread_names
from veery.agents.common.conversations import LineConversations, stamped, with_passages
from veery.agents.protocols.conversations import Excerpt
from veery.config.settings import Settings
from veery.model import loose
from veery.model.loose import Json
from veery.system import lines

_INDEX_BYTES = 8 << 20


class CodexConversations(LineConversations):
    def folders(self, settings: Settings) -> list[str]:
        return [program.home()]

    def logs(self, folder: str) -> Iterator[tuple[str, str]]:
        names = thread_names.by_id(folder, _INDEX_BYTES)
        current = stamped(f"{folder}/sessions", ".jsonl", 3)
        for path, stamp in chain(current, stamped(f"{folder}/archived_sessions", ".jsonl", 0)):
            thread = os.path.basename(path).removesuffix(".jsonl").partition("_")[0][-36:]
            yield path, f"{stamp} {names.get(thread, '')!a}"

    def may_matter(self, line: bytes) -> bool:
        return b'_call_output"' not in line[:200]

    def excerpt(self, path: str, entries: Iterable[Json], position: int) -> Excerpt:
        from veery.agents.codex import rollouts

        first = next(loose.objects(lines.forwards(path)), {})
        header = loose.table(first, "payload") if first.get("type") == "session_meta" else {}
        if not header or header.get("parent_thread_id"):
            return Excerpt(position)
        home = path.rpartition("/archived_sessions/")[0] or path.rpartition("/sessions/")[0]
        thread, branch = loose.text(header, "id"), loose.text(loose.table(header, "git"), "branch")
        about = Excerpt(
            position,
            (),
            thread,
            thread_names.by_id(home, _INDEX_BYTES).get(thread, ""),
            "",
            loose.path(header, "cwd"),
            branch,
        )
        return with_passages(
            about, (each for entry in entries for each in rollouts.passages_of(entry))
        )


CONVERSATIONS = CodexConversations()
