"""Times are seconds since the epoch inside veery, and ISO 8601 in UTC outside it."""

import time

CLOCK_SLACK_S = 5.0  # a time further ahead than this is from before the clock was set back
_LAST = 253_402_300_799  # the end of the year 9999


def iso(at: float | None) -> str | None:
    if at is None:
        return None
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(min(max(at, 0), _LAST)))


def parse_iso(value: object) -> float | None:
    """The time in a text, or None if it holds none. A time without a zone is in UTC."""
    if not isinstance(value, str):
        return None
    import datetime  # not at the top, where the status line would pay for it

    try:
        at = datetime.datetime.fromisoformat(value.strip().upper())
    except ValueError:
        return None
    return (at if at.tzinfo else at.replace(tzinfo=datetime.UTC)).timestamp()


def span(seconds: float) -> str:
    """A length of time in its largest whole unit: 40s, 25m, 3h, 2d."""
    for size, unit in ((86400, "d"), (3600, "h"), (60, "m")):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{max(int(seconds), 0)}s"


def duration(seconds: float) -> str:
    """A length of time in two units: 40s, 3m 05s, 2h 10m."""
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h {minutes % 60:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def ago(at: float | None, now: float) -> str:
    return f"{span(now - at)} ago" if at else ""


def clock(at: float | None) -> str:
    return time.strftime("%H:%M:%S", time.localtime(at or 0))


def moment(at: float, now: float) -> str:
    """A time as briefly as is clear: 14:00, Mon 14:00, 2026-03-02."""
    distance = abs(at - now)
    form = "%H:%M" if distance < 20 * 3600 else "%a %H:%M" if distance < 6 * 86400 else "%Y-%m-%d"
    return time.strftime(form, time.localtime(min(max(at, 0), _LAST)))


def parse_since(text: str, now: float) -> float:
    """The time that 8h, 2d, 22:00, today, yesterday or an ISO date means. Raises ValueError."""
    import datetime

    word, units = text.strip().lower(), {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
    present, day = datetime.datetime.fromtimestamp(now), datetime.timedelta(days=1)
    if word[-1:] in units and word[:-1].replace(".", "", 1).strip().isdecimal():
        return max(now - float(word[:-1]) * units[word[-1]], 0)
    if word in ("today", "yesterday"):
        date = present - day * (word == "yesterday")
        return datetime.datetime.combine(date, datetime.time()).timestamp()
    if ":" in word[:3]:
        at = datetime.datetime.combine(present, datetime.time.fromisoformat(word.zfill(5)))
        return (at - day * (at.timestamp() > now)).timestamp()
    return datetime.datetime.fromisoformat(word.upper()).timestamp()
