"""The kinds that were given to paragraphs by voice or by key. They are kept beside the text, never in it."""

from dictation.document.document import Document, Splice
from dictation.document.entries import Changed
from dictation.document.runs import text_in
from dictation.formatting.kinds import Kind

_STEP = 1000


class ChosenKinds:
    def __init__(self, document: Document) -> None:
        self.by_offset: dict[int, Kind] = {}
        """Each is at the start of its paragraph's first line."""
        self._document = document
        self._replaced: dict[int, dict[int, Kind]] = {}
        """For each revision that can be undone: the kinds in the text that it replaced."""

    def follow(self, change: Changed, splice: Splice, revision: int) -> None:
        """Call it once the document has changed."""
        was = text_in(splice.before)
        if change.cause != "format" and (kinds := self._within(splice.offset, len(was))):
            self._replaced[revision] = kinds
        if self.by_offset and max(self.by_offset) >= change.start:
            self._move(change, was[change.start - splice.offset : change.end - splice.offset])
        if change.reverts is not None:
            for offset in self._within(change.start, len(change.text)):
                del self.by_offset[change.start + offset]
            restored = self._replaced.pop(change.reverts, {})
            self.by_offset |= {change.start + offset: kind for offset, kind in restored.items()}
        if change.paragraph == "unset":
            self.by_offset.pop(self._line_start(change.start), None)
        elif change.paragraph:
            self.by_offset[self._line_start(change.start + len(change.text))] = change.paragraph

    def join(self, first: tuple[int, Splice], second: tuple[int, Splice], offset: int) -> None:
        """Two revisions become one step of undo, which starts at `offset` and is known by the first."""
        (revision, earlier), (following, later) = first, second
        end = earlier.offset + len(text_in(earlier.after))
        growth = end - earlier.offset - len(text_in(earlier.before))
        kinds = {earlier.offset + at: kind for at, kind in self._replaced.get(revision, {}).items()}
        for at, kind in self._replaced.pop(following, {}).items():
            if not earlier.offset <= (at := later.offset + at) <= end:
                kinds[at - growth if at > end else at] = kind
        self._replaced[revision] = {at - offset: kind for at, kind in kinds.items()}

    def _within(self, start: int, length: int) -> dict[int, Kind]:
        return {at - start: kind for at, kind in self.by_offset.items() if start <= at <= start + length}

    def _move(self, change: Changed, removed: str) -> None:
        """A kind goes with its line, and is lost when the line is deleted or joined to the one before."""
        moved, after = {}, change.start + len(change.text)
        for at, kind in sorted(self.by_offset.items()):
            if at == change.start and not removed:
                if self._document.slice(after, after + 1).strip():  # Enter, before its first word.
                    at += change.text.rfind("\n") + 1
            elif at == change.start:
                if "\n" in removed and "\n" not in change.text:
                    continue
            elif at >= change.end:
                is_beside = at == change.end
                at += after - change.end
                if is_beside and self._line_start(at) != at:
                    continue
            elif at > change.start:
                if removed.count("\n") != change.text.count("\n"):
                    continue
                lines = change.text.split("\n")[: removed.count("\n", 0, at - change.start)]
                at = change.start + sum(len(line) + 1 for line in lines)
            moved[at] = kind
        self.by_offset = moved

    def _line_start(self, offset: int) -> int:
        for end in range(offset, 0, -_STEP):
            if (found := self._document.slice(end - _STEP, end).rfind("\n")) >= 0:
                return max(0, end - _STEP) + found + 1
        return 0
