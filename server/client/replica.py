"""Two copies of the document: the server's, and the one shown, which has the unsaved typing too."""

from dataclasses import dataclass
from typing import NamedTuple

import regex
from rapidfuzz.distance import Postfix, Prefix

_CONFIRMED, _SHOWN = 0, 1
_LETTER = regex.compile(r"[\p{L}\p{M}\p{N}]")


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

    def widened(self, start: int, end: int, text: str) -> "Change":
        """The same change to `text`, stated over this span as well."""
        start, end = min(start, self.start), max(end, self.end)
        return Change(start, end, f"{text[start : self.start]}{self.text}{text[self.end : end]}")


@dataclass
class _Difference:
    """A place where the two texts differ, with its span in each."""

    starts: list[int]
    ends: list[int]
    number: int
    """Which correction it belongs to."""


class Replica:
    """Tracks where the two texts differ. Where the server rewrites text that was typed over, typing wins.

    Typing that goes on in one place is one correction, however many edits it is saved in.
    """

    def __init__(self) -> None:
        self._texts = ["", ""]
        self._diffs: list[_Difference] = []
        self.revision = 0
        self._span: tuple[int, int] | None = None
        """The correction under way, in the shown text."""
        self._number = self._count = self._last_saved = 0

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
        diff = min(self._diffs, key=lambda diff: diff.number)
        return Change(diff.starts[_CONFIRMED], diff.ends[_CONFIRMED], self._slice(diff, _SHOWN))

    @property
    def continues(self) -> bool:
        """Whether the pending change belongs to the same correction as the last one that was saved."""
        return min((diff.number for diff in self._diffs), default=None) == self._last_saved

    def type(self, change: Change, *, alone: bool = False) -> None:
        """A change that stands `alone`, such as a paste, is a correction of its own."""
        is_over, text = alone or "\n" in change.text, self.text
        start, end = (None if alone else self._span) or (-1, -1)
        beyond = f"{text[change.start : start]} {text[end : change.end]}"
        if change.start <= end and start <= change.end and len(beyond.split(maxsplit=1)) < 2:
            change = change.widened(start, end, text)
        else:
            self._number = self._count = self._count + 1
        self._number = self._change_one(_SHOWN, change)
        self._span = None if is_over else (change.start, change.start + len(change.text))

    def end_correction(self) -> None:
        """What is typed next is another correction, wherever it is."""
        self._span = None

    def confirm(self, change: Change) -> None:
        """Apply the server's confirmation of a pending change."""
        self._last_saved = self._change_one(_CONFIRMED, change)

    def receive(self, change: Change, *, by_operator: bool = False) -> Change | None:
        """Apply a change that the server made, and return its effect on the shown text, if any."""
        if rival := by_operator and next((d for d in self._diffs if self._shares_word(d, change)), None):
            # Two people's letters would add up to a word that neither of them typed.
            self._change_one(_CONFIRMED, change.widened(rival.starts[0], rival.ends[0], self.confirmed))
            return None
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
        if self._span and shown.start < self._span[1]:
            start, end = self._span
            self._span = (start + shown.growth, end + shown.growth) if shown.end <= start else None
        return shown

    def shown_at(self, offset: int) -> int:
        """Convert an offset in the server's text to the shown text. It lands after any typing there."""
        before = [diff for diff in self._diffs if diff.ends[_CONFIRMED] <= offset]
        return offset + _offset_after(before, _SHOWN)

    def _shares_word(self, diff: _Difference, change: Change) -> bool:
        own = Change(diff.starts[_CONFIRMED], diff.ends[_CONFIRMED], self._slice(diff, _SHOWN))
        between = self.confirmed[min(own.end, change.end) : max(own.start, change.start)]
        changed = (self.confirmed[start:end] + text for start, end, text in (own, change))
        respell = all(_LETTER.search(letters) and letters == letters.strip() for letters in changed)
        return respell and not any(map(str.isspace, between))

    def _change_one(self, side: int, change: Change) -> int:
        """Returns the number of the correction that the change is part of."""
        before = [diff for diff in self._diffs if diff.ends[side] < change.start]
        after = [diff for diff in self._diffs if diff.starts[side] > change.end]
        touched = self._diffs[len(before) : len(self._diffs) - len(after)]
        start = min([change.start, *(diff.starts[side] for diff in touched)])
        end = max([change.end, *(diff.ends[side] for diff in touched)])
        other = 1 - side
        merged = _Difference(
            [start + _offset_after(before, other)] * 2,
            [end + _offset_after(before + touched, other)] * 2,
            min((diff.number for diff in touched), default=self._number),
        )
        merged.starts[side], merged.ends[side] = start, end + change.growth
        for diff in after:
            _shift(diff, side, change.growth)
        self._texts[side] = change.apply(self._texts[side])
        self._diffs = [*before, *self._narrowed(merged), *after]
        return merged.number

    def _narrowed(self, diff: _Difference) -> list[_Difference]:
        old, new = (regex.findall(r"\X", self._slice(diff, side)) for side in (_CONFIRMED, _SHOWN))
        if old == new:
            return []
        same = Prefix.similarity(old, new)
        head = len("".join(old[:same]))
        tail = len("".join(old[len(old) - Postfix.similarity(old[same:], new[same:]) :]))
        return [
            _Difference(
                [start + head for start in diff.starts], [end - tail for end in diff.ends], diff.number
            )
        ]

    def _slice(self, diff: _Difference, side: int) -> str:
        return self._texts[side][diff.starts[side] : diff.ends[side]]


def _offset_after(diffs: list[_Difference], side: int) -> int:
    """How far one text's offsets are ahead of the other's, after these differences."""
    return diffs[-1].ends[side] - diffs[-1].ends[1 - side] if diffs else 0


def _shift(diff: _Difference, side: int, by: int) -> None:
    diff.starts[side] += by
    diff.ends[side] += by
