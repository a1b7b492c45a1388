"""The smallest changes that turn one formatted version of the raw text into another."""

from collections.abc import Iterator
from typing import Literal

import msgspec
import regex
from rapidfuzz.distance import Postfix, Prefix

from dictation.formatting.kinds import KindChange
from dictation.formatting.output import Fragment, text_of

Cause = Literal["format", "command"]


class Change(msgspec.Struct, frozen=True):
    """Replaces a span of the dictated text, in code points."""

    start: int
    end: int
    text: str
    cause: Cause
    doubtful: bool = False
    """The operator should review it."""
    paragraph: KindChange | None = None
    """The kind of the paragraph in which `text` ends."""

    def apply(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.end :]


def changes_between(old: list[Fragment], new: list[Fragment], length: int) -> list[Change]:
    """Both lists cover the same raw text, and `old` ends a dictated text of `length` code points."""
    changes = []
    offset = length - len(text_of(old))
    for before, after in _stretches(old, new):
        was, now = text_of(before), text_of(after)
        if was != now:
            commands = {fragment.command_id for fragment in after if fragment.command_id} - {
                fragment.command_id for fragment in before
            }
            cause: Cause = "command" if commands else "format"
            changes.append(Change(*_narrowed(offset, was, now), cause, paragraph=_kind_change(before, after)))
        offset += len(now)
    return changes


def _kind_change(before: list[Fragment], after: list[Fragment]) -> KindChange | None:
    """A kind goes with the line break that its command wrote. Where that wrote none, it must be unset."""
    for fragment in reversed(after):
        if fragment.paragraph or "\n" in fragment.text:
            return fragment.paragraph
    return "unset" if any(each.paragraph and "\n" not in each.text for each in before) else None


def _stretches(old: list[Fragment], new: list[Fragment]) -> Iterator[tuple[list[Fragment], list[Fragment]]]:
    """Both lists, cut wherever both have a boundary."""
    cuts = sorted({fragment.end for fragment in old} & {fragment.end for fragment in new})
    yield from zip(_cut(old, cuts), _cut(new, cuts), strict=True)


def _cut(fragments: list[Fragment], cuts: list[int]) -> Iterator[list[Fragment]]:
    index = 0
    for cut in cuts:
        first = index
        while index < len(fragments) and fragments[index].end <= cut:
            index += 1
        yield fragments[first:index]


def _narrowed(offset: int, was: str, now: str) -> tuple[int, int, str]:
    """Leaves out what both texts start and end with, in whole graphemes."""
    old, new = regex.findall(r"\X", was), regex.findall(r"\X", now)
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    start = offset + len("".join(old[:head]))
    end = start + len("".join(old[head : len(old) - tail]))
    return start, end, "".join(new[head : len(new) - tail])
