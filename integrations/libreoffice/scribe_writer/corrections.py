"""Finds what the user has changed in the dictated text, so that the record can follow.

Pieces that still read as they were written are fixed points. Whatever stands between two of them is the
dictation's text there. At the two ends of a stretch, the document's own text marks where it stops.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cmp_to_key
from typing import Iterator

from com.sun.star.uno import Exception as OfficeError

from .ledger import Ledger, in_runs
from .pieces import (
    BORDER_LENGTH,
    MARKS,
    Piece,
    Range,
    Stretch,
    between,
    cursor_at,
    is_letter,
    order,
    same_place,
    step,
    tokens,
)


@dataclass
class Correction:
    """`count` pieces from `index` on have become `pieces`."""

    index: int
    count: int
    pieces: list[Piece]

    def as_change(self, ledger: Ledger) -> tuple[int, int, str]:
        start = len(_source(ledger.pieces[: self.index]))
        old = ledger.pieces[self.index : self.index + self.count]
        return start, start + len(_source(old)), _source(self.pieces)


@dataclass
class _Span:
    """The pieces from `first` up to `stop`. Either they all read as written, or it is one that does not."""

    first: int
    stop: int
    fixed: Range | None


def find_corrections(ledger: Ledger) -> list[Correction]:
    """The last comes first. All are of one stretch, since two could both claim the text between them."""
    index, spans = 0, list(_spans(ledger.pieces, 0, len(ledger.pieces)))
    for stretch in ledger.stretches:
        own = [at for at, piece in enumerate(ledger.pieces) if piece.stretch is stretch]
        first, index = (own[0], own[-1] + 1) if own else (index, index)
        index = max(index, ledger.forgotten)
        if found := list(_in_stretch(ledger, spans, stretch, first if own else index, index)):
            return found[::-1]
    return []


def _spans(pieces: list[Piece], first: int, stop: int) -> Iterator[_Span]:
    """Each call into Writer is slow, so many pieces are read at once, and halved only where they differ."""
    if first == stop:
        return
    if (fixed := _fixed(pieces[first:stop])) or stop - first == 1:
        yield _Span(first, stop, fixed)
    else:
        yield from _spans(pieces, first, middle := (first + stop) // 2)
        yield from _spans(pieces, middle, stop)


def _fixed(pieces: list[Piece]) -> Range | None:
    """The range of these pieces, if they stand together and read as they were written."""
    first, last = pieces[0], pieces[-1]
    if not all(piece.shown and piece.stretch is first.stretch for piece in pieces):
        return None
    if first is last:
        return first.place if first.now == first.shown else first.select()
    with suppress(OfficeError):  # They are in different cells, frames or notes.
        if (start := _fixed([first])) and (end := _fixed([last])):
            whole = between(start.getStart(), end.getEnd())
            return whole if whole.getString() == _shown(pieces) else None
    return None


def _in_stretch(
    ledger: Ledger, spans: list[_Span], stretch: Stretch, first: int, stop: int
) -> Iterator[Correction]:
    left = None
    fixed_points = [span for span in spans if span.fixed and first <= span.first < stop]
    for span in [*fixed_points, _Span(stop, stop, None)]:
        at, right = span.first, span.fixed.getStart() if span.fixed else None
        if not (left and right and at == first and same_place(left, right)):
            others, places = [each for each in spans if not first <= each.first < at], []
            with suppress(OfficeError):  # Its table or frame was deleted.
                places = _places(ledger, stretch, ledger.pieces[first:at], others, left, right)
            if correction := _correction(ledger, stretch, first, at, places):
                yield correction
        first, left = span.stop, span.fixed.getEnd() if span.fixed else None


def _places(
    ledger: Ledger,
    stretch: Stretch,
    old: list[Piece],
    others: list[_Span],
    left: Range | None,
    right: Range | None,
) -> list[Range]:
    """The ranges that now stand for `old`, which lay between the fixed points `left` and `right`."""
    own = [each.place for piece in old for each in piece.instead or [piece] if each.place]
    start = left or (own[0].getStart() if own else right or stretch.place.getStart())
    end = right or (own[-1].getEnd() if own else start)
    if order(start, end) > 0:  # The user has moved paragraphs about.
        return own
    whole = between(left or _outer_start(stretch, start), right or _outer_end(stretch, end))
    if whole.getString() == _shown(old):
        return [whole]
    parts = _without(whole, ledger.pieces, others)
    return [
        part
        for part in parts
        if (left or order(part.getEnd(), start) >= 0) and (right or order(part.getStart(), end) <= 0)
    ]


def _outer_start(stretch: Stretch, start: Range) -> Range:
    before = str(between(start.getText().getStart(), start).getString())
    size = _up_to(stretch.before[::-1], before[::-1])
    stretch.before = before[: len(before) - size][-BORDER_LENGTH:]
    return step(start, -size).getStart()


def _outer_end(stretch: Stretch, end: Range) -> Range:
    after = str(between(end, end.getText().getEnd()).getString())
    size = _up_to(stretch.after, after)
    stretch.after = after[size:][:BORDER_LENGTH]
    return step(end, size).getEnd()


def _up_to(border: str, text: str) -> int:
    """How much of `text` comes before the border. If that has changed too, only the rest of a word counts."""
    if len(border) < BORDER_LENGTH and text.endswith(border):  # It reached the end of the document.
        return len(text) - len(border)
    if len(border) == BORDER_LENGTH and border in text:
        return text.index(border)
    return next((at for at, character in enumerate(text) if not is_letter(character)), len(text))


def _without(whole: Range, pieces: list[Piece], others: list[_Span]) -> list[Range]:
    """The parts of a range around other dictated text that lies in it."""
    start, end = whole.getStart(), whole.getEnd()
    inside: list[tuple[Range, Range]] = []
    for span in others:
        with suppress(OfficeError):  # It is in another cell, frame or note.
            if span.fixed:
                if order(span.fixed, end) < 0 and order(start, ends := span.fixed.getEnd()) < 0:
                    inside.append((span.fixed.getStart(), ends))
            # A changed piece that starts earlier may have grown around the whole range.
            elif (piece := pieces[span.first]).now and order(start, piece.place) <= 0 > order(
                piece.place, end
            ):
                inside.append((piece.place.getStart(), piece.end()))  # type: ignore[union-attr]
    parts = []
    in_document_order = cmp_to_key(order)
    for begins, ends in sorted(inside, key=lambda span: in_document_order(span[0])):
        if order(start, begins) < 0:
            parts.append(between(start, begins))
        start = ends if order(start, ends) < 0 else start
    return [*parts, between(start, end)] if order(start, end) < 0 else parts


def _correction(
    ledger: Ledger, stretch: Stretch, first: int, stop: int, places: list[Range]
) -> Correction | None:
    old, following = ledger.pieces[first:stop], ledger.pieces[stop : stop + 1]
    text = "".join(place.getString() for place in places)
    if text == _shown(old) and not any(piece.lost for piece in old):
        return None
    if old and not (following or old[-1].shown) and old[-1].source in MARKS and is_letter(text[-1:]):
        old = old[:-1]  # This mark is held back until the user has finished the sentence.
    pieces = [piece for place in places for piece in _pieces_in(place, stretch)]
    _space_as_recorded(pieces, old, ledger.pieces[first - 1] if first else None, following)
    pieces = [piece for piece in pieces if piece.source]
    return Correction(first, len(old), pieces) if _source(pieces) != _source(old) else None


def _pieces_in(place: Range, stretch: Stretch) -> Iterator[Piece]:
    start = cursor_at(place.getStart())
    for part in in_runs(tokens(place.getString())):
        cursor = step(start, len(part))
        yield Piece("\n\n" if "\n" in part else part, part, cursor, stretch=stretch)
        start = cursor.getEnd()


def _space_as_recorded(
    pieces: list[Piece], old: list[Piece], previous: Piece | None, following: list[Piece]
) -> None:
    """The record differs from the document in its breaks, and in the spaces at the edges of a passage."""
    if not pieces:
        return
    breaks, old_breaks = ([piece for piece in each if "\n" in piece.source] for each in (pieces, old))
    if len(breaks) == len(old_breaks):
        for piece, was in zip(breaks, old_breaks):
            piece.source = was.source
    first, last = pieces[0], pieces[-1]
    if not previous or previous.source[-1].isspace():
        first.source = first.source.lstrip(" ")
    elif is_letter(first.source[0]) and not (previous.now and same_place(previous.end(), first.place)):
        first.source = " " + first.source
    if not following or following[0].source[0] == " ":
        last.source = last.source.rstrip(" ")


def _source(pieces: list[Piece]) -> str:
    return "".join(piece.source for piece in pieces)


def _shown(pieces: list[Piece]) -> str:
    return "".join(piece.shown for piece in pieces)
