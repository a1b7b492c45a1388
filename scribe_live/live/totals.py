"""The segments of a reading, each scored once, with running totals."""

from bisect import bisect_right
from collections.abc import Iterator

import msgspec

from scribe_live.live.buffer import TextBuffer
from scribe_live.live.marks import ChangeLog, Mark, marks_of
from scribe_live.live.segments import Segment
from scribe_live.scoring.comparison import Comparison, Method, compare_passages
from scribe_live.scoring.critical import CriticalError
from scribe_live.scoring.result import Tally

Span = tuple[int, int]


class _Entry(msgspec.Struct, frozen=True, gc=False):
    """A segment, with its spans in tokens and the state of the reading after it."""

    segment: Segment
    said: Span
    heard: Span
    marks: tuple[Mark, ...] = ()
    total: Tally = Tally()
    critical_count: int = 0
    reach: int = 0
    scored_until: int = 0
    position: int = 0


class RunningTotals:
    """The segments so far. `read` flags each script word that has been scored."""

    def __init__(self, script: TextBuffer, heard: TextBuffer, method: Method) -> None:
        self._script, self._heard, self._method = script, heard, method
        self.read = bytearray(len(script.words))
        self.marks: ChangeLog[Mark] = ChangeLog()
        self.critical: ChangeLog[CriticalError] = ChangeLog()
        self._entries = [_Entry(Segment("extra", 0, 0, 0, 0), (0, 0), (0, 0))]
        self._skips: list[int] = []
        # For each entry whose marks are up to date, the number of marks up to and including it.
        self._mark_counts = [0]

    def __len__(self) -> int:
        return len(self._entries) - 1

    @property
    def last(self) -> Segment | None:
        return self._entries[-1].segment if len(self) else None

    @property
    def total(self) -> Tally:
        return self._entries[-1].total

    @property
    def reach(self) -> int:
        """The furthest script token that the reader has come to."""
        return self._entries[-1].reach

    @property
    def position(self) -> int:
        return self._entries[-1].position

    def truncate(self, length: int) -> None:
        while len(self) > length:
            segment = self._entries.pop().segment
            if segment.kind == "read":
                self._set_read(segment, 0)
            elif segment.kind == "skipped":
                self._skips.pop()
        del self._mark_counts[length + 1 :]
        self.critical.truncate(self._entries[-1].critical_count)

    def add(self, segment: Segment) -> None:
        script, before = self._script, self._entries[-1]
        said, heard = self._token_spans(segment)
        tally, marks = Tally(), []
        if segment.kind in ("read", "extra"):
            if said[0] < said[1] or heard[0] < heard[1]:
                comparison = self._compare(said, heard)
                tally, marks = comparison.tally, list(marks_of(comparison))
                self.critical.items += comparison.critical
        elif segment.kind == "skipped":
            self._skips.append(len(self._entries))
        elif said[0] < said[1] or heard[0] < heard[1]:
            spoken, passage = self._heard.passage(*heard), script.passage(*said)
            span = passage.span(0, len(passage.tokens))
            marks = [Mark(*span, None, segment.kind, spoken.quote(0, len(spoken.tokens)))]
            repeat = segment.kind == "repeated"
            tally = Tally(repeated=len(passage.tokens)) if repeat else Tally(off_script=len(spoken.tokens))
        if segment.kind == "read":
            self._set_read(segment, 1)
        end = said[1] if segment.kind != "extra" else script.edge(segment.end)
        entry = _Entry(
            segment,
            said,
            heard,
            marks=tuple(marks),
            total=before.total + tally,
            critical_count=len(self.critical.items),
            reach=max(before.reach, said[1]),
            scored_until=said[1] if segment.kind == "read" else before.scored_until,
            position=script.tokens[end - 1].end if end else 0,
        )
        self._entries.append(entry)

    def critical_before(self, word: int, place: int) -> int:
        """How many of the critical errors come before the point where heard `word` is script `place`."""
        at = bisect_right(self._entries, word, key=lambda entry: entry.segment.heard_end)
        count = self._entries[at - 1].critical_count if at else 0
        if 0 < at < len(self._entries) and self._entries[at].segment.kind == "read":
            errors = self.critical.items[count : self._entries[at].critical_count]
            count += sum(error.end <= self._script.words[place].start for error in errors)
        return count

    def _token_spans(self, segment: Segment) -> tuple[Span, Span]:
        script, before = self._script, self._entries[-1]
        start, end = script.edge(segment.start), script.edge(segment.end)
        heard_start = before.heard[1]
        heard_end = max(heard_start, self._heard.edge(segment.heard_end))
        if segment.open and not self._heard.words:
            heard_end = len(self._heard.tokens)
        if segment.kind == "extra":
            start = end = before.scored_until
        elif segment.open:
            # Marks that have not been heard yet may come with the next commit.
            waiting = script.marks_at_end(end) - self._heard.marks_at_end(heard_end)
            end = max(start, end - max(0, waiting))
        return (start, end), (heard_start, heard_end)

    def _compare(self, said: Span, heard: Span) -> Comparison:
        return compare_passages(self._script.passage(*said), self._heard.passage(*heard), self._method)

    def _set_read(self, segment: Segment, flag: int) -> None:
        self.read[segment.start : segment.end] = bytes([flag]) * (segment.end - segment.start)
        if self._script.edge(segment.start) < self.reach:
            # The reader has come back to a skipped passage, whose mark must shrink.
            for index in self._skips:
                skip = self._entries[index].segment
                if skip.start < segment.end and segment.start < skip.end:
                    del self._mark_counts[index:]
                    break

    def update_marks(self) -> None:
        self.marks.truncate(self._mark_counts[-1])
        for entry in self._entries[len(self._mark_counts) :]:
            self.marks.items += (
                self._skip_marks(entry.segment) if entry.segment.kind == "skipped" else entry.marks
            )
            self._mark_counts.append(len(self.marks.items))

    def _skip_marks(self, skip: Segment) -> Iterator[Mark]:
        script, at = self._script, skip.start
        while (start := self.read.find(0, at, skip.end)) >= 0:
            at = self.read.find(1, start, skip.end)
            at = skip.end if at < 0 else at
            yield Mark(
                script.tokens[script.edge(start)].start,
                script.tokens[script.edge(at) - 1].end,
                None,
                "skipped",
            )

    def comparisons(self) -> list[Comparison]:
        """Each unbroken part of the reading, aligned afresh as a whole. A straight reading has one."""
        parts: list[tuple[Span, Span]] = []
        for entry in self._entries[1:]:
            if entry.segment.kind not in ("read", "extra"):
                continue
            said, heard = entry.said, entry.heard
            if parts and (parts[-1][0][1], parts[-1][1][1]) == (said[0], heard[0]):
                earlier_said, earlier_heard = parts.pop()
                said, heard = (earlier_said[0], said[1]), (earlier_heard[0], heard[1])
            parts.append((said, heard))
        return [self._compare(said, heard) for said, heard in parts]
