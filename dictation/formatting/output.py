"""The end of the dictated text, as fragments that each know their span of the raw text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from dictation.formatting.kinds import Kind

REACH = 3000
"""How far back a command can act, in code points of raw text. It keeps the cost of a word constant."""

Next = Literal["unchanged", "capital", "small"]


@dataclass(frozen=True, slots=True)
class Fragment:
    start: int
    end: int
    """Its span in the raw text."""
    text: str
    kind: Literal["raw", "form", "command", "sealed"] = "raw"
    after_pause: bool = False
    command_id: tuple[int, str] | None = None
    """Where a command was said, and its name. It stays the same when later words widen the fragment."""
    undone: str | None = None
    """The text to restore if the command is undone."""
    next_letter: Next = "unchanged"
    closes_gap: bool = False
    """The next word follows with no space."""
    doubtful: bool = False
    """It has another reading, so the operator should check it."""
    paragraph: Kind | None = None
    """The kind of the paragraph that this command starts."""
    without_stop: str | None = None
    """Its text if the stop that was guessed before it is taken back."""


@dataclass(frozen=True, slots=True)
class Step:
    """What the formatter writes for the tokens from one index on."""

    fragments: list[Fragment]
    end: int
    """The index of the next token."""
    replaces: int = 0
    """How many of the output's last fragments these stand in for."""


class Output:
    """The recent fragments, which rules look back on and commands act on."""

    def __init__(self, fragments: list[Fragment]) -> None:
        self.fragments = fragments

    @property
    def last(self) -> Fragment:
        return self.fragments[-1]

    def backwards(self) -> Iterator[Fragment]:
        horizon = self.last.end - REACH
        for fragment in reversed(self.fragments):
            if fragment.end < horizon:
                return
            yield fragment

    def ending(self, size: int = 8, *, without: int = 0) -> str:
        """The last `size` code points, leaving out the last `without` fragments."""
        text = ""
        for fragment in islice(self.backwards(), without, None):
            text = fragment.text + text
            if len(text) >= size or fragment.kind == "sealed":
                return text[-size:]
        return "…" + text  # All within reach was scratched, but the output is not empty.

    def latest(self, count: int) -> list[Fragment]:
        return self.fragments[len(self.fragments) - count :]

    def apply(self, step: Step) -> None:
        self.fragments[len(self.fragments) - step.replaces :] = step.fragments


def text_of(fragments: list[Fragment]) -> str:
    return "".join(fragment.text for fragment in fragments)
