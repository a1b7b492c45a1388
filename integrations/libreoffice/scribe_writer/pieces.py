"""The dictated text as words, marks and breaks, each tied to its place in the document.

Writer moves those places as the user edits, so no offset into the document is ever kept or computed.
A piece is only changed after reading that it still is what was written.
"""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from com.sun.star.uno import Exception as OfficeError

Range = Any

MARKS = '.,;:?!।॥"”’)]/-'
_MARK = f"[{re.escape(MARKS)}]"
# It tells only spaces and marks from the rest, so `re` cannot part a letter from its vowel sign.
_TOKEN = re.compile(rf"[^\S\n]*\n\s*|[^\S\n]*\S*[^\s{re.escape(MARKS)}]|[^\S\n]*{_MARK}|\s+")
_PEEK_LENGTH = 8
_LONGEST_STEP = 30_000  # A cursor takes its count as 16 bits.
BORDER_LENGTH = 40


def tokens(text: str) -> list[str]:
    """Words with the spaces before them, closing marks, and breaks."""
    return _TOKEN.findall(text)


def is_letter(character: str) -> bool:
    """Digits and vowel signs count."""
    return bool(character) and unicodedata.category(character)[0] in "LMN"


def cursor_at(place: Range) -> Range:
    return place.getText().createTextCursorByRange(place)


def insert(place: Range, text: str) -> Range:
    """Returns the range of the new text. "\\r" starts a paragraph, and "\\n" a line."""
    place.setString(text)
    if max(text) > "\uffff":  # Writer counts UTF-16 units but steps back by code points, and so overshoots.
        place = cursor_at(place.getEnd())
        place.goLeft(len(text), True)
    return place


def between(start: Range, end: Range) -> Range:
    cursor = cursor_at(start)
    cursor.gotoRange(end, True)
    return cursor


def step(place: Range, count: int) -> Range:
    """The range of so many characters after a place, or before it if the count is negative."""
    cursor = cursor_at(place)
    for done in range(0, abs(count), _LONGEST_STEP):
        (cursor.goRight if count > 0 else cursor.goLeft)(min(abs(count) - done, _LONGEST_STEP), True)
    return cursor


def order(one: Range, other: Range) -> int:
    """Negative if `one` starts first."""
    return -int(one.getText().compareRegionStarts(one, other))


def same_place(one: Range, other: Range) -> bool:
    with suppress(OfficeError):  # They are in different cells, frames or notes.
        return order(one, other) == 0
    return False


def text_before(place: Range) -> str:
    """From the start of the paragraph."""
    cursor = cursor_at(place)
    cursor.gotoStartOfParagraph(True)
    return str(cursor.getString())


def text_after(place: Range) -> str:
    """The next few characters of the paragraph."""
    cursor = cursor_at(place)
    cursor.gotoEndOfParagraph(True)
    return str(cursor.getString())[:_PEEK_LENGTH]


@dataclass(eq=False)
class Stretch:
    """Text that was dictated in one place, and the document's own text that borders on it."""

    place: Range
    before: str
    after: str

    @classmethod
    def around(cls, start: Range, end: Range) -> Stretch:
        text = start.getText()
        before, after = between(text.getStart(), start).getString(), between(end, text.getEnd()).getString()
        return cls(cursor_at(start), before[-BORDER_LENGTH:], after[:BORDER_LENGTH])


@dataclass(eq=False)
class Piece:
    source: str
    """The text as the server has it."""
    shown: str = ""
    """The text as it was written, which differs in spaces and breaks. Empty if it was left out."""
    place: Range | None = None
    lost: bool = False
    """The document has other text in its place, or none."""
    instead: list[Piece] = field(default_factory=list)
    """The words that stayed as heard, where a rewrite was refused."""
    stretch: Stretch | None = None

    @property
    def now(self) -> str:
        with suppress(OfficeError):  # Its table or frame was deleted.
            return str(self.place.getString()) if self.place else ""
        return ""

    def select(self) -> Range | None:
        """Exactly the text that was written, unless the user has changed it."""
        if not self.place or not self.now.startswith(self.shown):
            return None
        # A cursor steps by code points. A comment or a picture takes a step too, and so fails the check.
        cursor = step(self.place.getStart(), len(self.shown))
        return cursor if cursor.getString() == self.shown else None

    def end(self) -> Range:
        return (self.select() or self.place).getEnd()  # type: ignore[union-attr]

    def touches(self, following: Piece) -> bool:
        return bool(self.now and following.now) and same_place(self.end(), following.place.getStart())  # type: ignore[union-attr]

    def split(self) -> list[Piece]:
        """Split a merged piece into one piece for each word."""
        parts = tokens(self.source)
        if len(parts) < 2:
            return [self]
        if not (whole := self.select()):
            return [Piece(part, lost=True, stretch=self.stretch) for part in parts]
        pieces, start = [], whole.getStart()
        first = self.shown[: len(self.shown) - len(self.source) + len(parts[0])]
        for index, part in enumerate(parts):
            shown = part if index else first
            cursor = step(start, len(shown))
            pieces.append(Piece(part, shown, cursor, stretch=self.stretch))
            start = cursor.getEnd()
        return pieces
