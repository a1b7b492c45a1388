"""The server's document, and the same with the operator's unconfirmed typing. It has no clock or socket."""

from dataclasses import dataclass
from typing import NamedTuple

import regex
from rapidfuzz.distance import Postfix, Prefix

_CONFIRMED, _SHOWN = 0, 1


class Change(NamedTuple):
    start: int
    end: int
    text: str

    def apply(self, text: str) -> str:
        return f"{text[: self.start]}{self.text}{text[self.end :]}"

    @property
    def growth(self) -> int:
        return len(self.text) - (self.end - self.start)

    def moved(self, offset: int) -> int:
        """Where an offset is afterwards. At an insertion, it stays before the new text."""
        return offset if offset <= self.start else max(offset, self.end) + self.growth


@dataclass
class _Gap:
    """A place where the two texts differ, with its span in each."""

    starts: list[int]
    ends: list[int]


class Replica:
    """Outside the gaps, the texts are equal. Where a rewrite crosses the operator's typing, typing wins."""

    def __init__(self) -> None:
        self._texts = ["", ""]
        self._gaps: list[_Gap] = []
        self.revision = 0

    @property
    def confirmed(self) -> str:
        return self._texts[_CONFIRMED]

    @property
    def text(self) -> str:
        return self._texts[_SHOWN]

    @property
    def unconfirmed(self) -> list[tuple[int, int]]:
        return [(gap.starts[_SHOWN], gap.ends[_SHOWN]) for gap in self._gaps]

    def pending(self) -> Change | None:
        """The next change that the server needs, in its own offsets."""
        if not self._gaps:
            return None
        gap = self._gaps[0]
        return Change(gap.starts[_CONFIRMED], gap.ends[_CONFIRMED], self._slice(gap, _SHOWN))

    def type(self, change: Change) -> None:
        self._change_one(_SHOWN, change)

    def confirm(self, change: Change) -> None:
        """The server's answer to a change that was owed."""
        self._change_one(_CONFIRMED, change)

    def receive(self, change: Change) -> Change | None:
        """A change of the server's own. Returns what it does to the shown text."""
        if any(gap.starts[0] < change.end and change.start < gap.ends[0] for gap in self._gaps):
            self._change_one(_CONFIRMED, change)
            return None
        start = self.shown_at(change.start)
        shown = Change(start, start + change.end - change.start, change.text)
        for gap in self._gaps:
            if gap.ends[_CONFIRMED] > change.start:
                _shift(gap, _CONFIRMED, change.growth)
                _shift(gap, _SHOWN, change.growth)
        self._texts = [change.apply(self.confirmed), shown.apply(self.text)]
        return shown

    def shown_at(self, offset: int) -> int:
        """An offset of the server's, in the shown text. It comes after what was typed at that place."""
        before = [gap for gap in self._gaps if gap.ends[_CONFIRMED] <= offset]
        return offset + _lead(before, _SHOWN)

    def _change_one(self, side: int, change: Change) -> None:
        before = [gap for gap in self._gaps if gap.ends[side] < change.start]
        after = [gap for gap in self._gaps if gap.starts[side] > change.end]
        touched = self._gaps[len(before) : len(self._gaps) - len(after)]
        start = min([change.start, *(gap.starts[side] for gap in touched)])
        end = max([change.end, *(gap.ends[side] for gap in touched)])
        other = 1 - side
        merged = _Gap([start + _lead(before, other)] * 2, [end + _lead(before + touched, other)] * 2)
        merged.starts[side], merged.ends[side] = start, end + change.growth
        for gap in after:
            _shift(gap, side, change.growth)
        self._texts[side] = change.apply(self._texts[side])
        self._gaps = [*before, *self._narrowed(merged), *after]

    def _narrowed(self, gap: _Gap) -> list[_Gap]:
        old, new = (regex.findall(r"\X", self._slice(gap, side)) for side in (_CONFIRMED, _SHOWN))
        if old == new:
            return []
        same = Prefix.similarity(old, new)
        head = len("".join(old[:same]))
        tail = len("".join(old[len(old) - Postfix.similarity(old[same:], new[same:]) :]))
        return [_Gap([start + head for start in gap.starts], [end - tail for end in gap.ends])]

    def _slice(self, gap: _Gap, side: int) -> str:
        return self._texts[side][gap.starts[side] : gap.ends[side]]


def _lead(gaps: list[_Gap], side: int) -> int:
    """How far one text's offsets are ahead of the other's, after these gaps."""
    return gaps[-1].ends[side] - gaps[-1].ends[1 - side] if gaps else 0


def _shift(gap: _Gap, side: int, by: int) -> None:
    gap.starts[side] += by
    gap.ends[side] += by
