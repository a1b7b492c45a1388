"""The script, following the reader. Under each error stand its category's letter and what was heard."""

from bisect import bisect_right
from collections import defaultdict, deque

from dictation.protocol.events import Scored
from scribe_live import CriticalError, Mark
from tui.screen import palette
from tui.screen.layout.cells import clipped, width_of, word_after
from tui.screen.layout.wrapping import Line, lines_from
from tui.screen.widgets.pane import Pane, Row, styled

_BUCKET = 256
_UNSCORED_LABELS = {"skipped": "» skipped", "repeated": "« repeated", "off_script": "~ off script"}
_GUTTER = 2
_RECHECKED_ERRORS = 8


class Teleprompter(Pane):
    def __init__(self, script: str) -> None:
        super().__init__("Script")
        self._script = script.rstrip()
        self._position = 0
        self._scrolled = 0
        self._marks: list[Mark] = []
        # The marks in each `_BUCKET` characters of the script, so that drawing never goes through them all.
        self._buckets: defaultdict[int, list[Mark]] = defaultdict(list)
        self._lines: list[Line] = []
        self._width = 0
        self._latest: deque[CriticalError] = deque()
        self._settled = 0
        self.critical: list[CriticalError] = []

    def follow(self, scored: Scored) -> None:
        while len(self._marks) > scored.drop_from:
            for bucket in _buckets_of(self._marks.pop()):
                self._buckets[bucket].pop()
        for mark in scored.marks:
            self._marks.append(mark)
            for bucket in _buckets_of(mark):
                self._buckets[bucket].append(mark)
        self._update_critical(scored.critical)
        if scored.position != self._position:
            self._position, self._scrolled = scored.position, 0
        self.redraw()

    def _update_critical(self, new: list[CriticalError]) -> None:
        """The server never takes back a critical error, so the latest few are checked against the marks."""
        del self.critical[self._settled :]
        again = {(error.kind, error.start) for error in new}
        self._latest = deque([*(old for old in self._latest if (old.kind, old.start) not in again), *new])
        while len(self._latest) > _RECHECKED_ERRORS:
            self.critical += filter(self._is_still_marked, [self._latest.popleft()])
        self._settled = len(self.critical)
        self.critical += filter(self._is_still_marked, self._latest)

    def _is_still_marked(self, error: CriticalError) -> bool:
        """Whether words are still marked there. A date can seem wrong until the rest of it is heard."""
        near = (mark for bucket in _buckets_of(error) for mark in self._buckets.get(bucket, ()))
        return any(
            mark.category != "punctuation" and mark.start <= error.end + 1 and error.start - 1 <= mark.end
            for mark in near
        )

    def on_mouse_scroll_up(self) -> None:
        self._scrolled -= 2
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self._scrolled += 2
        self.redraw()

    def lay_out(self, width: int, height: int) -> list[Row]:
        if width != self._width:
            self._width, self._lines = width, list(lines_from(self._script, 0, width - _GUTTER))
        end = word_after(self._script, min(self._position, len(self._script)))
        next_word = end - len(self._script[self._position : end].lstrip())
        reading = bisect_right(self._lines, next_word, key=lambda line: line.start) - 1
        middle = max(0, min(reading + self._scrolled, len(self._lines) - 1))
        self._scrolled = middle - reading

        def rows_of(index: int) -> list[Row]:
            return self._rows(self._lines[index], (next_word, end) if index == reading else None)

        below: list[Row] = []
        for index in range(middle, min(len(self._lines), middle + height)):
            below += rows_of(index)
        above: list[Row] = []
        for index in reversed(range(middle)):
            rows = rows_of(index)
            if len(above) + len(rows) > max(height // 2, height - len(below)):
                break
            above[:0] = rows
        return above + below

    def _rows(self, line: Line, next_word: tuple[int, int] | None) -> list[Row]:
        text = self._script[line.start : line.end]
        marks = self._marks_on(line)
        spans = [(0, self._position, palette.QUIET), *((m.start, m.end, _style(m)) for m in marks)]
        if next_word:
            spans.append((*next_word, f"bold {palette.TEXT} {palette.SELECTED}"))
        row = [("▶ " if next_word else "  ", palette.ACCENT), *styled(text, spans, line.start)]
        labelled = [mark for mark in marks if line.holds(mark.start) or mark.kind == "skipped"]
        return [row, self._labels(line, labelled)] if labelled else [row]

    def _marks_on(self, line: Line) -> list[Mark]:
        buckets = range(line.start // _BUCKET, line.end // _BUCKET + 1)
        near = dict.fromkeys(mark for bucket in buckets for mark in self._buckets.get(bucket, ()))
        marks = (mark for mark in near if line.holds(mark.start) or mark.start < line.start < mark.end)
        return sorted(marks, key=lambda mark: mark.start)

    def _labels(self, line: Line, marks: list[Mark]) -> Row:
        """Each label starts under its error, unless the one before needs the room for its letter."""
        columns = [_GUTTER + width_of(self._script[line.start : mark.start]) for mark in marks]
        limit = self._width + 1
        for index in reversed(range(len(marks))):
            wanted = min(width_of(_label(marks[index])), 12) + 1 if index == len(marks) - 1 else 2
            limit = columns[index] = min(columns[index], limit - wanted)
        row: Row = []
        used = 0
        for mark, column, following in zip(marks, columns, [*columns[1:], self._width + 1], strict=True):
            label, room = _label(mark), following - column - 1
            label = clipped(label, room) if room > 3 else label[0]
            colour = palette.CATEGORY[mark.category] if mark.category else palette.ACCENT
            row += [(" " * (column - used), ""), (label[0], f"bold reverse {colour}"), (label[1:], colour)]
            used = column + width_of(label)
        return row


def _buckets_of(span: Mark | CriticalError) -> range:
    return range((span.start - 1) // _BUCKET, (span.end + 1) // _BUCKET + 1)


def _style(mark: Mark) -> str:
    if mark.category:
        return f"underline {palette.CATEGORY[mark.category]}"
    return "strike" if mark.kind == "skipped" else "italic"


def _label(mark: Mark) -> str:
    if mark.category is None:
        return _UNSCORED_LABELS[mark.kind]
    heard = {"deletion": "lost", "insertion": f"+{mark.heard}"}.get(mark.kind, mark.heard)
    return f"{mark.category[0].upper()} {heard[:200]}"
