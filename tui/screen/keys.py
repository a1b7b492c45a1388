"""The screen's actions and their keys, which the settings can change."""

from typing import NamedTuple

import regex
from textual._ansi_sequences import ANSI_SEQUENCES_KEYS
from textual.binding import Binding
from textual.keys import Keys, key_to_character

from scribe_live.errors import ScribeError


class Action(NamedTuple):
    key: str
    label: str
    meaning: str
    yields: bool = False
    """If the settings give its key to another action, it is left with none."""


ACTIONS = {
    "pause": Action("f8", "Pause", "Pause or go on. While paused, no audio is sent or kept"),
    "language": Action("ctrl+e", "", "Switch between English and the court's language", yields=True),
    "next": Action("tab", "Next", "Select the next gap, doubtful word, number or negation"),
    "previous": Action("shift+tab", "", "Select the one before"),
    "play": Action("f4", "Play", "Hear the selection, or the sentence at the cursor"),
    "fix": Action("f5", "Fix", "Put in the next alternative. Alt+1 to Alt+4 choose one", yields=True),
    "read_back": Action("f9", "Read", "Hear the text from the cursor on. Any key stops it", yields=True),
    "speed": Action("ctrl+t", "", "Change the speed of that read-back", yields=True),
    "find": Action("ctrl+f", "", "Find", yields=True),
    "find_next": Action("ctrl+g", "", "Find the next", yields=True),
    "replace": Action("ctrl+r", "", "Replace, one place at a time", yields=True),
    "cut": Action("ctrl+x", "", "Cut. With a selection, Ctrl+C copies", yields=True),
    "paste": Action("ctrl+v", "", "Paste what was cut or copied here", yields=True),
    "undo": Action("ctrl+z", "Undo", "Undo the last correction or voice command"),
    "redo": Action("ctrl+y", "", "Redo it"),
    "term": Action("f2", "Name", "Add a name or term, or accept the one that is offered"),
    "reviewed": Action("f7", "Checked", "The text up to the cursor is checked: score my corrections"),
    "kind": Action("f6", "", "Give the paragraph the next kind: heading, question, …", yields=True),
    "paper": Action("f3", "", "Choose the kind of paper, and fill in its case and witness", yields=True),
    "lock": Action("f12", "", "Lock the paper: later changes are listed as corrections", yields=True),
    "export": Action("ctrl+s", "Export", "Wait for the last words, and export to PDF, DOCX, ODT or text"),
    "next_case": Action("ctrl+n", "Next case", "Call the next case of the cause list", yields=True),
    "previous_case": Action("ctrl+p", "", "Go back to the case before", yields=True),
    "pass_over": Action("ctrl+o", "Pass over", "Pass this case over, to call it again later", yields=True),
    "cause_list": Action("ctrl+l", "List", "Choose any case, take a deposition, export the day", yields=True),
    "help": Action("f1", "Help", "This page"),
    "quit": Action("ctrl+q", "Quit", "Wait for the last words, and quit. Ctrl+C does not wait"),
}
FOR_CAUSE_LIST = ("next_case", "previous_case", "pass_over", "cause_list")
INTERRUPT = "ctrl+c"
CHOICES = {f"alt+{number}": number for number in range(1, 5)}
"""The keys that put in an alternative. A bare digit would take one when a number was meant."""

_SPELLING = regex.compile(r"(?:(ctrl|control|alt|shift)\s*[-+ ]\s*)*(.+)")
_NAMES = {"esc": "escape", "return": "enter", "ins": "insert", "pgup": "pageup", "pgdn": "pagedown"}
# Terminals send these as Backspace, Tab and Enter.
_AMBIGUOUS = {"ctrl+h", "ctrl+i", "ctrl+m"}
_REPEAT_SECONDS, _FIRST_REPEAT_SECONDS = 0.07, 1.0


class Keymap:
    def __init__(self, changes: dict[str, str] | None = None) -> None:
        own = {}
        for name, key in (changes or {}).items():
            if name.lower() not in ACTIONS:
                raise _settings_error(f"there is no action {name!r}. Use one of: {', '.join(ACTIONS)}")
            own[name.lower()] = _key_named(key)
        self._keys = {
            name: own.get(name, action.key)
            for name, action in ACTIONS.items()
            if name in own or not (action.yields and action.key in own.values())
        }
        self.actions = {INTERRUPT: "interrupt"}
        for name, key in self._keys.items():
            if self.actions.setdefault(key, name) != name:
                raise _settings_error(
                    f"{key} is both {self.actions[key]} and {name}. Give one of them another key"
                )
        self.actions = {key: key for key in CHOICES} | self.actions

    def __getitem__(self, action: str) -> str:
        """The key as it is shown: Ctrl+Q."""
        *modifiers, key = self._keys.get(action, "no key").split("+")
        return "+".join([*modifiers, (key_to_character(key) or "").strip() or key]).title()


def pass_alt_digits() -> None:
    """Textual turns Alt+1 into "¡", and so on, as on a Mac's keyboard. That would be typed over the word."""
    for digit in "0123456789":
        ANSI_SEQUENCES_KEYS.pop(f"\x1b{digit}", None)  # type: ignore[attr-defined]


def _key_named(spelling: str) -> str:
    if found := _SPELLING.fullmatch(spelling.strip().lower()):
        modifiers = sorted({each.replace("control", "ctrl") for each in found.captures(1)})
        name = found[2].replace(" ", "")
        if len(name) == 1:
            name = next(iter(Binding.make_bindings([(name, "")]))).key if name != "," else "comma"
        name = _NAMES.get(name, name)
        key = "+".join([*modifiers, name])
        if (name in list(Keys) or key_to_character(name)) and key not in _AMBIGUOUS:
            return key
    raise _settings_error(f'{spelling!r} is no key that a terminal sends. Write it like "f9" or "ctrl+p"')


def _settings_error(cause: str) -> ScribeError:
    return ScribeError(f"Under [keys] in settings.toml, {cause}.")


class Pedal:
    """A pedal that is held down repeats its key. However long it is held, that counts as one press."""

    def __init__(self) -> None:
        self._before = self._last = -_FIRST_REPEAT_SECONDS

    def toggles(self, now: float) -> bool:
        gap, earlier_gap = now - self._last, self._last - self._before
        self._before, self._last = self._last, now
        # The first repeat comes late and looks like a press. The quick second one reveals it, and undoes it.
        return gap > _REPEAT_SECONDS or _REPEAT_SECONDS < earlier_gap < _FIRST_REPEAT_SECONDS
