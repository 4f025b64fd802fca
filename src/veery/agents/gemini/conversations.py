"""All of Gemini CLI's conversations. Earlier versions keep each as one JSON document."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from veery.agents.common.conversations import LineConversations, stamped, with_passages
from veery.agents.gemini import program
from veery.agents.protocols.conversations import Excerpt
from veery.config.settings import Settings
from veery.model import loose
from veery.model.loose import Json
from veery.system import files, lines

_MAX_DOCUMENT = 16 << 20


class GeminiConversations(LineConversations):
    def folders(self, settings: Settings) -> list[str]:
        return [program.folder()]

    def logs(self, folder: str) -> Iterator[tuple[str, str]]:
        for project in files.names_in(f"{folder}/tmp"):
            yield from stamped(f"{folder}/tmp/{project}/chats", (".jsonl", ".json"), 0)

    def read(self, transcript: str, position: int) -> Iterator[Excerpt]:
        if transcript.endswith(".jsonl"):
            yield from super().read(transcript, position)
            return
        with suppress(ValueError):
            whole = loose.parse_object(files.read_bytes(transcript, _MAX_DOCUMENT))
            yield self._excerpt(
                transcript, whole, [{"$set": whole}, *loose.tables(whole, "messages")], 0
            )

    def excerpt(self, path: str, entries: Iterable[Json], position: int) -> Excerpt:
        return self._excerpt(path, next(loose.objects(lines.forwards(path)), {}), entries, position)

    def _excerpt(self, path: str, header: Json, entries: Iterable[Json], position: int) -> Excerpt:
        from veery.agents.gemini import chats

        if header.get("kind") == "subagent":
            return Excerpt(position)
        title, cwd, messages = "", "", {}
        for entry in entries:
            title = loose.text(loose.table(entry, "$set"), "summary") or title
            messages[loose.text(entry, "id")] = list(chats.passages_of(entry))
        with suppress(OSError):
            root = os.path.join(os.path.dirname(os.path.dirname(path)), ".project_root")
            cwd = os.fsdecode(files.read_bytes(root)).strip()
        session_id = loose.text(header, "sessionId") or os.path.basename(path)
        passages = (each for message in messages.values() for each in message)
        return with_passages(Excerpt(position, (), session_id, title, "", cwd), passages)


CONVERSATIONS = GeminiConversations()
