"""The end of the dictated text, as pieces that each know what they were written from."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

REACH = 3000
"""How far back a command can act, in code points of heard text. It keeps the cost of a word constant."""

Next = Literal["as heard", "capital", "small"]


@dataclass(frozen=True, slots=True)
class Fragment:
    start: int
    end: int
    """Its span of all that was heard."""
    text: str
    kind: Literal["heard", "form", "command", "sealed"] = "heard"
    after_pause: bool = False
    said: tuple[int, str] | None = None
    """Where a command was said, and its name. Later words may widen its piece, but it is the same command."""
    undone: str | None = None
    """The text if the command is taken back."""
    next_letter: Next = "as heard"
    closes_gap: bool = False


@dataclass(frozen=True, slots=True)
class Step:
    pieces: list[Fragment]
    end: int
    """The index of the next token."""
    replaces: int = 0
    """How many of the page's last pieces these stand in for."""


class Page:
    def __init__(self, pieces: list[Fragment]) -> None:
        self.pieces = pieces

    @property
    def last(self) -> Fragment:
        return self.pieces[-1]

    def backwards(self) -> Iterator[Fragment]:
        horizon = self.last.end - REACH
        for piece in reversed(self.pieces):
            if piece.end < horizon:
                return
            yield piece

    def ending(self, size: int = 8, *, without: int = 0) -> str:
        """The last `size` code points, leaving out the last `without` pieces."""
        text = ""
        for piece in islice(self.backwards(), without, None):
            text = piece.text + text
            if len(text) >= size or piece.kind == "sealed":
                return text[-size:]
        return "…" + text  # All within reach was scratched, but the page is not empty.

    def latest(self, count: int) -> list[Fragment]:
        return self.pieces[len(self.pieces) - count :]

    def apply(self, step: Step) -> None:
        self.pieces[len(self.pieces) - step.replaces :] = step.pieces


def text_of(pieces: list[Fragment]) -> str:
    return "".join(piece.text for piece in pieces)
