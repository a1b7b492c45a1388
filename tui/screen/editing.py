"""The keys of an ordinary text editor, by whole graphemes."""

import time

import regex
from textual import events

from tui.screen.layout.cells import grapheme_after, grapheme_before, width_of, word_after, word_before
from tui.screen.state.buffer import Buffer
from tui.screen.widgets.transcript import Transcript

# What each erasing key erases is what another key moves over.
_ERASING = {
    "backspace": "left",
    "shift+backspace": "left",
    "delete": "right",
    "ctrl+w": "ctrl+left",
    "ctrl+backspace": "ctrl+left",
    "alt+backspace": "ctrl+left",
    "ctrl+delete": "ctrl+right",
}
# Not `isprintable`, which would refuse the joiners that Indic keyboards send.
_LETTERS = regex.compile(r"\P{Cc}+")
_FARTHEST = 10_000


class Editor:
    def __init__(self, buffer: Buffer, view: Transcript) -> None:
        self._buffer = buffer
        self._view = view
        self._column: tuple[int, int] | None = None
        """The column that Up and Down keep to, while the cursor stays where they left it."""

    def move(self, key: str) -> bool:
        buffer, plain = self._buffer, key.replace("shift+", "")
        target = self._target(plain)
        if target is None:
            return False
        if key == plain and buffer.cursor != buffer.anchor and key in ("left", "right"):
            target = buffer.selection[key == "right"]
        buffer.move_to(target, None if key == plain else buffer.anchor)
        return True

    def write(self, event: events.Key | events.Paste) -> bool:
        """Whether it was something that types or erases."""
        start, end = self._buffer.selection
        if isinstance(event, events.Paste):
            text = event.text
        elif event.key in _ERASING:
            text = ""
            if start == end:
                start, end = sorted((start, self._target(_ERASING[event.key]) or 0))
        elif event.key == "enter":
            text = "\n"
        elif _LETTERS.fullmatch(event.character or "") and not event.key.startswith(("alt+", "ctrl+")):
            text = event.character or ""
        else:
            return False
        self._buffer.type(start, end, text, time.monotonic(), pasted=isinstance(event, events.Paste))
        return True

    def _target(self, key: str) -> int | None:
        text, cursor, view = self._buffer.text, self._buffer.cursor, self._view
        leap = max(1, view.size.height - 1)
        match key:
            case "left":
                return grapheme_before(text, cursor)
            case "right":
                return grapheme_after(text, cursor)
            case "ctrl+left":
                return word_before(text, cursor)
            case "ctrl+right":
                return word_after(text, cursor)
            case "home" | "end":
                return view.offset_at(view.line_at(cursor), 0 if key == "home" else _FARTHEST)
            case "ctrl+home":
                return 0
            case "ctrl+end" | "escape":
                return len(text)
            case "up" | "down" | "pageup" | "pagedown":
                return self._lines_away({"up": -1, "down": 1, "pageup": -leap, "pagedown": leap}[key])
        return None

    def _lines_away(self, count: int) -> int:
        text, cursor = self._buffer.text, self._buffer.cursor
        if self._column and self._column[0] == cursor:
            column = self._column[1]
        else:
            column = width_of(text[self._view.line_at(cursor).start : cursor])
        self._column = min(len(text), self._view.lines_away(count, column)), column
        return self._column[0]
