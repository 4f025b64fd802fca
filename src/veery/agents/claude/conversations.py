"""All of Claude Code's conversations, without those of subagents."""

import os
from collections.abc import Iterable, Iterator

from veery.agents.claude.folders import read_dirs
from veery.agents.common.conversations import LineConversations, stamped, with_passages
from veery.agents.protocols.conversations import Excerpt
from veery.config.settings import Settings
from veery.model import loose
from veery.model.loose import Json


class ClaudeConversations(LineConversations):
    def folders(self, settings: Settings) -> list[str]:
        return read_dirs(settings)

    def logs(self, folder: str) -> Iterator[tuple[str, str]]:
        return stamped(os.path.join(folder, "projects"), ".jsonl", 1)

    def may_matter(self, line: bytes) -> bool:
        from veery.agents.claude.transcript import BULK

        return not line.startswith(BULK) and b'"tool_use_id"' not in line[:600]

    def excerpt(self, path: str, entries: Iterable[Json], position: int) -> Excerpt:
        from veery.agents.claude import transcript
        from veery.agents.common.logs import Passage

        passages: list[Passage] = []
        titles, cwd, branch = dict[str, str](), "", ""
        for entry in entries:
            if (kind := loose.text(entry, "type")) in transcript.TITLES:
                titles[kind] = loose.text(entry, transcript.TITLES[kind])
            elif not entry.get("isSidechain"):
                passages += transcript.passages_of(entry)
                cwd, branch = (
                    cwd or loose.path(entry, "cwd"),
                    loose.text(entry, "gitBranch") or branch,
                )
        title = next((titles[kind] for kind in transcript.TITLES if titles.get(kind)), "")
        session_id = os.path.basename(path).removesuffix(".jsonl")
        about = Excerpt(
            position, (), session_id, title, "", cwd, "" if branch == "HEAD" else branch
        )
        return with_passages(about, passages)


CONVERSATIONS = ClaudeConversations()
