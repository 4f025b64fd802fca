"""Reads conversations that are kept as files of JSON lines."""

import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress

from veery.agents.protocols.conversations import Conversations, Excerpt
from veery.model import loose
from veery.model.loose import Json
from veery.system import files, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from veery.agents.common.logs import Passage

_BATCH_BYTES = 4 << 20
_SAMPLE_BYTES = 256


def stamped(folder: str, suffix: str | tuple[str, ...], depth: int) -> Iterator[tuple[str, str]]:
    """The files that are `depth` folders down, each with its size and time."""
    with (
        suppress(FileNotFoundError, NotADirectoryError, PermissionError),
        os.scandir(folder) as listed,
    ):
        for entry in listed:
            if depth:
                yield from stamped(entry.path, suffix, depth - 1)
            elif entry.name.endswith(suffix):
                with suppress(OSError):
                    status = entry.stat()
                    yield entry.path, f"{status.st_size} {status.st_mtime_ns}"


def with_passages(excerpt: Excerpt, passages: "Iterable[Passage]") -> Excerpt:
    from veery.agents.common.logs import Role

    said = [each for each in passages if each.role in (Role.PROMPT, Role.REPLY) and each.text]
    return excerpt._replace(
        texts=tuple(each.text for each in said),
        prompt=next((each.text for each in said if each.role is Role.PROMPT), ""),
        at=max((each.at for each in said), default=0),
    )


class LineConversations(Conversations, ABC):
    @abstractmethod
    def excerpt(self, transcript: str, entries: Iterable[Json], position: int) -> Excerpt: ...

    def may_matter(self, line: bytes) -> bool:
        """Spares the parsing of the lines that hold most of a log's bytes."""
        return True

    def read(self, transcript: str, position: int) -> Iterator[Excerpt]:
        for batch, end in lines.batches_from(transcript, position, _BATCH_BYTES):
            yield self.excerpt(transcript, loose.objects(filter(self.may_matter, batch)), end)

    def fingerprint(self, transcript: str, position: int) -> str:
        with files.open_regular(transcript) as file:
            size = min(position, _SAMPLE_BYTES)
            return str(zlib.crc32(os.pread(file.fileno(), size, position - size)))
