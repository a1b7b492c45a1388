"""Stretches of a text that move with it as it is edited."""

import numpy as np

from tui.screen.replica import Change


class Spans:
    """Sorted and apart. In arrays, so that moving thousands of them takes microseconds."""

    def __init__(self) -> None:
        self._starts = self._ends = np.zeros(0, np.int64)

    def add(self, spans: list[tuple[int, int]]) -> None:
        """`spans` are sorted and apart, and replace all that lie among them."""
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
