"""The failures that a user is told about. Each has a stable `code`, and an exit code."""

from collections.abc import Callable, Iterable

Warn = Callable[[str], object]  # takes the text of a warning


def ignore(warning: str) -> None:
    """The `Warn` of a caller that has nobody to tell."""


class VeeryError(Exception):
    """A failure, with its cause and, where there is one, the fix.

    `code` overrides that of the class. `data` is what a program needs to act on it, as JSON values.
    """

    exit_code = 1
    code = "failed"

    def __init__(self, cause: str, fix: str = "", *, code: str = "", **data: object) -> None:
        super().__init__(f"{cause}\n{fix}" if fix else cause)
        self.cause, self.fix, self.code, self.data = cause, fix, code or self.code, data

    def json(self) -> dict[str, object]:
        about = {"code": self.code, "message": self.cause, "fix": self.fix or None}
        return {**about, "data": self.data} if self.data else {**about}

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, (type(self), self.args), vars(self)  # whatever `__init__` takes


def _restore(kind: type[VeeryError], args: tuple[object, ...]) -> VeeryError:
    return kind.__new__(kind, *args)


class UsageError(VeeryError):
    exit_code, code = 2, "usage"


class UnknownProgram(UsageError):
    def __init__(self, name: str, known: Iterable[str]) -> None:
        super().__init__(f"veery knows no agent {name!r}", f"It knows {', '.join(known)}.")


class NoSuchTarget(VeeryError):
    """Nothing matches the target, or several things do."""

    exit_code, code = 3, "no_such_target"


class Refused(VeeryError):
    """Going on would lose work, or type into a dialog."""

    exit_code, code = 4, "refused"


class TimedOut(VeeryError):
    exit_code, code = 124, "timed_out"


class Damaged(VeeryError):
    code = "damaged_file"


class TooNew(VeeryError):
    """A later veery wrote the file. It must not be rewritten, moved or removed."""

    code = "newer_format"


# What taking JSON apart raises when it does not have the expected shape.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError)
