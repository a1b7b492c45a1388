"""The editor's buffer: the text, the cursor, the partial, and the spans of doubts, gaps and checked text."""

import math
from bisect import bisect_left
from functools import lru_cache

import numpy as np
import regex

from dictation.protocol.events import Edit, Final, ParagraphStart, TimedWord
from server.client.replica import Change, Replica

# For this long after a key, the cursor does not jump past new words, where Backspace would erase them.
_TYPING_SECONDS = 5
_LINE_BREAK = regex.compile(r"\R")
_UNTYPABLE = regex.compile(r"(?!\n)[\p{Cc}\p{Cs}]")
_BARE = regex.compile(r"[\p{L}\p{N}].*[\p{L}\p{M}\p{N}\u200c\u200d]|[\p{L}\p{N}]", regex.DOTALL)


@lru_cache(maxsize=1)
def _line_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in regex.finditer("\n", text))]


class Buffer:
    def __init__(self) -> None:
        self.replica = Replica()
        self.partial = ""
        self.cursor = self.anchor = 0
        self.top = 0
        """Where the first line in view starts."""
        self.doubts, self.gaps, self.reviewed = Spans(), Spans(), Spans()
        self.outline: list[ParagraphStart] = []
        self.following = True
        self._typed_at = -math.inf

    @property
    def text(self) -> str:
        return self.replica.text

    @property
    def selection(self) -> tuple[int, int]:
        return min(self.cursor, self.anchor), max(self.cursor, self.anchor)

    def move_to(self, offset: int, anchor: int | None = None) -> None:
        self.cursor = min(offset, len(self.text))
        self.anchor = self.cursor if anchor is None else anchor
        self.following = self.cursor == self.anchor == len(self.text)

    def type(self, start: int, end: int, text: str, now: float, *, pasted: bool = False) -> None:
        change = Change(start, end, _UNTYPABLE.sub(" ", _LINE_BREAK.sub("\n", text)))
        self.replica.type(change, alone=pasted)
        self._move_marks(change)
        self.cursor = self.anchor = start + len(change.text)
        self.following = self.following or self.cursor == len(self.text)
        self._typed_at = now

    def add_final(self, final: Final, now: float) -> None:
        length = len(self.replica.confirmed)
        self.partial = ""
        self._receive(Change(length, length, final.text), now)
        self._mark_doubts(final)

    def rewrite(self, edit: Edit, now: float) -> None:
        self._receive(Change(edit.start, edit.end, edit.text), now, by_operator=edit.cause == "operator")
        self._mark_doubts(edit)

    def confirm(self, edit: Edit) -> None:
        self.replica.confirm(Change(edit.start, edit.end, edit.text))
        self._mark_doubts(edit)

    def add_doubts(self, words: tuple[TimedWord, ...]) -> None:
        for word in words:
            if not word.gap and (span := self._bare_span(word)):
                self.doubts.add([span])

    def select(self, word: TimedWord) -> None:
        if span := self._bare_span(word):
            self.move_to(span[1], span[0])

    def _bare_span(self, word: TimedWord) -> tuple[int, int] | None:
        """Without its marks. None if it has been typed over."""
        found = self.text[slice(*(span := self._span(word)))] == word.text and _BARE.search(self.text, *span)
        return found.span() if found else None

    def mark_reviewed(self, start: int, end: int) -> None:
        start, end = self.replica.shown_at(start), self.replica.shown_at(end)
        spans = [(start, end), *self.reviewed.within(start - 1, end + 1)]
        self.reviewed.add([(min(span[0] for span in spans), max(span[1] for span in spans))])

    @property
    def gap_notes(self) -> list[str]:
        return [self.text[start:end] for start, end in self.gaps.within(0, len(self.text))]

    def paragraphs_within(self, start: int, end: int) -> list[tuple[int, ParagraphStart]]:
        """Those that start in this span of the shown text, each with its offset."""
        lines = _line_starts(self.replica.confirmed)

        def offset_of(paragraph: ParagraphStart) -> int:
            if paragraph.line >= len(lines):  # The new outline is on its way.
                return len(self.text) + len(self.partial) + 1
            return self.replica.shown_at(lines[paragraph.line])

        first, stop = (bisect_left(self.outline, edge, key=offset_of) for edge in (start, end))
        return [(offset_of(each), each) for each in self.outline[first:stop]]

    def checked_before(self, offset: int) -> int:
        """Where the checked text that opens the document ends."""
        opening = self.reviewed.within(0, 1)
        return min(offset, opening[0][1]) if opening else 0

    def _receive(self, change: Change, now: float, *, by_operator: bool = False) -> None:
        if shown := self.replica.receive(change, by_operator=by_operator):
            self._move_marks(shown)
            self.cursor, self.anchor = shown.moved(self.cursor), shown.moved(self.anchor)
        if self.following and now - self._typed_at > _TYPING_SECONDS:
            self.cursor = self.anchor = len(self.text)

    def _move_marks(self, change: Change) -> None:
        for marks in (self.doubts, self.gaps):
            marks.remove(change.start, change.end)
            marks.move(change)
        self.reviewed.move(change)
        self.top = change.start if change.start < self.top < change.end else change.moved(self.top)

    def _mark_doubts(self, event: Final | Edit) -> None:
        self.replica.revision = event.revision
        if event.words:
            for marks in (self.doubts, self.gaps):
                marks.remove(self._span(event.words[0])[0], self._span(event.words[-1])[1])
            doubted = ((self._span(word), word) for word in event.words if word.doubtful)
            shown = [(span, word) for span, word in doubted if self.text[slice(*span)] == word.text]
            self.doubts.add([bare for _, word in shown if not word.gap and (bare := self._bare_span(word))])
            self.gaps.add([span for span, word in shown if word.gap])

    def _span(self, word: TimedWord) -> tuple[int, int]:
        start = self.replica.shown_at(word.offset)
        return start, start + len(word.text)


class Spans:
    """Sorted spans that do not overlap. They are kept in arrays, so that shifting thousands is quick."""

    def __init__(self) -> None:
        self._starts = self._ends = np.zeros(0, np.int64)

    def add(self, spans: list[tuple[int, int]]) -> None:
        """`spans` must be sorted and not overlap. They replace all the old spans in their range."""
        if spans:
            self._put(self._overlapping(spans[0][0], spans[-1][1]), spans, 0)

    def remove(self, start: int, end: int) -> None:
        self._put(self._overlapping(start, end), [], 0)

    def move(self, change: Change) -> None:
        """A span that the change falls in grows or shrinks with it."""
        part = self._overlapping(change.start, change.end)
        kept = []
        if touched := self.within(change.start, change.end):
            kept = [(min(change.start, touched[0][0]), max(change.end, touched[-1][1]) + change.growth)]
        self._put(part, [span for span in kept if span[0] < span[1]], change.growth)

    def within(self, start: int, end: int) -> list[tuple[int, int]]:
        part = self._overlapping(start, end)
        return list(zip(self._starts[part].tolist(), self._ends[part].tolist(), strict=True))

    def _overlapping(self, start: int, end: int) -> slice:
        first = int(self._ends.searchsorted(start, "right"))
        return slice(first, max(first, int(self._starts.searchsorted(end, "left"))))

    def _put(self, part: slice, spans: list[tuple[int, int]], shift: int) -> None:
        new = np.array(spans, np.int64).reshape(-1, 2)
        self._starts, self._ends = (
            np.concatenate([old[: part.start], new[:, side], old[part.stop :] + shift])
            for side, old in enumerate((self._starts, self._ends))
        )
