"""Lock a finished paper, and find what has changed in it since."""

import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

import msgspec
import regex
from rapidfuzz.distance import Levenshtein

from dictation.document.entries import Changed, Entry, Locked
from dictation.document.paragraphs import Paragraph, paragraphs_in
from dictation.document.revisions import Revisions
from dictation.document.runs import Run
from dictation.formatting.kinds import Kind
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
    revisions, locked_text, locked_kinds = Revisions(), None, {}
    times: dict[Run, float] = {}
    for when, entry in entries:
        if lock and locked_text is None and revisions.latest >= lock.revision:
            locked_text, locked_kinds = revisions.document.text, dict(revisions.kinds.by_offset)
        splice = revisions.apply(entry)
        if locked_text is not None:
            is_kind = isinstance(entry, Changed) and entry.paragraph
            times |= dict.fromkeys(set(splice.after) - set(() if is_kind else splice.before), when)
    if locked_text is None:
        return revisions, []
    document, corrections = revisions.document, []
    old = paragraphs_in(locked_text, locked_kinds, "en", numbered=False)
    new = paragraphs_in(document.text, revisions.kinds.by_offset, "en", numbered=False)
    for start, end, was, text in sorted([*_differences(locked_text, document.text), *_new_kinds(old, new)]):
        near = (times[run] for _, run in document.runs(start, end) if run in times)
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
    old, new = (list(_WORD.finditer(text)) for text in (old_text, new_text))
    steps = Levenshtein.opcodes(*([word[0] for word in words] for words in (old, new)), score_hint=32)
    for same, group in groupby(steps, key=lambda step: step.tag == "equal"):
        if same:
            continue
        joined = list(group)
        first, stop = joined[0].dest_start, joined[-1].dest_end
        edge = new[first - 1].end() if first else 0
        span = (new[first].start() - 1, new[stop - 1].end()) if first < stop else (edge - 1, edge + 1)
        was = [word[0] for word in old[joined[0].src_start : joined[-1].src_end]]
        now = [word[0] for word in new[first:stop]]
        before, after = (
            _context(old, joined[0].src_start, joined[-1].src_end) if was else _context(new, first, stop)
        )
        yield *span, " ".join([*before, *was, *after]), " ".join([*before, *now, *after])


def _context(words: list[regex.Match[str]], first: int, stop: int) -> tuple[list[str], list[str]]:
    """The words on either side of these, within their line."""
    text, start, end = words[first].string, words[first].start(), words[stop - 1].end()
    before, after = words[max(0, first - _CONTEXT) : first], words[stop : stop + _CONTEXT]
    return (
        [word[0] for word in before if "\n" not in text[word.end() : start]],
        [word[0] for word in after if "\n" not in text[end : word.start()]],
    )


def _new_kinds(old: list[Paragraph], new: list[Paragraph]) -> Iterator[tuple[int, int, str, str]]:
    """The same words as another kind of paragraph: an answer, say, that has become a question."""
    unchanged = Counter((each.text, each.kind) for each in old)
    changed = [each for each in new if each.text and not _take(unchanged, (each.text, each.kind))]
    kinds = dict(unchanged.elements())
    for each in changed:
        if each.text in kinds:
            opening = " ".join(each.text.split()[: 2 * _CONTEXT])
            was, now = (f"[{kind.replace('_', ' ')}] {opening}" for kind in (kinds[each.text], each.kind))
            yield each.start - 1, each.start + 1, was, now


def _take(counts: Counter[tuple[str, Kind]], key: tuple[str, Kind]) -> bool:
    counts[key] -= 1
    return counts[key] >= 0
