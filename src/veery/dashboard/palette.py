"""The theme's colours, by what they mean."""

from typing import NamedTuple

from rich.style import Style
from textual.app import App
from textual.color import Color

from veery.model.states import State


class Palette(NamedTuple):
    good: Style
    attention: Style
    calm: Style
    bad: Style
    accent: Style
    muted: Style

    def of(self, state: str | None) -> Style:
        states = (State.RUNNING, State.WAITING, State.IDLE, State.ERROR)  # as the first four fields
        return self[states.index(state)] if state in states else self.muted


def palette(app: App[None]) -> Palette:
    """The states keep the colours of their icons in every theme."""
    if app.current_theme.dark:
        colours = ("#7ee08a", "#f5c842", "#7db8f7", "#ff8585", "#c9a7f5", "#9199a3")
    else:
        colours = ("#146c2e", "#8a5a00", "#1558b0", "#b3261e", "#6f3cb8", "#5b626b")
    return Palette(*(Style(color=Color.parse(colour).rich_color) for colour in colours))
