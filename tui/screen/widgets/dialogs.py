"""The help page, and a question with a one-line answer. Dictation goes on behind them."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from scribe_live import CATEGORIES
from tui.output.console import printable
from tui.screen import palette
from tui.screen.keys import ACTIONS, Keymap
from tui.screen.layout.cells import shown
from tui.screen.widgets.transcript import CHECKED, FLAG_STYLES

_KEY = f"bold {palette.ACCENT}"


class Help(ModalScreen[None]):
    def __init__(self, keys: Keymap) -> None:
        super().__init__()
        self._keys = keys

    def compose(self) -> ComposeResult:
        text = Text()
        lines = [(self._keys[name], action.meaning) for name, action in ACTIONS.items()]
        lines += [("Arrows", "Move, and type to correct. Shift selects; Ctrl goes by words")]
        lines += [("Esc", "Go back to the end, and follow the dictation")]
        for key, meaning in lines:
            text.append(f"{key:<10} ", _KEY).append(f"{meaning}\n")
        text.append("\nTranscript ", "bold").append("provisional", palette.PROVISIONAL)
        for kind, style in FLAG_STYLES.items():
            text.append("  ").append(kind, style)
        text.append("  being saved  ", palette.UNSAVED).append(*CHECKED).append("checked")
        text.append("\nScript     ", "bold")
        for category in CATEGORIES:
            text.append(category[0].upper(), f"bold reverse {palette.CATEGORY[category]}")
            text.append(f" {category}  ")
        text.append("\n           » skipped, « repeated and ~ off script are not errors")
        text.append("\nScore      ", "bold").append("Bars are recent rates; ↑ is worse than the whole so far")
        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = "Help", "Any key closes this"
            yield Static(text)

    def on_key(self, event: events.Key) -> None:
        if event.key not in ("up", "down"):
            event.stop()
            if self.is_active:
                self.dismiss()


class Question(ModalScreen[str]):
    """Gives the answer, or nothing if it was cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss('')")]

    def __init__(self, title: str, explanation: str, answer: str = "", selected: bool = False) -> None:
        """Typing replaces an `answer` that is `selected`, and otherwise adds to it."""
        super().__init__()
        self._selected = selected
        self._title, self._explanation, self._answer = title, explanation, answer

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title, box.border_subtitle = self._title, "Enter accepts, Esc cancels"
            yield Static(Text(shown(self._explanation)))
            field = _Field(self._answer, select_on_focus=self._selected, compact=True)
            field.cursor_blink = False
            yield field

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self.is_active:
            self.dismiss(event.value.strip())


class _Field(Input):
    def validate_value(self, value: str) -> str:
        return printable(value)
