"""The transcript. Only the lines in view are wrapped and drawn, so its length costs nothing."""

from functools import lru_cache
from itertools import islice

from textual import events
from textual.geometry import Offset

from dictation.feedback.flags import Kind, flags_in
from tui.screen import palette
from tui.screen.layout.cells import fitting, grapheme_before, width_of, word_after, word_before
from tui.screen.layout.wrapping import Line, line_above, lines_from
from tui.screen.state.buffer import Buffer
from tui.screen.widgets.pane import Pane, Row, Span, styled

FLAG_STYLES: dict[Kind, str] = {
    "gap": palette.GAP,
    "blank": f"bold {palette.ACCENT}",
    "doubtful": f"underline {palette.DOUBTFUL}",
    "number": f"bold {palette.WARNING}",
    "opposite": f"bold underline {palette.BAD}",
    "negation": f"bold underline {palette.BAD}",
}
CHECKED = ("✓ ", palette.GOOD)
_GUTTER = 7
# Where nothing is printed before a paragraph, or its label is too wide for the gutter.
_TAGS = {"heading": "head", "certificate": "cert", "question": "Q.", "answer": "A.", "court_question": "Ct Q"}
_WHEEL_LINES = 3


@lru_cache(maxsize=256)
def _styled(text: str, spans: tuple[Span, ...]) -> Row:
    return styled(text, spans)


