"""Private folders, atomic writes and locks."""

import errno
import fcntl
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import DEFAULT_BUFFER_SIZE, BufferedReader, FileIO

from veery.model.errors import TimedOut, Warn

CLOCK_TICK_S = 0.02  # by which a file's time can be behind
SETTLED_S = 0.1  # a file that is younger can change again without a new time


def make_folder(path: str) -> None:
    """Create `path` and its missing parents, each for this user alone."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(os.path.abspath(path)))
        with suppress(FileExistsError):
            os.mkdir(path, 0o700)


def names_in(folder: str) -> list[str]:
    """The entries of a folder that need not exist, without dot files and unfinished writes."""
    try:
        return [name for name in os.listdir(folder) if not name.startswith(".")]
    except (FileNotFoundError, NotADirectoryError):
        return []


def readable_names_in(folder: str, warn: Warn) -> list[str]:
    """The entries of a folder that a command can do without. A failure is only a warning."""
    try:
        return names_in(folder)
    except OSError as error:
        warn(f"cannot read {describe(error)}")
        return []


def modified_at(path: str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return None


def stamp(path: str) -> str:
    """A text that changes when the file does. It is empty if there is no such file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


def _open_regular(path: str) -> tuple[int, int]:
    """The descriptor and the size. A named pipe in its place is an error, not an endless wait."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        cause = errno.EISDIR if stat.S_ISDIR(status.st_mode) else 0
        raise OSError(cause, os.strerror(cause) if cause else "not a regular file", path)
    return descriptor, status.st_size


def open_regular(path: str, buffer_size: int = DEFAULT_BUFFER_SIZE) -> BufferedReader:
    return BufferedReader(FileIO(_open_regular(path)[0]), buffer_size)


def read_bytes(path: str, limit: int = 4 << 20) -> bytes:
    """The file's content. Raises OSError, also for a file of more than `limit` bytes."""
    descriptor, size = _open_regular(path)
    with open(descriptor, "rb", buffering=0) as file:
        if size > limit:
            raise OSError(0, f"larger than the limit of {limit >> 10} KB", path)
        return file.readall()


def write_atomic(
    path: str, data: bytes, *, mode: int = 0o600, durable: bool = False, at: float | None = None
) -> None:
    """Replace a file so that readers see the old or the new. `durable` survives a power cut.

    It is dated `at`. A symlink at `path` is replaced: resolve it first to keep it.
    """
    folder, name = os.path.split(path)
    make_folder(folder)
    temporary = os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    try:
        with _naming(path), open(os.open(temporary, flags, 0o600), "wb") as file:
            os.fchmod(file.fileno(), mode)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if at is not None:
            os.utime(temporary, (at, at))
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def touch(path: str, at: float) -> None:
    """Date a file, which is empty if it is new."""
    try:
        os.utime(path, (at, at))
    except FileNotFoundError:
        write_atomic(path, b"", at=at)


def overwrite(path: str, data: bytes) -> None:
    """Rewrite a text file that cannot be replaced. Blank lines make up the difference in
    length for a moment, so that a full disk or a kill leaves the old text or the new."""
    with _naming(path), open(path, "r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            while (missing := len(data) - file.tell()) > 0:
                file.write(b"\n" * missing)
        except OSError:
            file.truncate(size)
            raise
        os.pwrite(file.fileno(), data.ljust(size, b"\n"), 0)
        file.truncate(len(data))


@contextmanager
def _naming(path: str) -> Iterator[None]:
    """A write that fails names no file, or only the temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def append(path: str, data: bytes) -> None:
    """Append in one `write`, so that simultaneous appends do not interleave."""
    make_folder(os.path.dirname(path))
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    with _naming(path), open(os.open(path, flags, 0o600), "ab") as file:
        file.write(data)


def append_capped(path: str, data: bytes, limit: int) -> None:
    """Append to a log. At `limit` bytes it moves to `path.1`, in place of the one before."""
    with suppress(FileNotFoundError):
        if os.stat(path).st_size >= limit:
            os.replace(path, f"{path}.1")
    append(path, data)


def remove(path: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(path)


class LockHeld(TimedOut):
    code = "locked"


@contextmanager
def lock(path: str, timeout_s: float = 10) -> Iterator[None]:
    """Hold `path`, a file that serves only as a lock. It is released when its holder dies."""
    make_folder(os.path.dirname(path))
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline, pause = time.monotonic() + timeout_s, 0.002
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise LockHeld(
                        f"another veery process holds {path}",
                        "Try again. If it stays so, resume or end that process.",
                    ) from None
                time.sleep(pause := min(pause * 1.1, 0.02))
        yield
    finally:
        os.close(descriptor)


def is_locked(path: str) -> bool:
    """Whether some process holds this `lock`."""
    try:
        with open_regular(path) as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def describe(error: OSError) -> str:
    """The path and the cause, without an error number."""
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else cause
