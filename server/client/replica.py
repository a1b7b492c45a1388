"""Two copies of the document: the server's, and the one shown, which has the unsaved typing too."""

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
class _Difference:
    """A place where the two texts differ, with its span in each."""

    starts: list[int]
    ends: list[int]


class Replica:
    """Tracks where the two texts differ. Where the server rewrites text that was typed over, typing wins."""

    def __init__(self) -> None:
        self._texts = ["", ""]
        self._diffs: list[_Difference] = []
        self.revision = 0

    @property
    def confirmed(self) -> str:
        return self._texts[_CONFIRMED]

    @property
    def text(self) -> str:
        return self._texts[_SHOWN]

    @property
    def unconfirmed(self) -> list[tuple[int, int]]:
        return [(diff.starts[_SHOWN], diff.ends[_SHOWN]) for diff in self._diffs]

    def pending(self) -> Change | None:
        """The next change that the server needs, in its own offsets."""
        if not self._diffs:
            return None
        diff = self._diffs[0]
        return Change(diff.starts[_CONFIRMED], diff.ends[_CONFIRMED], self._slice(diff, _SHOWN))

    def type(self, change: Change) -> None:
        self._change_one(_SHOWN, change)

    def confirm(self, change: Change) -> None:
        """Apply the server's confirmation of a pending change."""
        self._change_one(_CONFIRMED, change)

    def receive(self, change: Change) -> Change | None:
        """Apply a change that the server made, and return its effect on the shown text, if any."""
        if any(diff.starts[0] < change.end and change.start < diff.ends[0] for diff in self._diffs):
            self._change_one(_CONFIRMED, change)
            return None
        start = self.shown_at(change.start)
        shown = Change(start, start + change.end - change.start, change.text)
        for diff in self._diffs:
            if diff.ends[_CONFIRMED] > change.start:
                _shift(diff, _CONFIRMED, change.growth)
                _shift(diff, _SHOWN, change.growth)
        self._texts = [change.apply(self.confirmed), shown.apply(self.text)]
        return shown

    def shown_at(self, offset: int) -> int:
        """Convert an offset in the server's text to the shown text. It lands after any typing there."""
        before = [diff for diff in self._diffs if diff.ends[_CONFIRMED] <= offset]
        return offset + _offset_after(before, _SHOWN)

    def _change_one(self, side: int, change: Change) -> None:
        before = [diff for diff in self._diffs if diff.ends[side] < change.start]
        after = [diff for diff in self._diffs if diff.starts[side] > change.end]
        touched = self._diffs[len(before) : len(self._diffs) - len(after)]
        start = min([change.start, *(diff.starts[side] for diff in touched)])
        end = max([change.end, *(diff.ends[side] for diff in touched)])
        other = 1 - side
        merged = _Difference(
            [start + _offset_after(before, other)] * 2, [end + _offset_after(before + touched, other)] * 2
        )
        merged.starts[side], merged.ends[side] = start, end + change.growth
        for diff in after:
            _shift(diff, side, change.growth)
        self._texts[side] = change.apply(self._texts[side])
        self._diffs = [*before, *self._narrowed(merged), *after]

    def _narrowed(self, diff: _Difference) -> list[_Difference]:
        old, new = (regex.findall(r"\X", self._slice(diff, side)) for side in (_CONFIRMED, _SHOWN))
        if old == new:
            return []
        same = Prefix.similarity(old, new)
        head = len("".join(old[:same]))
        tail = len("".join(old[len(old) - Postfix.similarity(old[same:], new[same:]) :]))
        return [_Difference([start + head for start in diff.starts], [end - tail for end in diff.ends])]

    def _slice(self, diff: _Difference, side: int) -> str:
        return self._texts[side][diff.starts[side] : diff.ends[side]]


def _offset_after(diffs: list[_Difference], side: int) -> int:
    """How far one text's offsets are ahead of the other's, after these differences."""
    return diffs[-1].ends[side] - diffs[-1].ends[1 - side] if diffs else 0


def _shift(diff: _Difference, side: int, by: int) -> None:
    diff.starts[side] += by
    diff.ends[side] += by
