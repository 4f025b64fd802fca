"""The tmux commands that put a mark on a window and take it off again.

All that is needed to undo a mark is kept in the window's own options, so any veery can undo it.
The user's formats and names are copied within tmux and never pass through veery, because tmux
alters them on their way out.
"""

import os
from collections.abc import Collection
from typing import NamedTuple

from veery.model.process import short_id
from veery.model.states import ICONS, State
from veery.system import paths
from veery.system.tmux import Tmux, checked

_FORMATS = ("window-status-format", "window-status-current-format")
_PREFIX = "#{@veery_icon}#{?@veery_needs_you,!,}"
_MARK_OPTIONS = ("@veery_owner", "@veery_state", "@veery_icon", "@veery_needs_you")


class Mark(NamedTuple):
    state: State
    needs_you: int = 0
    program: str = "agent"


class Window(NamedTuple):
    id: str
    owner: str
    state: str
    icon: str
    needs_you: str
    label: str  # the name that veery gave it
    has_label: bool  # and it still has that name
    name: str
    wrapped: tuple[bool, ...]  # for each of the formats


def owner() -> str:
    """Watchers of two state folders leave each other's marks alone."""
    return short_id(os.path.realpath(paths.state()))


def read(server: Tmux, only: Collection[str] | None = None) -> tuple[list[Window], str]:
    """The windows, and the user's theme in a form that is good only for comparing."""
    token = os.urandom(4).hex()
    fields = ["#{window_id}", *(f"#{{{name}}}" for name in _MARK_OPTIONS)]
    fields += ["#{@veery_label}", "#{==:#{@veery_label},#{window_name}}", "#{window_name}"]
    fields += [f"#{{={len(_PREFIX)}:{name}}}" for name in _FORMATS]
    row_format = f"{token},".join(fields) + f"{token}."
    listings = [["list-windows", "-a", "-F", row_format]]
    if only is not None:  # a filter would cost as much as the whole list
        listings = [["display", "-p", "-t", checked(id), row_format] for id in only]
    out = server.run(*listings, *(["show", "-gwv", name] for name in _FORMATS))
    *rows, theme = out.split(f"{token}.\n")
    windows = {}
    for row in rows:
        id, by, state, icon, count, label, same, name, *formats = row.split(f"{token},")
        if only is not None and id not in only:  # it has closed, and another or none has answered
            continue
        wrapped = tuple(text.startswith(_PREFIX[:14]) for text in formats)
        windows[id] = Window(checked(id), by, state, icon, count, label, same == "1", name, wrapped)
    return list(windows.values()), theme


def _values(mark: Mark) -> tuple[str, ...]:
    return owner(), mark.state, ICONS[mark.state], str(mark.needs_you)


def _set(id: str, present: tuple[str, ...], mark: Mark) -> list[str]:
    options = zip(_MARK_OPTIONS, _values(mark), present, strict=True)
    return [f"set -w -t {id} {name} '{value}'" for name, value, old in options if value != old]


def change(id: str, before: Mark, after: Mark) -> list[str]:
    """The commands for a window that is known to show the mark `before`, and is not renamed."""
    return _set(checked(id), _values(before), after)


def put(window: Window, mark: Mark, *, rename: bool, new_theme: bool) -> list[str]:
    """The commands that are still needed for `window` to show `mark`."""
    commands = _set(window.id, (window.owner, window.state, window.icon, window.needs_you), mark)
    if rename and not {"\\", "$"} & set(window.name):  # tmux could not put such a name back
        return commands + _unwrap(window) + _rename(window, mark)
    if new_theme:
        commands += _unwrap(window)
    for name, wrapped in zip(_FORMATS, window.wrapped, strict=True):
        commands += _wrap(window.id, name) if new_theme or not wrapped else []
    return commands + _restore_name(window)


def clear(window: Window) -> list[str]:
    saved = [f"@veery_{kind}_{name}" for kind in ("was", "theme") for name in _FORMATS]
    unset = [f"set -wu -t {window.id} {name}" for name in (*_MARK_OPTIONS, *saved)]
    return _unwrap(window) + _restore_name(window) + unset


def _wrap(id: str, name: str) -> list[str]:
    """A window with a format of its own is one where the two saved formats differ."""
    return [
        f"set -Fw -t {id} @veery_was_{name} '#{{{name}}}'",
        f"set -wu -t {id} {name}",
        f"set -Fw -t {id} @veery_theme_{name} '#{{{name}}}'",
        f"set -Fw -t {id} {name} '{_PREFIX.replace('#', '##')}#{{@veery_was_{name}}}'",
    ]


def _unwrap(window: Window) -> list[str]:
    return [
        f"if -F -t {window.id} '#{{==:#{{@veery_was_{name}}},#{{@veery_theme_{name}}}}}'"
        f" {{ set -wu -t {window.id} {name} }}"
        f" {{ set -Fw -t {window.id} {name} '#{{@veery_was_{name}}}' }}"
        for name, wrapped in zip(_FORMATS, window.wrapped, strict=True)
        if wrapped
    ]


def _rename(window: Window, mark: Mark) -> list[str]:
    program = "".join(filter(str.isalnum, mark.program))
    if mark.state is State.STOPPED and window.label:
        program = "".join(filter(str.isalnum, window.label))
    label = f"{ICONS[mark.state]}{'!' if mark.needs_you else ''}{program}"
    if window.has_label and window.label == label:
        return []
    save = [
        f"set -Fw -t {window.id} @veery_name '#{{window_name}}'",
        f"set -Fw -t {window.id} @veery_automatic '#{{automatic-rename}}'",
    ]
    return [
        *([] if window.label and window.has_label else save),
        f"set -w -t {window.id} @veery_label '{label}'",
        f"rename-window -t {window.id} '{label}'",
    ]


def _restore_name(window: Window) -> list[str]:
    if not window.label:
        return []
    id = window.id
    restore = [
        f"rename-window -t {id} '#{{@veery_name}}'",
        f"if -F -t {id} '#{{@veery_automatic}}' {{ set -wu -t {id} automatic-rename }}",
    ]
    unset = [f"set -wu -t {id} @veery_{name}" for name in ("label", "name", "automatic")]
    return (restore if window.has_label else []) + unset
