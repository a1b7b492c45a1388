"""Rebuild events from journal entries, to bring a client up to date with a stored document."""

from collections.abc import Iterable
from itertools import groupby

from dictation.document.document import Splice
from dictation.document.entries import Changed, Entry, Spoken
from dictation.document.revisions import Revisions
from dictation.document.runs import Run, placed, text_in
from dictation.protocol.events import Edit, Event, Final, Reviewed, TimedWord
from models.recogniser import to_seconds
from scribe_live.errors import ScribeError


def replay(entries: Iterable[Entry], since: int | None, until: int | None) -> tuple[list[Event], int]:
    """The changes after revision `since`, or else the whole text; and the revision that they reach."""
    revisions = Revisions()
    events: list[Event] = []
    for entry in entries:
        if revisions.latest == until and _changes_text(entry):
            break
        before, splice = revisions.latest, revisions.apply(entry)
        if since is not None and since <= before < revisions.latest:
            events.append(event_for(entry, splice, revisions.latest))
    if since is None:
        return snapshot(revisions), revisions.latest
    if since > revisions.latest:
        raise ScribeError(f"The stored dictation has no revision {since}. Open it afresh, without `since`.")
    return [*events, *_reviewed(revisions)], revisions.latest


def snapshot(revisions: Revisions) -> list[Event]:
    if not revisions.latest:
        return []
    text = Final(revisions.document.text, _timed(revisions.document.runs()), revisions.latest, True)
    return [text, *_reviewed(revisions)]


def event_for(entry: Entry, splice: Splice, revision: int) -> Final | Edit:
    """The event for an entry that changed the text."""
    words = _timed(placed(splice.after, splice.offset))
    if isinstance(entry, Changed):
        return Edit(entry.start, entry.end, entry.text, entry.cause, words, revision, entry.ref)
    return Final(text_in(splice.after), words, revision)


def _changes_text(entry: Entry) -> bool:
    return isinstance(entry, Changed) or (isinstance(entry, Spoken) and bool(entry.words))


def _reviewed(revisions: Revisions) -> list[Event]:
    groups = groupby(revisions.document.runs(), key=lambda each: each[1].reviewed)
    stretches = (list(group) for reviewed, group in groups if reviewed)
    return [Reviewed(runs[0][0], runs[-1][0] + len(runs[-1][1].text)) for runs in stretches]


def _timed(runs: Iterable[tuple[int, Run]]) -> tuple[TimedWord, ...]:
    return tuple(
        TimedWord(
            word, to_seconds(run.start), to_seconds(run.end), run.probability, at + run.text.index(word)
        )
        for at, run in runs
        if (word := run.text.strip())
    )
