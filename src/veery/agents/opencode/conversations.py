"""All of OpenCode's sessions, without those of subagents. A position counts messages."""

import os
from collections.abc import Iterator
from contextlib import closing

from veery.agents.common.conversations import with_passages
from veery.agents.opencode import program
from veery.agents.protocols.conversations import Conversations, Excerpt
from veery.config.settings import Settings


class OpenCodeConversations(Conversations):
    def folders(self, settings: Settings) -> list[str]:
        return [program.data_folder()]

    def logs(self, folder: str) -> Iterator[tuple[str, str]]:
        is_own = folder == program.data_folder()
        if os.path.exists(path := program.database() if is_own else f"{folder}/opencode.db"):
            from veery.agents.opencode.database import Database

            with closing(Database(path)) as database:
                yield from ((f"{path}#{id}", stamp) for id, stamp in database.stamps())

    def read(self, transcript: str, position: int) -> Iterator[Excerpt]:
        from veery.agents.opencode import database

        path, _, session = transcript.rpartition("#")
        with closing(database.Database(path)) as stored:
            log = stored.session(session)
        if log:
            passages, position = database.passages_from(transcript, position)
            yield with_passages(Excerpt(position, (), session, log.name, "", log.cwd), passages)

    def fingerprint(self, transcript: str, position: int) -> str:
        from veery.agents.opencode.database import Database

        path, _, session = transcript.rpartition("#")
        with closing(Database(path)) as stored:
            last = stored.messages(session, 1, "asc", position - 1) if position else []
        return "".join(message.id for message in last)


CONVERSATIONS = OpenCodeConversations()
