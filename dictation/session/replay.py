"""Rebuild events from journal entries, to bring a client up to date with a stored document."""

from collections.abc import Iterable
from itertools import groupby

from dictation.document.document import Splice
from dictation.document.entries import Changed, Doubted, Entry, Spoken
from dictation.document.gaps import gaps_in
from dictation.document.revisions import Revisions
from dictation.document.runs import Run, placed, text_in
from dictation.protocol.events import Doubts, Edit, Event, Final, Reviewed, TimedWord
from models.recogniser import to_seconds
from scribe_live.errors import ScribeError


def replay(entries: Iterable[Entry], since: int | None, until: int | None) -> tuple[list[Event], int]:
    """The changes after revision `since`, or else the whole text; and the revision that they reach."""
    revisions = Revisions()
    events: list[Event] = []
    may_lack_marks = False
    for entry in entries:
        if revisions.latest == until and _changes_text(entry):
            break
        before, splice = revisions.latest, revisions.apply(entry)
        may_lack_marks |= isinstance(entry, Doubted) and (since or 0) <= before
        if since is not None and since <= before < revisions.latest:
            events += events_for(entry, splice, revisions.latest)
    if since is None:
        return snapshot(revisions), revisions.latest
    if since > revisions.latest:
        raise ScribeError(f"The stored dictation has no revision {since}. Open it afresh, without `since`.")
    if may_lack_marks:
        events += doubts_event(
            ((at, run) for at, run in revisions.document.runs() if run.doubtful), revisions
        )
    return [*events, *_reviewed(revisions)], revisions.latest


def snapshot(revisions: Revisions) -> list[Event]:
    if not revisions.latest:
        return []
    text = Final(revisions.document.text, timed_words(revisions.document.runs()), revisions.latest, True)
    return [text, *gaps_in([run for _, run in revisions.document.runs()]), *_reviewed(revisions)]


def events_for(entry: Entry, splice: Splice, revision: int) -> list[Event]:
    """A `gap` goes before its edit, so that a client that is cut off between them gets it again."""
    gaps = gaps_in(splice.after) if isinstance(entry, Changed) and entry.gap else []
    return [*gaps, event_for(entry, splice, revision)]


def event_for(entry: Entry, splice: Splice, revision: int) -> Final | Edit:
    """The event for an entry that changed the text."""
    words = timed_words(placed(splice.after, splice.offset))
    if isinstance(entry, Changed):
        return Edit(entry.start, entry.end, entry.text, entry.cause, words, revision, entry.ref)
    return Final(text_in(splice.after), words, revision)


def doubts_event(runs: Iterable[tuple[int, Run]], revisions: Revisions) -> list[Event]:
    words = timed_words(runs)
    return [Doubts(words, revisions.latest)] if words else []


def _changes_text(entry: Entry) -> bool:
    return isinstance(entry, Changed) or (isinstance(entry, Spoken) and bool(entry.words))


def _reviewed(revisions: Revisions) -> list[Event]:
    groups = groupby(revisions.document.runs(), key=lambda each: each[1].checked)
    stretches = (list(group) for reviewed, group in groups if reviewed)
    return [Reviewed(runs[0][0], runs[-1][0] + len(runs[-1][1].text)) for runs in stretches]


def timed_words(runs: Iterable[tuple[int, Run]]) -> tuple[TimedWord, ...]:
    return tuple(
        TimedWord(
            word,
            to_seconds(run.start),
            to_seconds(run.end),
            run.probability,
            offset=at + run.text.index(word),
            doubtful=run.doubtful,
            gap=run.gap,
            risk=run.risk,
        )
        for at, run in runs
        if (word := run.text.strip())
    )
