"""The base of every pane: rows of styled plain text, of which only the changed ones are drawn again."""

from collections.abc import Iterable
from itertools import pairwise, zip_longest

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui.screen.layout.cells import shown, whole_graphemes, width_of
from tui.screen.layout.wrapping import wrapped
from tui.screen.palette import Fragment

Row = list[Fragment]
Span = tuple[int, int, str]


class Pane(Widget):
    ALLOW_SELECT = False

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.border_title = title
        self.rows: list[Row] = []

    def lay_out(self, width: int, height: int) -> list[Row]:
        raise NotImplementedError

    def redraw(self) -> None:
        width, height = self.size
        if not width:
            return
        old, self.rows = self.rows, self.lay_out(width, height)[:height]
        changed = [y for y, (was, now) in enumerate(zip_longest(old, self.rows)) if was != now]
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        base = self.rich_style
        row = self.rows[y] if y < len(self.rows) else []
        strip = Strip([Segment(shown(text), base + Style.parse(style)) for text, style in row])
        return strip.adjust_cell_length(self.size.width, base)


def styled(text: str, spans: Iterable[Span], offset: int = 0) -> Row:
    """`text` starts at `offset`. Later spans lie over earlier ones."""
    inside = [
        (*whole_graphemes(text, max(0, start - offset), min(len(text), end - offset)), style)
        for start, end, style in spans
        if start < end and start - offset < len(text) and end > offset
    ]
    cuts = sorted({0, len(text), *(cut for start, end, _ in inside for cut in (start, end))})
    return [
        (text[left:right], " ".join(style for start, end, style in inside if start <= left < end))
        for left, right in pairwise(cuts)
    ]


def row_width(row: Row) -> int:
    return sum(width_of(text) for text, _ in row)


def spread(left: Row, right: Row, width: int) -> Row:
    return [*left, (" " * max(1, width - row_width(left) - row_width(right)), ""), *right]


def prose(text: str, style: str, width: int) -> list[Row]:
    return [[(line, style)] for line in wrapped(text, width + 1)]
