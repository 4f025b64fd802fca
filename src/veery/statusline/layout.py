"""Joins segments into a line that fits. No I/O."""

from unicodedata import category, east_asian_width

# Each step takes one form from a segment: the activity first loses its task, and later the rest.
_DROP_ORDER = """wrapped cost context model changes branch activity project limit supervisor
activity phase fleet"""
_JOINED = (("model", "project"), ("activity", "supervisor"))
_AS_EMOJI = "\ufe0f"


def cells(text: str) -> int:
    """`wcwidth` alone takes longer to import than the whole status line may."""
    width = last = 0
    for character in text:
        if character == _AS_EMOJI:
            width, last = width + (last == 1), 2
        elif category(character) not in ("Mn", "Me", "Cf"):
            last = 2 if east_asian_width(character) in ("W", "F") else 1
            width += last
    return width


def cut(text: str, columns: int | None) -> str:
    if columns is None or cells(text) <= columns:
        return text
    mark = "..." if columns > 5 else ""
    text = text[: columns * 2]
    while cells(text + mark) > columns:
        text = text[:-1]
    return text.rstrip() + mark


def fit(segments: dict[str, list[str]], columns: int | None) -> tuple[str, list[str]]:
    """The line, and the names of the segments in it. The last one left is cut, not dropped."""
    left = {name: forms for name, forms in segments.items() if forms}
    steps = _DROP_ORDER.split()
    for position, name in enumerate(steps):
        if columns is None or cells(_join(left)) <= columns:
            break
        if len(left.get(name, ())) > 1:
            left[name] = left[name][1:]
        elif len(left) > 1 and name not in steps[position + 1 :]:
            left.pop(name, None)
    return cut(_join(left), columns), list(left)


def _join(segments: dict[str, list[str]]) -> str:
    line = before = ""
    for name, forms in segments.items():
        gap = " " if (before, name) in _JOINED else " | "
        line, before = f"{line}{gap if line else ''}{forms[0]}", name
    return line
