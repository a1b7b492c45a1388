"""A dictation's history: what was recognised, and each change to it, with the time."""

from collections.abc import Iterator
from datetime import datetime

import msgspec

from dictation.document.entries import Changed, Checked, Spoken
from dictation.document.revisions import Revisions
from dictation.journal.journal import Folder
from dictation.journal.store import local_time


class HistoryItem(msgspec.Struct, frozen=True):
    """`was`, at `offset` in the document of that moment, became `text`."""

    time: datetime
    revision: int
    kind: str
    """heard, gap, format, command, operator, kind, undo, redo, reviewed or unreviewed."""
    offset: int
    was: str
    text: str


def history_of(folder: Folder) -> Iterator[HistoryItem]:
    revisions, undos = Revisions(), set()
    for when, entry in folder.entries():
        splice = revisions.apply(entry)
        was, text = ("".join(run.text for run in runs) for runs in (splice.before, splice.after))
        match entry:
            case Spoken():
                kind = "heard"
            case Checked(start, end, checked):
                kind, text = "reviewed" if checked else "unreviewed", revisions.document.slice(start, end)
            case Changed() if entry.gap:
                kind = "gap"
            case Changed(cause="operator") if entry.paragraph:
                kind, was, text = "kind", "", entry.paragraph
            case Changed(reverts=None):
                kind = entry.cause
            case Changed() if entry.reverts in undos:
                kind = "redo"
            case Changed():
                kind = "undo"
                undos.add(revisions.latest)
        if was or text:
            yield HistoryItem(local_time(when), revisions.latest, kind, splice.offset, was, text)
