"""Find, replace, copy, cut and paste, and the alternatives for a word. Each change is ordinary typing."""

import time
from collections.abc import Awaitable, Callable

import regex
from textual.app import App

from dictation.protocol.events import Event, Offered
from dictation.protocol.operations import Alternatives, Operation
from scribe_live.errors import ScribeError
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
            _type(self._sync, *self._buffer.selection, "")

    def paste(self) -> None:
        if self._app.clipboard:
            _type(self._sync, *self._buffer.selection, self._app.clipboard, pasted=True)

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
        self._select_from(self._buffer.selection[0])

    def find_next(self) -> None:
        self._select_from(self._buffer.selection[1])

    def replace(self) -> bool:
        """Replace what was found and go on to the next. False if the selection is no such place."""
        if self._replacement is None or not self._selected or self._buffer.selection != self._found:
            return False
        _type(self._sync, *self._found, self._replacement)
        self.find_next()
        return True

    def _select_from(self, offset: int) -> None:
        """It goes on from the top. A match never parts a letter from its vowel sign."""
        self._found, keys = (0, 0), self._keys
        if not self._sought:
            self._notify(f"{keys['find']} asks what to find.", "")
            return
        sought = r"\s+".join(map(regex.escape, self._sought.split()))
        spans = [
            each.span() for each in regex.finditer(rf"(?i)(?!\p{{M}}){sought}(?!\p{{M}})", self._buffer.text)
        ]
        if not spans:
            self._notify(f"“{self._sought}” is not in the text.", "")
            return
        at = next((at for at, span in enumerate(spans) if span[0] >= offset), 0)
        self._found = spans[at]
        self._buffer.move_to(*reversed(self._found))
        hint = "" if self._replacement is None else f"{keys['replace']} changes it to “{self._replacement}”. "
        self._notify(f"{at + 1} of {len(spans)}. {hint}{keys['find_next']} finds the next.", "")


class Fixer:
    """One key puts the likeliest alternative in. Again, it gives the next, and at last the first words."""

    def __init__(
        self,
        sync: EditSync,
        keys: Keymap,
        notify: Callable[[str, str], None],
        ask: Callable[[Callable[[str], Operation]], Awaitable[Event]],
    ) -> None:
        self._sync, self._buffer, self._keys, self._notify, self._ask = sync, sync.buffer, keys, notify, ask
        self._versions: list[str] = []
        """What the stretch that starts at `_start` can be. The first stands there now."""
        self._start = 0

    async def show(self, description: str) -> None:
        """Name the alternatives for the selection, unless the operator has moved on meanwhile."""
        before = self._buffer.selection
        offered = await self._offered()
        if offered.choices and self._buffer.selection == before:
            texts = " · ".join(choice.text for choice in offered.choices)
            self._notify(f"{description}. {self._keys['fix']} gives: {texts}", "")

    async def fix(self) -> None:
        buffer, now = self._buffer, "".join(self._versions[:1])
        if not (
            now
            and buffer.selection == (self._start + len(now),) * 2
            and buffer.text.startswith(now, self._start)
        ):
            await self._fetch()
        end = self._start + len(self._versions[0])
        self._versions.append(self._versions.pop(0))
        _type(self._sync, self._start, end, self._versions[0])
        self._notify(f"{self._keys['fix']} again gives: {' · '.join(self._versions[1:])}", "")

    async def _fetch(self) -> None:
        replica, offered = self._buffer.replica, await self._offered()
        while offered.revision != replica.revision or replica.pending():
            offered = await self._offered()
        if not (choices := offered.choices):
            raise ScribeError("There is no alternative for this word. Type to replace it.")
        start, end, text = min(c.start for c in choices), max(c.end for c in choices), replica.text
        self._start = start
        self._versions = [
            text[start:end],
            *(text[start : c.start] + c.text + text[c.end : end] for c in choices),
        ]

    async def _offered(self) -> Offered:
        def operation(ref: str) -> Alternatives:
            start, end = self._buffer.selection
            return Alternatives(ref=ref, revision=self._buffer.replica.revision, start=start, end=end)

        offered = await self._ask(operation)
        assert isinstance(offered, Offered)
        return offered


def _type(sync: EditSync, start: int, end: int, text: str, *, pasted: bool = False) -> None:
    sync.buffer.type(start, end, text, time.monotonic(), pasted=pasted)
    sync.note_key(typed=True)
