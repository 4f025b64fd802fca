"""A worker's output on disk, as numbered parts. The first part and the last two are kept."""

import os
from contextlib import suppress

from veery.system import files

GAP = b"\r\n[veery: output was left out here, to keep the log within its limit]\r\n"


def _parts(folder: str) -> list[int]:
    stems = (name.removesuffix(".log") for name in files.names_in(folder))
    return sorted(int(stem) for stem in stems if stem.isdecimal())


def _path(folder: str, part: int) -> str:
    return os.path.join(folder, f"{part}.log")


class LogWriter:
    """Never fails: a full disk must not stall or end the worker."""

    def __init__(self, folder: str, limit: int) -> None:
        self._folder = folder
        self._part_size = max(limit // 3, 1024)
        self._part = max(_parts(folder), default=0)
        self._size = 0
        with suppress(OSError):
            self._size = os.path.getsize(_path(folder, self._part))

    @property
    def position(self) -> tuple[int, int]:
        return self._part, self._size

    def write(self, data: bytes) -> None:
        with suppress(OSError):
            while data:
                if self._size >= self._part_size:
                    self._part, self._size = self._part + 1, 0
                    if self._part > 2:
                        files.remove(_path(self._folder, self._part - 2))
                flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
                descriptor = os.open(_path(self._folder, self._part), flags, 0o600)
                try:
                    written = os.write(descriptor, data[: self._part_size - self._size])
                finally:
                    os.close(descriptor)
                self._size += written
                data = data[written:]


class LogReader:
    def __init__(self, folder: str, position: tuple[int, ...] = (0, 0)) -> None:
        self._folder = folder
        self._part, self._offset = position

    def read(self) -> bytes:
        """All that has been written since the last call."""
        found = []
        for part in _parts(self._folder):
            if part < self._part:
                continue
            with suppress(FileNotFoundError), files.open_regular(_path(self._folder, part)) as file:
                if part > self._part + 1:
                    found.append(GAP)
                file.seek(self._offset if part == self._part else 0)
                found.append(file.read())
                self._part, self._offset = part, file.tell()
        return b"".join(found)
