"""A list of rows with one of them marked: the cause list, and the stored dictations."""

from typing import Generic, NamedTuple, TypeVar

from dictation.day.day import Case
from tui.screen import palette
from tui.screen.layout.cells import clipped, width_of
from tui.screen.widgets.pane import Pane, Row

T = TypeVar("T")

_STATES = {"waiting": ("  ", ""), "called": ("✓ ", palette.GOOD), "passed over": ("↻ ", palette.WARNING)}


class Line(NamedTuple, Generic[T]):
    row: Row
    value: T | None = None
    """A line with none is a heading, which the mark skips."""


def short_row(case: Case) -> Row:
    return [_STATES[case.state], (f"{case.listed.item:>3}  ", palette.QUIET), (case.listed.number, "bold")]


def case_row(case: Case) -> Row:
    listed = case.listed
    note = "passed over" if case.state == "passed over" else listed.stage
    return [
        *short_row(case),
        (" " * max(2, 20 - width_of(listed.number)) + listed.parties, ""),
        (f"  {note}", palette.QUIET),
    ]


class Menu(Pane, Generic[T]):
    def __init__(self, title: str = "") -> None:
        super().__init__(title)
        self._lines: list[Line[T]] = []
        self._at = 0
        self.is_marked = True

    @property
    def value(self) -> T | None:
        return self._lines[self._at].value if self._lines else None

    def show(self, lines: list[Line[T]], marked: T | None = None) -> None:
        self._lines = lines
        self._at = next((at for at, line in enumerate(lines) if marked and line.value == marked), 0)
        self.move(0)

    def move(self, steps: int) -> None:
        if places := [at for at, line in enumerate(self._lines) if line.value is not None]:
            now = sum(at < self._at for at in places)
            self._at = places[max(0, min(now + steps, len(places) - 1))]
        self.redraw()

    def lay_out(self, width: int, height: int) -> list[Row]:
        top = max(0, min(self._at - height // 2, len(self._lines) - height))
        marked = self._at if self.is_marked else None
        return [
            _fitted(line.row, width, palette.SELECTED * (at == marked and line.value is not None))
            for at, line in enumerate(self._lines[top : top + height], top)
        ]


def _fitted(row: Row, width: int, style: str) -> Row:
    fitted = []
    for text, own in row:
        if width > 0:
            fitted.append((text := clipped(text, width), f"{own} {style}"))
            width -= width_of(text)
    return [*fitted, (" " * width, style)]
