"""Tell clients the kinds and numbers of the paragraphs, whenever those change."""

from rapidfuzz.distance import Prefix

from dictation.document.entries import Details
from dictation.document.paragraphs import paragraphs_in
from dictation.document.revisions import Revisions
from dictation.protocol.events import Event, Outline, ParagraphStart
from scribe_live.modes import written_language


class OutlineReporter:
    def __init__(self) -> None:
        self._reported: list[ParagraphStart] = []
        self._state = (0, True)

    def news(self, revisions: Revisions, details: Details) -> list[Event]:
        if self._state == (state := (revisions.latest, details.numbered)):
            return []
        language = written_language(details.language, details.mode)
        paragraphs = paragraphs_in(
            revisions.document.text, revisions.kinds.by_offset, language, details.numbered
        )
        starts = [
            ParagraphStart(each.line, each.kind, "" if each.typed else each.label) for each in paragraphs
        ]
        old, self._reported, self._state = self._reported, starts, state
        same = Prefix.similarity(old, starts)
        return [] if old == starts else [Outline(same, tuple(starts[same:]))]
