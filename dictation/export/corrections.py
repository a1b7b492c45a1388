"""Lock a finished paper, and find what has changed in it since."""

import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

import msgspec
import regex
from rapidfuzz.distance import Levenshtein

from dictation.document.entries import Entry, Locked
from dictation.document.paragraphs import Paragraph
from dictation.document.revisions import Revisions
from dictation.document.runs import Run
from dictation.journal.journal import Folder
from dictation.journal.store import local_time
from dictation.protocol.fields import Fields
from scribe_live.errors import ScribeError

_WORD = regex.compile(r"\S+")
_CONTEXT = 2


class Correction(msgspec.Struct, frozen=True):
    """`was` became `text`. Both have a few of the words around them, so that the place can be found."""

    time: datetime
    was: str
    text: str
    offset: int
    paragraph: str = ""
    """The number of the paragraph that it lies in or under."""


def lock_stored(folder: Folder, fields: Fields, defaults: Fields) -> None:
    """`fields` overrule the stored ones, and `defaults` fill those that are still empty."""
    with folder.locked():
        details = folder.details()
        if details.locked:
            raise ScribeError(
                f"{folder.id} was locked on {local_time(details.locked.time):%d.%m.%Y at %H:%M}."
            )
        if folder.audio_length() > folder.transcribed_to():
            raise ScribeError(f"Some audio of {folder.id} is not transcribed yet. Export it first.")
        locked = Locked(time.time(), Revisions(entry for _, entry in folder.entries()).latest)
        fields = fields.over(details.fields).over(defaults)
        folder.rewrite(msgspec.structs.replace(details, locked=locked, fields=fields))


def replay(entries: Sequence[tuple[float, Entry]], lock: Locked | None) -> tuple[Revisions, list[Correction]]:
    """The document and its corrections. One that was taken back is none, though the history keeps it."""
    revisions, locked_text = Revisions(), None
    times: dict[Run, float] = {}
    for when, entry in entries:
        if lock and locked_text is None and revisions.latest >= lock.revision:
            locked_text = revisions.document.text
        splice = revisions.apply(entry)
        if locked_text is not None:
            times |= dict.fromkeys(set(splice.after) - set(splice.before), when)
    if locked_text is None:
        return revisions, []
    corrections = []
    for start, end, was, text in _differences(locked_text, revisions.document.text):
        near = (times[run] for _, run in revisions.document.runs(start, end) if run in times)
        corrections.append(Correction(local_time(max(near, default=entries[-1][0])), was, text, start + 1))
    return revisions, corrections


def with_numbers(corrections: list[Correction], paragraphs: list[Paragraph]) -> list[Correction]:
    numbered = [each for each in paragraphs if each.kind == "narrative" and each.label]
    labels, starts = ["", *(each.label[:-1] for each in numbered)], [each.start for each in numbered]
    return [
        msgspec.structs.replace(each, paragraph=labels[bisect_right(starts, each.offset)])
        for each in corrections
    ]


def _differences(old_text: str, new_text: str) -> Iterator[tuple[int, int, str, str]]:
    """Each as its span in the new text, and the words before and after."""
    old, placed = old_text.split(), list(_WORD.finditer(new_text))
    new = [word[0] for word in placed]
    steps = Levenshtein.opcodes(old, new, score_hint=32)
    for same, group in groupby(steps, key=lambda step: step.tag == "equal"):
        if same:
            continue
        joined = list(group)
        first, stop = joined[0].dest_start, joined[-1].dest_end
        edge = placed[first - 1].end() if first else 0
        span = (placed[first].start() - 1, placed[stop - 1].end()) if first < stop else (edge - 1, edge + 1)
        yield *span, _quoted(old, joined[0].src_start, joined[-1].src_end), _quoted(new, first, stop)


def _quoted(words: list[str], first: int, stop: int) -> str:
    return " ".join(words[max(0, first - _CONTEXT) : stop + _CONTEXT])
