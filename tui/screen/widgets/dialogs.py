"""The help page, a question with a one-line answer, and a form. Dictation goes on behind them."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from dictation.formatting.conventions import conventions_for
from dictation.protocol.events import Ready
from scribe_live import CATEGORIES, ScribeError
from tui.output.console import printable
from tui.screen import palette
from tui.screen.keys import ACTIONS, Keymap
from tui.screen.layout.cells import shown
from tui.screen.widgets.transcript import CHECKED, FLAG_STYLES

_KEY = f"bold {palette.ACCENT}"
_FIX = {"correct": "Ramu to Raju", "spell": "R A M U"}
_DAY = {
    "next_case": "Calls the next case. Pause before and after it",
    "previous_case": "Goes back to the case before",
    "pass_over": "Passes this case over",
    "next_blank": "Ends the words for a blank, or skips the blank",
}


class Help(ModalScreen[None]):
    def __init__(self, keys: Keymap, ready: Ready) -> None:
        super().__init__()
        self._keys, self._ready = keys, ready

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
            box.border_title, box.border_subtitle = "Help", "↓ for voice commands. Any other key closes"
            yield Static(text)
            yield Static(_phrases(self._ready))

    def on_key(self, event: events.Key) -> None:
        if event.key not in ("up", "down", "pageup", "pagedown"):
            event.stop()
            if self.is_active:
                self.dismiss()


def _phrases(ready: Ready) -> Text:
    """What can be said, from the bundled commands and the user's own."""
    try:
        file = conventions_for(ready.language, "", ready.mode).command_file
    except ScribeError as error:
        return Text(shown(str(error)))
    commands = [each for name, each in file.commands.items() if each.say and not name.startswith("misheard")]
    sections = {
        "Voice commands": [(" / ".join(each.say[:2]), each.writes) for each in commands],
        "Spoken corrections": [(f"{say} {_FIX[does]}", "") for say, does in file.fix.items() if does in _FIX],
        "Stock phrases": [(phrase, written) for phrase, written in file.stock.items() if written],
        "In a daily order": [(phrase, _DAY[action]) for phrase, action in file.day.items() if action],
    }
    text = Text()
    for title, lines in sections.items():
        text.append(f"\n{title}\n" * bool(lines), "bold")
        for phrase, written in lines:
            text.append(shown(phrase), _KEY).append(f"  {shown(written)}\n")
    return text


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


class Form(ModalScreen[dict[str, str]]):
    """Gives the answers under their labels, or none if it was cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("escape", "dismiss({})"),
        ("up", "app.focus_previous"),
        ("down", "app.focus_next"),
    ]

    def __init__(self, title: str, explanation: str, answers: dict[str, str]) -> None:
        super().__init__()
        self._title, self._explanation = title, explanation
        self._fields = {label: _Field(answer, compact=True) for label, answer in answers.items()}

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", can_focus=False) as box:
            box.border_title, box.border_subtitle = self._title, "Enter goes on, Esc cancels"
            yield Static(Text(shown(self._explanation)))
            for label, field in self._fields.items():
                field.cursor_blink = False
                yield Horizontal(Static(Text(label)), field, classes="field")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is not [*self._fields.values()][-1]:
            self.focus_next()
        elif self.is_active:
            self.dismiss({label: field.value.strip() for label, field in self._fields.items()})


class _Field(Input):
    def validate_value(self, value: str) -> str:
        return printable(value)
