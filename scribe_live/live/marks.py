"""What a teleprompter draws, and how it learns of changes."""

from collections.abc import Iterator
from typing import Generic, Literal, TypeVar

import msgspec

from scribe_live.scoring.comparison import Comparison
from scribe_live.scoring.critical import CriticalError
from scribe_live.tokenizer.tokens import Category

T = TypeVar("T")
MarkKind = Literal["substitution", "deletion", "insertion", "skipped", "repeated", "off_script"]


class Mark(msgspec.Struct, frozen=True):
    """A span of the script in characters; empty for an insertion or an aside.

    `category` is None for the kinds that are no error: skipped, repeated and off_script.
    """

    start: int
    end: int
    category: Category | None
    kind: MarkKind
    heard: str = ""


class Changes(msgspec.Struct, frozen=True):
    """Drop the marks from index `drop_from` on, then append `marks`. `critical` holds only new errors."""

    drop_from: int
    marks: list[Mark]
    critical: list[CriticalError]
    position: int


def marks_of(comparison: Comparison) -> Iterator[Mark]:
    for edit in comparison.edits:
        if edit.is_error:
            kind: MarkKind = edit.kind if edit.kind in ("deletion", "insertion") else "substitution"
            heard = comparison.hypothesis.quote(edit.heard_start, edit.heard_end)
            yield Mark(*comparison.reference.span(edit.start, edit.end), edit.category, kind, heard)


class ChangeLog(Generic[T]):
    """A list that changes near its end, and a copy of the list as it was last published."""

    def __init__(self) -> None:
        self.items: list[T] = []
        self._published: list[T] = []
        self._unchanged = 0

    @property
    def has_news(self) -> bool:
        return self.items[self._unchanged :] != self._published[self._unchanged :]

    def truncate(self, length: int) -> None:
        del self.items[length:]
        self._unchanged = min(self._unchanged, length)

    def publish(self, length: int) -> tuple[int, list[T], list[T]]:
        """Publish at least the first `length` items. Returns the first changed index, the old and the new."""
        at = self._unchanged
        while at < min(len(self.items), len(self._published)) and self.items[at] == self._published[at]:
            at += 1
        gone, fresh = self._published[at:], self.items[at:length]
        self._published[at:] = fresh
        self._unchanged = len(self._published)
        return at, gone, fresh
