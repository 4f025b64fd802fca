"""The dashboard's own dialogs. Each is dismissed with None when it is called off."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Static

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    AUTO_FOCUS = "*"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading

    def frame(self) -> Vertical:
        box = Vertical(classes="dialog")
        box.border_title = Text(self._heading)
        box.border_subtitle = "esc closes"
        return box


class Choice(Dialog[str]):
    """Some text, and what can be done about it. `choices` maps a key to its label.

    No button has the focus, so a stray Enter decides nothing.
    """

    AUTO_FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll(1)"),
        Binding("k", "scroll(-1)"),
    ]

    def __init__(
        self, heading: str, text: Text, choices: dict[str, str], options: Sequence[str] = ()
    ) -> None:
        """`options` are picked by their number, from 1."""
        super().__init__(heading)
        self.text = text
        self._choices = choices
        self._options = {str(number): option for number, option in enumerate(options[:9], 1)}

    def compose(self) -> ComposeResult:
        with self.frame():
            yield VerticalScroll(Static(self.text))
            with Vertical(classes="choices"):
                for key, label in self._options.items():
                    yield Button(Text(f"{key}. {label}"), name=key, compact=True, classes="option")
                with Horizontal(classes="buttons"):
                    for key, label in self._choices.items():
                        yield Button(Text(f"{key}  {label}"), name=key, compact=True)

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)

    def on_key(self, event: events.Key) -> None:
        if event.character in (*self._choices, *self._options) and self.is_current:
            event.stop()
            self.dismiss(event.character)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.name)
