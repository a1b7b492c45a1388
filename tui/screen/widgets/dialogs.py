"""The help page, a question with a one-line answer, and a form. Dictation goes on behind them."""

import asyncio
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from dictation.formatting.conventions import conventions_for
from scribe_live import CATEGORIES, ScribeError
from scribe_live.modes import Mode
from tui.output.console import printable
from tui.screen import palette
from tui.screen.keys import ACTIONS, Keymap
from tui.screen.layout.cells import shown
from tui.screen.widgets.transcript import CHECKED, FLAG_STYLES

T = TypeVar("T")

_KEY = f"bold {palette.ACCENT}"
_FIX = {"correct": "Ramu to Raju", "spell": "R A M U"}
_DAY = {
    "next_case": "Calls the next case. Pause before and after it",
    "previous_case": "Goes back to the case before",
    "pass_over": "Passes this case over",
    "next_blank": "Ends the words for a blank, or skips the blank",
}


class Help(ModalScreen[None]):
    def __init__(self, keys: Keymap, language: str, mode: Mode) -> None:
        super().__init__()
        self._keys, self._language, self._mode = keys, language, mode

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
            yield Static(_phrases(self._language, self._mode))

    def on_key(self, event: events.Key) -> None:
        if event.key not in ("up", "down", "pageup", "pagedown"):
            event.stop()
            if self.is_active:
                self.dismiss()


def _phrases(language: str, mode: Mode) -> Text:
    """What can be said, from the bundled commands and the user's own."""
    try:
        file = conventions_for(language, "", mode).command_file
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


class _Dialog(ModalScreen[T]):
    """Keys can arrive in a burst. Textual would give them all to the field that has the focus at the first.

    Priority bindings run before the next key is routed, so each of these first lets that field catch up.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", priority=True),
        Binding("escape", "cancel", priority=True),
        Binding("tab,down", "move(1)", priority=True),
        Binding("shift+tab,up", "move(-1)", priority=True),
    ]

    def __init__(self, fields: list["_Field"]) -> None:
        super().__init__()
        self._fields = fields

    def answer(self, values: list[str]) -> T:
        """There are no values if it was cancelled."""
        raise NotImplementedError

    def on_mount(self) -> None:
        self.set_focus(self._fields[0])

    async def action_move(self, step: int) -> None:
        self.set_focus(self._fields[(await self._current() + step) % len(self._fields)])

    async def action_accept(self) -> None:
        if await self._current() < len(self._fields) - 1:
            await self.action_move(1)
        elif self.is_active:
            self.dismiss(self.answer([field.value.strip() for field in self._fields]))

    def action_cancel(self) -> None:
        self.dismiss(self.answer([]))

    async def _current(self) -> int:
        """The index of the field that has the focus, once it has handled the keys before this one."""
        at, handled = (
            next((at for at, each in enumerate(self._fields) if each is self.focused), 0),
            asyncio.Event(),
        )
        if self._fields[at].call_later(handled.set):
            await handled.wait()
        return at


class Question(_Dialog[str]):
    """Gives the answer, or nothing if it was cancelled."""

    def __init__(self, title: str, explanation: str, answer: str = "", selected: bool = False) -> None:
        """Typing replaces an `answer` that is `selected`, and otherwise adds to it."""
        super().__init__([_Field(answer, selected)])
        self._title, self._explanation = title, explanation

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title, box.border_subtitle = self._title, "Enter accepts, Esc cancels"
            yield Static(Text(shown(self._explanation)))
            yield from self._fields

    def answer(self, values: list[str]) -> str:
        return "".join(values)


class Form(_Dialog[dict[str, str]]):
    """Gives the answers under their labels, or none if it was cancelled."""

    def __init__(self, title: str, explanation: str, answers: dict[str, str]) -> None:
        super().__init__([_Field(answer, selected=True) for answer in answers.values()])
        self._title, self._explanation, self._labels = title, explanation, list(answers)

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", can_focus=False) as box:
            box.border_title, box.border_subtitle = self._title, "Enter goes on, Esc cancels"
            yield Static(Text(shown(self._explanation)))
            for label, field in zip(self._labels, self._fields, strict=True):
                yield Horizontal(Static(Text(label)), field, classes="field")

    def answer(self, values: list[str]) -> dict[str, str]:
        return dict(zip(self._labels, values, strict=False))


class _Field(Input):
    def __init__(self, value: str, selected: bool) -> None:
        super().__init__(value, select_on_focus=selected, compact=True)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        return printable(value)

    async def on_key(self, event: events.Key) -> None:
        """Run an editing key now. By way of the app, Backspace would come after the next letters."""
        if (bound := self.screen.active_bindings.get(event.key)) and bound.node is self:
            event.stop()
            await self.run_action(bound.binding.action)
