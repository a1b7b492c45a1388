"""Find, replace, copy, cut and paste. Each change is ordinary typing."""

from collections.abc import Callable

import regex
from textual.app import App

from tui.screen.keys import Keymap
from tui.screen.state.sync import EditSync
from tui.screen.widgets.dialogs import Form, Question

_FIND, _REPLACEMENT = "Find", "Change to"


class Finder:
    def __init__(
        self, app: App[None], sync: EditSync, keys: Keymap, notify: Callable[[str, str], None]
    ) -> None:
        self._app, self._sync, self._buffer, self._keys, self._notify = app, sync, sync.buffer, keys, notify
        self._sought = ""
        self._replacement: str | None = None
        self._found = (0, 0)
        self._replaced = self._unseen = 0
        """Replacing goes round the text once, or a replacement that holds the sought text would be found."""

    @property
    def _selected(self) -> str:
        return self._buffer.text[slice(*self._buffer.selection)]

    def copy(self) -> None:
        if self._selected:
            self._app.copy_to_clipboard(self._selected)
            self._notify(f"Copied. {self._keys['paste']} pastes it.", "")

    def cut(self) -> None:
        if self._selected:
            self.copy()
            self._sync.type(*self._buffer.selection, "")

    def paste(self) -> None:
        if self._app.clipboard:
            self._sync.type(*self._buffer.selection, self._app.clipboard, pasted=True)

    def find_question(self) -> Question:
        explanation = f"Capitals do not matter. {self._keys['find_next']} finds the next."
        return Question("Find", explanation, self._selected[:200] or self._sought, selected=True)

    def replace_form(self) -> Form:
        answers = {_FIND: self._selected[:200] or self._sought, _REPLACEMENT: ""}
        return Form("Replace", "You confirm each place in turn.", answers)

    async def find(self, sought: str) -> None:
        self._sought, self._replacement = sought, None
        self.find_next()

    async def start_replacing(self, answers: dict[str, str]) -> None:
        self._sought, self._replacement = answers[_FIND], answers[_REPLACEMENT]
        self._replaced, self._unseen = 0, len(self._places())
        self._select_from(self._buffer.selection[0])

    def find_next(self) -> None:
        if self._replacement is not None and self._found != (0, 0) and not self._unseen:
            self._replacement = None
            self._notify(f"That was the last place. You replaced {self._replaced}.", "")
        else:
            self._select_from(self._buffer.selection[1])

    def replace(self) -> bool:
        """Replace what was found and go on to the next. False if the selection is no such place."""
        if self._replacement is None or not self._selected or self._buffer.selection != self._found:
            return False
        self._sync.type(*self._found, self._replacement, pasted=True)
        self._replaced += 1
        self.find_next()
        return True

    def _places(self) -> list[tuple[int, int]]:
        """A match never parts a letter from its vowel sign."""
        sought = r"\s+".join(map(regex.escape, self._sought.split())) or "(*FAIL)"
        pattern = rf"(?i)(?!\p{{M}}){sought}(?!\p{{M}})"
        return [each.span() for each in regex.finditer(pattern, self._buffer.text)]

    def _select_from(self, offset: int) -> None:
        """After the last place it goes on from the top."""
        self._found, keys = (0, 0), self._keys
        if not self._sought:
            self._notify(f"{keys['find']} asks what to find.", "")
            return
        if not (spans := self._places()):
            self._notify(f"“{self._sought}” is not in the text.", "")
            return
        at = next((at for at, span in enumerate(spans) if span[0] >= offset), 0)
        self._found, self._unseen = spans[at], max(0, self._unseen - 1)
        self._buffer.move_to(*reversed(self._found))
        hint = "" if self._replacement is None else f"{keys['replace']} changes it to “{self._replacement}”. "
        self._notify(f"{at + 1} of {len(spans)}. {hint}{keys['find_next']} finds the next.", "")