class Transcript(Pane):
    def __init__(self, buffer: Buffer, language: str, own_opposites: tuple[str, ...] = ()) -> None:
        super().__init__("Transcript")
        self._buffer = buffer
        self._language, self._own_opposites = language, own_opposites
        self._lines: list[Line] = []
        self._wrapped_at = 0
        self._browsing = False
        """The wheel has taken the view away from the cursor."""

    @property
    def _width(self) -> int:
        return max(2, self.size.width - _GUTTER)

    def show_cursor(self) -> None:
        self._browsing = False
        self.redraw()

    def on_resize(self) -> None:
        """The text stays put when only the message bar has grown or shrunk, as it does at each mark."""
        buffer, was, self._wrapped_at = self._buffer, self._wrapped_at, self._width
        if was != self._width or buffer.following:
            buffer.top = line_above(buffer.text, buffer.cursor, self._width, max(0, self.size.height - 2))

    def lay_out(self, width: int, height: int) -> list[Row]:
        text = self._buffer.text + self._buffer.partial
        self._lines = self._in_view(text, max(1, height))
        below = "" if self._lines[-1].last else "↓ more below: Esc goes to the end"
        if below != (self.border_subtitle or ""):
            self.border_subtitle = below
        return [self._row(text, line, y) for y, line in enumerate(self._lines)]

    def _in_view(self, text: str, height: int) -> list[Line]:
        """The cursor is in view, and so is the end while there is room for both."""
        buffer, width = self._buffer, self._width
        if buffer.top and text[buffer.top - 1 : buffer.top] not in (" ", "\n"):
            buffer.top = line_above(text, min(buffer.top, len(text)), width, 0)
        lines = list(islice(lines_from(text, buffer.top, width), 2 * height))
        if not self._browsing:
            at = next((y for y, line in enumerate(lines) if line.holds(buffer.cursor)), None)
            if at is None:
                buffer.top = line_above(
                    text, buffer.cursor, width, 0 if buffer.cursor < buffer.top else height // 2
                )
                lines = list(islice(lines_from(text, buffer.top, width), 2 * height))
                at = next((y for y, line in enumerate(lines) if line.holds(buffer.cursor)), 0)
            wanted = len(lines) if buffer.following else at + 1
            # A third of a page at a time, since scrolling redraws every line.
            lines = lines[min(at, wanted - height + height // 3) if wanted > height else 0 :]
        buffer.top = lines[0].start
        return lines[:height]

    def _row(self, text: str, line: Line, y: int) -> Row:
        buffer, (start, end, _) = self._buffer, line
        final = text[start : min(end, len(buffer.text))]
        spans = [(left, right, FLAG_STYLES["doubtful"]) for left, right in buffer.doubts.within(start, end)]
        flags = flags_in(final, self._language, self._own_opposites)
        spans += [
            (start + left, start + right, FLAG_STYLES[kind])
            for left, right, kind in flags
            if not buffer.gaps.within(start + left, start + right)
        ]
        spans += [(left, right, FLAG_STYLES["gap"]) for left, right in buffer.gaps.within(start, end)]
        spans += [(left, right, palette.UNSAVED) for left, right in buffer.replica.unconfirmed]
        spans += [(len(buffer.text), len(text), palette.PROVISIONAL), (*buffer.selection, palette.SELECTED)]
        if line.holds(buffer.cursor):
            if buffer.cursor == buffer.anchor:
                spans.append((buffer.cursor, buffer.cursor + 1, palette.CURSOR))
            # An input method opens its window at the terminal's own cursor.
            column = _GUTTER + width_of(text[start : buffer.cursor])
            self.app.cursor_position = self.content_region.offset + Offset(column, y)
        own = tuple(
            (max(left, start) - start, min(right, end + 1) - start, style)
            for left, right, style in spans
            if left < end + line.last and right > start
        )
        checked = buffer.reviewed.within(start, end)
        gutter = [CHECKED if checked else ("  ", ""), self._label(line)]
        return [*gutter, *_styled(text[start:end] + " " * line.last, own)]

    def _label(self, line: Line) -> tuple[str, str]:
        """The number or label that will be printed before the line."""
        room, label, style = _GUTTER - 3, "", palette.ACCENT
        for _, paragraph in self._buffer.paragraphs_within(line.start, line.end + line.last):
            label = paragraph.label
            if paragraph.kind in ("heading", "certificate"):
                label, style = _TAGS[paragraph.kind], palette.QUIET
            elif len(label) > room or not label.isascii():
                label = _TAGS.get(paragraph.kind, label[-room:])
        return f"{label:>{room}} ", style

    def line_at(self, offset: int) -> Line:
        text = self._buffer.text + self._buffer.partial
        seen = next((line for line in self._lines if line.holds(offset)), None)
        return seen or next(lines_from(text, line_above(text, offset, self._width, 0), self._width))

    def lines_away(self, count: int, column: int) -> int:
        """The offset at that column, `count` lines below the cursor."""
        text = self._buffer.text + self._buffer.partial
        start = self.line_at(self._buffer.cursor).start
        if count < 0 and start:
            start = line_above(text, start - 1, self._width, -count - 1)
        *_, line = islice(lines_from(text, start, self._width), max(0, count) + 1)
        return self.offset_at(line, column)

    def offset_at(self, line: Line, column: int) -> int:
        text = (self._buffer.text + self._buffer.partial)[line.start : line.end]
        last = len(text) if line.last else grapheme_before(text, len(text))
        return line.start + min(last, fitting(text, max(0, column)))

    def _under(self, event: events.MouseEvent) -> int:
        x, y = event.screen_offset - self.content_region.offset
        return self.offset_at(self._lines[max(0, min(y, len(self._lines) - 1))], x - _GUTTER)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._buffer.move_to(self._under(event), self._buffer.anchor if event.shift else None)
        self.show_cursor()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button == 1:
            self._buffer.move_to(self._under(event), self._buffer.anchor)
            self.show_cursor()

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2:
            end = word_after(self._buffer.text, self._buffer.cursor)
            self._buffer.move_to(end, word_before(self._buffer.text, end))
            self.show_cursor()

    def on_mouse_scroll_up(self) -> None:
        buffer = self._buffer
        buffer.top = line_above(buffer.text + buffer.partial, buffer.top, self._width, _WHEEL_LINES)
        self._browsing = True
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self._browsing = not self._lines[-1].last or not self._buffer.following
        if not self._lines[-1].last:
            self._buffer.top = self._lines[min(_WHEEL_LINES, len(self._lines) - 1)].start
        self.redraw()
