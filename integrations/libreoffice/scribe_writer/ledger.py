"""All the pieces of one dictation, in the server's order and by the server's offsets."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

from .pieces import Piece, Stretch, between, tokens

_RECENT = 300
"""This many recent pieces have a range each. Older ones are merged, since every range slows Writer."""
_RUN = 16
_LOOK_BACK = 50


def in_runs(parts: list[str]) -> list[str]:
    runs = []
    for is_break, group in groupby(parts[:-_RECENT], lambda part: "\n" in part):
        words, size = list(group), 1 if is_break else _RUN
        runs += ["".join(words[at : at + size]) for at in range(0, len(words), size)]
    return runs + parts[-_RECENT:]


@dataclass
class Rewrite:
    """An edit, in whole pieces."""

    index: int
    old: list[Piece]
    new: list[str]
    cut: list[Piece]
    """Those of `old` of which the edit keeps a part."""


class Ledger:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.stretches: list[Stretch] = []
        self.length = 0
        self._merged = 0

    def splice(self, index: int, count: int, pieces: list[Piece]) -> None:
        """The new pieces stay in the stretch of those that they replace or follow, unless they have one."""
        near = self.pieces[index : index + count] or self.pieces[max(0, index - 1) : index + 1]
        for piece in pieces:
            piece.stretch = piece.stretch or (near[0].stretch if near else None)
        self.length += _size(pieces) - _size(self.pieces[index : index + count])
        self.pieces[index : index + count] = pieces

    def forget_places(self) -> None:
        self.pieces = [Piece(piece.source, lost=True) for piece in self.pieces]
        self.stretches = []

    @property
    def forgotten(self) -> int:
        """How many of the first pieces are in another document, or in none."""
        return next((at for at, piece in enumerate(self.pieces) if piece.stretch), len(self.pieces))

    def before(self, index: int) -> Piece | None:
        """The last piece before this index that was written."""
        for piece in reversed(self.pieces[max(0, index - _LOOK_BACK) : index]):
            for each in reversed(piece.instead or [piece]):
                if each.shown:
                    return each
        return None

    def after(self, index: int) -> Piece | None:
        return next((piece for piece in self.pieces[index : index + _LOOK_BACK] if piece.shown), None)

    def rewrite(self, start: int, end: int, text: str) -> Rewrite:
        first, stop, _ = self._around(start, end)
        self.pieces[first:stop] = [part for piece in self.pieces[first:stop] for part in piece.split()]
        first, stop, offset = self._around(start, end)
        old = self.pieces[first:stop]
        source = "".join(piece.source for piece in old)
        new = tokens(source[: start - offset] + text + source[end - offset :])
        while old and new and old[0].source == new[0] and offset + len(new[0]) <= start:
            first, offset = first + 1, offset + len(new[0])
            del old[0], new[0]
        reach = offset + _size(old)
        while old and new and old[-1].source == new[-1] and reach - len(new[-1]) >= end:
            reach -= len(new[-1])
            del old[-1], new[-1]
        cut = []
        for piece in old:
            if offset < start or offset + len(piece.source) > end:
                cut.append(piece)
            offset += len(piece.source)
        return Rewrite(first, old, new, cut)

    def _around(self, start: int, end: int) -> tuple[int, int, int]:
        """The pieces that a span touches or borders on, out to whole words, and the offset of the first."""
        pieces = self.pieces
        first = stop = len(pieces)
        offset = self.length
        while first and (offset >= start or not self._starts_word(first)):
            if offset > end and self._starts_word(first):
                stop = first
            first -= 1
            offset -= len(pieces[first].source)
        return first, stop, offset

    def _starts_word(self, index: int) -> bool:
        pieces = self.pieces
        return (
            index == len(pieces)
            or pieces[index].source[0].isspace()
            or pieces[index - 1].source[-1].isspace()
        )

    def merge_old_pieces(self) -> None:
        """Join some of the older pieces, where they stand together and unchanged."""
        if len(self.pieces) - self._merged < _RECENT + _RUN:
            return
        run: list[Piece] = []
        for piece in self.pieces[self._merged : self._merged + _RUN]:
            is_plain = (
                piece.source == piece.shown and "\n" not in piece.source and len(tokens(piece.source)) == 1
            )
            if not (is_plain and piece.select() and (not run or run[-1].touches(piece))):
                break
            if run and run[-1].stretch is not piece.stretch:
                break
            run.append(piece)
        if len(run) > 1:
            place, source = between(run[0].select(), run[-1].end()), "".join(piece.source for piece in run)
            self.splice(self._merged, len(run), [Piece(source, source, place)])
        self._merged += 1


def _size(pieces: list[Piece]) -> int:
    return sum(len(piece.source) for piece in pieces)
