"""A kind of stored JSON file, with its version, migrations, lock and handling of damage.

Every write is atomic. A file of a later version is never rewritten or removed. A damaged file
counts as absent, and is kept as `NAME.damaged-CHECKSUM` before it is replaced.
"""

import json
import zlib
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import AbstractContextManager, suppress

from veery.model import loose
from veery.model.errors import MALFORMED, Damaged, TooNew, VeeryError, Warn
from veery.model.loose import Json
from veery.system import files, paths

TYPE_CHECKING = False  # `typing` is too slow for the status line to import
if TYPE_CHECKING:
    from typing import Any, Generic, TypeVar

    T = TypeVar("T")
else:
    T, Generic = None, {None: object}

DAMAGED = ".damaged-"


class Format(Generic[T]):
    """`pattern` is the path in the state folder, and `lock` the name of its lock.

    In both, `{key}` tells one file from another. With `{version}` in the path, each version has
    files of its own. `record` is a named tuple, or `Json`. Each migration takes a document to the
    next version, so adding one raises the version.
    """

    def __init__(
        self,
        pattern: str,
        record: "type[T]",
        *,
        lock: str = "state",
        migrations: Sequence[Callable[[Json], Json]] = (),
        durable: bool = False,
        cached: bool = False,
        limit: int = 16 << 20,
    ) -> None:
        self.version = len(migrations) + 1
        self._pattern = pattern.replace("{version}", str(self.version))
        self._record, self._lock, self._limit = record, lock, limit
        self._migrations, self._durable = migrations, durable
        self._read: Callable[[str], T] = self._read_file
        if cached:  # for a long-lived process. What is read is then shared: do not change it.
            from veery.system.file_cache import until_changed

            self._read = until_changed(self._read)

    def path(self, key: str = "") -> str:
        return paths.state(self._pattern.replace("{key}", key))

    def list(self) -> dict[str, str]:
        """The path of each file, by its key. Raises OSError."""
        folder, _, suffix = self.path("{key}").rpartition("{key}")
        names = (name for name in files.names_in(folder) if name.endswith(suffix))
        return {name.removesuffix(suffix): folder + name for name in names}

    def encode(self, value: "T") -> bytes:
        """The content of a file, or one line of a log."""
        fields: Any = value
        if self._record != Json:
            from veery.model.codec import to_json

            fields = to_json(value, stored=True)
        text = json.dumps({"version": self.version, **fields}, separators=(",", ":"))
        return f"{text}\n".encode()

    def decode(self, data: bytes, source: str = "the file") -> "T":
        """A document without a version is of the first. Raises Damaged or TooNew."""
        try:
            document: Any = loose.parse_object(data)
            version = loose.number(document, "version") or 1
            if version > self.version:
                raise TooNew(f"{source} was written by a newer veery", "Upgrade veery to read it.")
            document.pop("version", None)
            for migrate in self._migrations[max(int(version), 1) - 1 :]:
                document = migrate(document)
            if self._record != Json:
                from veery.model.codec import from_json

                document = from_json(self._record, document)
        except MALFORMED as error:
            raise Damaged(f"{source} is damaged: {error}") from None
        value: T = document
        return value

    def _read_file(self, path: str) -> "T":
        return self.decode(files.read_bytes(path, self._limit), path)

    def read(self, key: str = "", path: str = "") -> "T | None":
        """The stored value, or None without a file. Raises Damaged, TooNew or VeeryError."""
        try:
            return self._read(path or self.path(key))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise VeeryError(f"cannot read {files.describe(error)}") from None

    def load(self, key: str = "", warn: Warn | None = None, path: str = "") -> "T | None":
        """Like `read`, for a file that a command can do without: a failure gives None.

        A damaged file is moved aside only if there is somebody to `warn`.
        """
        try:
            return self.read(key, path)
        except VeeryError as error:
            if warn is not None:
                warn(error.cause + (self._move_aside(key) if isinstance(error, Damaged) else ""))
        return None

    def _move_aside(self, key: str) -> str:
        with suppress(OSError, VeeryError), self.locked(key, timeout_s=0):
            try:
                self.read(key)  # a writer may have replaced it since
            except Damaged:
                kept = self.keep_damaged(key)
                files.remove(self.path(key))
                return f"; it is kept as {kept}"
        return ""

    def keep_damaged(self, key: str = "") -> str:
        """Copy the file, and return the path of the copy."""
        data = files.read_bytes(self.path(key), self._limit)
        files.write_atomic(kept := f"{self.path(key)}{DAMAGED}{zlib.crc32(data):08x}", data)
        return kept

    def load_all(
        self, warn: Warn, keys: Iterable[str] | None = None, but: Container[str] = ()
    ) -> "dict[str, T]":
        """The values of all files that can be read, or of those with these keys."""
        try:
            wanted = self.list() if keys is None else dict.fromkeys(keys, "")
        except OSError as error:
            warn(f"cannot read {files.describe(error)}")
            return {}
        loaded = (
            (key, self.load(key, warn, path)) for key, path in wanted.items() if key not in but
        )
        return {key: value for key, value in loaded if value is not None}

    def save(self, value: "T", key: str = "") -> None:
        """Write the file if that changes it. Raises TooNew, VeeryError or OSError."""
        data = self.encode(value)
        try:
            if (before := self.read(key)) is not None and self.encode(before) == data:
                return
        except Damaged:
            self.keep_damaged(key)
        files.write_atomic(self.path(key), data, durable=self._durable)

    def remove(self, key: str = "") -> None:
        with suppress(TooNew):
            with suppress(Damaged):
                self.read(key)
            files.remove(self.path(key))

    def locked(self, key: str = "", timeout_s: float = 10) -> AbstractContextManager[None]:
        """The lock to hold from reading a file to writing it."""
        return files.lock(paths.state("locks", self._lock.replace("{key}", key)), timeout_s)

    def update(
        self, change: "Callable[[T | None], T]", key: str = "", timeout_s: float = 10
    ) -> "T":
        """Store and return what `change` makes of the present value, under the lock."""
        with self.locked(key, timeout_s):
            self.save(value := change(self.load(key)), key)
        return value
