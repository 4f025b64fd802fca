"""The failures that a user is told about, each with its exit code."""


class VeeryError(Exception):
    """Names the cause and, where there is one, the fix."""

    exit_code = 1

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause}\n{fix}" if fix else cause)
        self.cause = cause
        self.fix = fix


class UsageError(VeeryError):
    exit_code = 2


class NoSuchTarget(VeeryError):
    """Nothing matches, or several things do."""

    exit_code = 3


class Refused(VeeryError):
    """Going on would lose work, or type into a dialog."""

    exit_code = 4


class TimedOut(VeeryError):
    exit_code = 124
