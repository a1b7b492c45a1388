"""A session that is stored in its journal. An event is released only once what it reports is on disk."""

import sqlite3
import time
from collections import deque
from contextlib import ExitStack, suppress

import msgspec
import numpy as np

from dictation.document.entries import (
    Changed,
    Details,
    Entry,
    LanguageSwitch,
    Locked,
    ModelUse,
    SpeakerState,
    Spoken,
)
from dictation.document.runs import Run
from dictation.feedback.operator_pace import OperatorPace
from dictation.formatting import Conventions, Term
from dictation.formatting.conventions import conventions_for
from dictation.journal.disk_reserve import Reserve
from dictation.journal.journal import TEXT, Journal
from dictation.journal.sqlite import cause_of, explained
from dictation.journal.store import Store
from dictation.journal.takeover import Speakers, check_not_displaced, taken_over
from dictation.protocol.events import Clip, Described, Event, Flushed, Notice, Paused, Resumed
from dictation.protocol.fields import Fields
from dictation.protocol.operations import (
    CLIP_TOO_LONG,
    AddTerm,
    Alternatives,
    Correct,
    Describe,
    Flush,
    Leave,
    Lock,
    Operation,
    Play,
    Redo,
    Review,
    SetKind,
    Switch,
    Undo,
)
from dictation.recognition.policy import Commit
from dictation.session.core import CaseOptions, Session
from dictation.session.outline import OutlineReporter
from dictation.session.replay import timed_words
from dictation.settings import load_settings
from dictation.vocabulary import with_terms
from models.audio import to_pcm
from models.recogniser import SAMPLE_RATE, Audio, SecondOpinion, to_samples, to_seconds
from models.store.cache import find
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import write_whole
from scribe_live.modes import Mode, written_language
from scribe_live.paths import home_folder

_LONGEST_CLIP = to_samples(120)
_CLIP_MARGIN = to_samples(0.15)
_FIXED_BY_LOCK = ("heading", "fields", "style")
_DISK_FAULT = (OSError, sqlite3.OperationalError)


class SessionOptions(msgspec.Struct, frozen=True, kw_only=True):
    """Which dictation to open. What is None stays as it was stored."""

    language: str
    model: str
    other_language: str | None = None
    resume: str | None = None
    name: str | None = None
    heading: str | None = None
    fields: Fields | None = None
    style: str | None = None
    mode: Mode = "transcribe"
    owner: str = ""
    client: str | None = None
    """The sender's key. With one, it keeps its audio until it is stored, and so can be made to wait."""
    continues: bool = False
    """The audio to come follows the stored audio with no pause between, perhaps within a word."""


class EndOfTake:
    """The audio has paused, so what the encoder holds back is stored too."""


class EndOfUtterance:
    """A long pause followed the last commit."""


class SecondHearing(msgspec.Struct, frozen=True):
    sentence: list[Run]
    opinion: SecondOpinion


class Stretch(msgspec.Struct, frozen=True):
    """The commits after this are of the audio from sample `start` on, which is in one language."""

    start: int
    model: str
    conventions: Conventions


SessionInput = Stretch | Commit | SecondHearing | EndOfTake | EndOfUtterance | Operation | Event


def load_calibration() -> OperatorPace:
    return OperatorPace.load(home_folder() / "calibration.json")


def _revision_of(model: str) -> str:
    with suppress(ScribeError):  # It may run on another machine.
        return prepared.revision if (prepared := find(model)) else ""
    return ""


class DurableSession:
    """It blocks on the disk, so one thread of its own calls it. Another sets `arrived` and `switches`."""

    details: Details
    switches: tuple[LanguageSwitch, ...]
    """Add to it before the audio in that language arrives."""

    def __init__(self, options: SessionOptions, case: CaseOptions) -> None:
        self.arrived: deque[Audio] = deque()
        """Audio that is not in the journal yet."""
        self.paused = self._closed = self._has_audio = False
        self._client = options.client
        self._model = ModelUse(options.model, _revision_of(options.model))
        self._unreleased: list[Event] = []
        self._calibration_file = home_folder() / "calibration.json"
        self._calibration = load_calibration()
        self._copied_revision = -1
        self._outline = OutlineReporter()
        self._applied_refs: set[str] = set()  # An operation that is sent again is not applied twice.
        with ExitStack() as stack:
            store = Store()
            journal = Journal(store.folder(options.resume)) if options.resume is not None else None
            if journal:
                stack.callback(journal.close)
            self._open_session(options, case, journal)
            if not journal:  # Only now, so that a refused start leaves nothing behind.
                journal = Journal(store.create(self.details))
                stack.callback(journal.close)
            self.journal = journal
            self.text_file = journal.folder.path / TEXT
            self._reserve = Reserve(journal.folder.path)
            stack.callback(self._reserve.release)
            with explained(journal.folder.path):
                self._reserve.allocate()
                self._set_own_state("dictating")
                journal.save()
                self._write_side_files()
            self._closing = stack.pop_all()

    def handle(self, item: SessionInput) -> list[Event]:
        self.session.takes_cues = self.session.case.listed and self.details.fields.paper == "order"
        if isinstance(item, Commit):
            self._take_over()
            self._note_model()
            self._unreleased += self.session.commit(item)
            if item.span.end > self.journal.saved_to:
                self._take_audio()
        elif isinstance(item, Stretch):
            self._model = ModelUse(item.model, _revision_of(item.model))
            self._unreleased += self.session.switch(item.conventions, item.start)
        elif isinstance(item, EndOfTake):
            return self.end_take()
        elif isinstance(item, EndOfUtterance):
            self._unreleased += self.session.end_utterance()
        elif isinstance(item, Play):
            return [*self.tick(), self._clip(item)]
        elif isinstance(item, SecondHearing):
            self._unreleased += self.session.hear_again(item.sentence, item.opinion)
        elif isinstance(item, Alternatives):
            self._unreleased.append(self.session.offer(item))
        elif isinstance(item, Flush):
            self._unreleased.append(Flushed(item.ref))
        elif isinstance(item, Describe | Lock):
            self._unreleased.append(self._describe(item))
        elif isinstance(item, Operation):
            assert not isinstance(item, Switch)
            self._unreleased += self._apply_once(item)
        else:
            self._unreleased.append(item)
        self._unreleased += self.outline()
        return self._save()

    def outline(self) -> list[Event]:
        """What has changed in the paragraphs' kinds and numbers since the last call."""
        return self._outline.news(self.session.revisions, self.details)

    def tick(self) -> list[Event]:
        """Store the audio that has arrived, and try a full disk again."""
        self._take_audio()
        events = self._save()
        with suppress(*_DISK_FAULT):
            if self.paused:
                self.journal.save()
                self._reserve.allocate()
                self.paused = False
                events += [*self._save(), Resumed()]
        return events

    def end_take(self) -> list[Event]:
        self._take_audio()
        self.journal.end_take()
        return self._save()

    def suspend(self, client_is_lost: bool) -> list[Event]:
        if client_is_lost:
            self._set_own_state("lost")
        return self.end_take()

    def finish(self) -> list[Event]:
        """All audio has been transcribed."""
        events = self.end_take()
        self.session.unsaved.append(Spoken((), self.journal.end))
        self._set_own_state(None)
        self._unreleased += self.session.finish()
        events += self._save()
        if self._unreleased:
            raise ScribeError(
                "The disk is full, so the last words could not be stored. All that was shown is safe. "
                f"Free some space, and resume dictation {self.journal.folder.id}."
            )
        return events

    def close(self) -> None:
        """Safe at any moment, and more than once."""
        if self._closed:
            return
        self._closed = True
        with self._closing:
            self._reserve.release()
            self.end_take()

    def _apply_once(
        self, operation: Correct | Undo | Redo | AddTerm | Review | SetKind | Leave
    ) -> list[Event]:
        if operation.ref in self._applied_refs:
            return []
        events = self.session.apply(operation)
        self._note_applied(self.session.unsaved)
        return events

    def _describe(self, operation: Describe | Lock) -> Event:
        details = self.details
        if isinstance(operation, Lock):
            locked = details.locked or Locked(time.time(), self.session.revisions.latest)
            fields = details.fields if details.locked else details.fields.over(load_settings().fields)
            self.details = msgspec.structs.replace(details, locked=locked, fields=fields)
        else:
            given = {name: getattr(operation, name) for name in ("fields", "name", "heading")}
            changed = msgspec.structs.replace(details, **{k: v for k, v in given.items() if v is not None})
            if details.locked and (changed.fields, changed.heading) != (details.fields, details.heading):
                return Notice("This paper is locked, so its fields cannot be changed.", operation.ref)
            self.details = changed
        self.journal.set_details(self.details)
        now = self.details
        return Described(now.fields, bool(now.locked), operation.ref, now.name, now.heading)

    def _note_applied(self, entries: list[Entry]) -> None:
        self._applied_refs.update(entry.ref for entry in entries if isinstance(entry, Changed) and entry.ref)

    def _open_session(self, options: SessionOptions, case: CaseOptions, journal: Journal | None) -> None:
        fresh = Details(
            created=time.time(),
            language=options.language,
            model=options.model,
            mode=options.mode,
            owner=options.owner,
            fields=load_settings().fields,
        )
        details = journal.folder.details() if journal else fresh
        if options.continues:
            check_not_displaced(details, options.client)
        if details.language != options.language:
            raise ScribeError(
                f"That dictation is in {details.language!r}, not {options.language!r}. Leave out --language."
            )
        if details.mode != options.mode:
            raise ScribeError(
                f"That dictation is in mode {details.mode}, not {options.mode}. Leave out --mode."
            )
        given = {name: getattr(options, name) for name in ("name", "heading", "style")}
        given["script"] = case.script
        if options.fields and not options.continues:  # A reconnection must not undo a `describe`.
            given["fields"] = options.fields.over(details.fields)
        if details.locked:
            given = {name: value for name, value in given.items() if name not in _FIXED_BY_LOCK}
        details = msgspec.structs.replace(details, **{k: v for k, v in given.items() if v is not None})
        # A crash may have come between a switch and the audio before it. That switch was never answered.
        self.switches = tuple(each for each in details.switches if journal and each.start <= journal.end)
        details = msgspec.structs.replace(details, switches=self.switches)
        current = details.switch_at(journal.folder.transcribed_to() if journal else 0)
        is_switched = current.language != options.language and details.models
        model = details.models[-1].name if is_switched else options.model
        conventions = conventions_for(
            current.language, details.style, details.mode_for(current.language), model
        )
        terms = with_terms((Term(*term) for term in details.terms.items()), case.terms)
        case = msgspec.structs.replace(
            case, terms=terms, script=details.script, calibration=self._calibration
        )
        stored = [entry for _, entry in journal.folder.entries()] if journal else []
        languages = [written_language(each, details.mode) for each in details.languages]
        self.session = Session(conventions, case, stored, since=current.start, languages=languages)
        self._note_applied(stored)
        self.details = msgspec.structs.replace(
            details, numbered_paragraphs=conventions.style.numbered_paragraphs
        )
        self._note_terms()

    def _note_model(self) -> None:
        """A model is recorded once it transcribes, since a dictation may be resumed only to correct it."""
        start, used = self.session.revisions.transcribed_to, self.details.models
        if not used and start:  # An earlier release stored only the name.
            used = (ModelUse(self.details.model),)
        if not used or (used[-1].name, used[-1].revision) != (self._model.name, self._model.revision):
            used += (msgspec.structs.replace(self._model, start=start),)
            self.details = msgspec.structs.replace(self.details, models=used)
            self.journal.set_details(self.details)

    def _note_terms(self) -> None:
        self.terms = self.session.case.terms
        self.details = msgspec.structs.replace(self.details, terms={t.written: t.spoken for t in self.terms})

    def _set_own_state(self, state: SpeakerState | None) -> None:
        others = {key: other for key, other in self.details.speakers.items() if key != self._client}
        self._set_speakers(others | {self._client: state} if self._client and state else others)

    def _set_speakers(self, speakers: Speakers) -> None:
        self.details = msgspec.structs.replace(self.details, speakers=speakers)
        self.journal.set_details(self.details)

    def _take_over(self) -> None:
        """This client's first audio displaces the others. One that only corrects the text displaces none."""
        if self.arrived and not self._has_audio:
            self._has_audio = True
            if "lost" in self.details.speakers.values():
                self.session.new_speaker_at = self.journal.end
            self._set_speakers(taken_over(self.details.speakers, self._client))

    def _take_audio(self) -> None:
        if count := len(self.arrived):
            self._take_over()
            self.journal.add_audio(np.concatenate([self.arrived.popleft() for _ in range(count)]))

    def _save(self) -> list[Event]:
        """Store what is new, and return the events that may now be shown."""
        for entry in self.session.unsaved:
            self.journal.add(entry)
        self.session.unsaved.clear()
        if self.session.case.terms is not self.terms:
            self._note_terms()
            self.journal.set_details(self.details)
        if (switches := self.switches) is not self.details.switches:
            self.details = msgspec.structs.replace(self.details, switches=switches)
            self.journal.set_details(self.details)
        try:
            self.journal.save()
        except _DISK_FAULT as error:
            return [] if self.paused else [self._pause(error), *self._save()]
        with suppress(OSError):  # The journal has it all, and the next save tries again.
            self._write_side_files()
        events, self._unreleased = self._unreleased, []
        return events

    def _pause(self, error: Exception) -> Paused:
        self.paused = True
        self._reserve.release()
        return Paused(
            f"Paused: the disk is full or cannot be written ({cause_of(error)}). The words so far are kept. "
            "Free some space on it, and dictation can go on."
        )

    def _write_side_files(self) -> None:
        """Update the plain copy of the text, and the operator's pace, if they changed."""
        if self._copied_revision != self.session.revisions.latest:
            write_whole(self.text_file, f"{self.session.document.text}\n".encode(), sync=False)
            self._copied_revision = self.session.revisions.latest
        if self._calibration != (calibration := self.session.case.calibration):
            calibration.save_since(self._calibration, self._calibration_file)
            self._calibration = calibration

    def _clip(self, operation: Play) -> Event:
        try:
            runs = self.session.spoken_in(operation)
            start, end = (runs[0][1].start, runs[-1][1].end) if runs else (0, 0)
            if end - start > _LONGEST_CLIP:
                raise ScribeError(CLIP_TOO_LONG)
            span = max(0, start - _CLIP_MARGIN), max(end, min(end + _CLIP_MARGIN, self.journal.saved_to))
            if start >= end or not (audio := self.journal.audio(*span)).any():
                raise ScribeError("That text has no audio: it was typed, or its audio was dropped.")
        except ScribeError as refusal:
            return Notice(str(refusal), operation.ref)
        return Clip(
            to_pcm(audio),
            SAMPLE_RATE,
            to_seconds(span[0]),
            to_seconds(span[1]),
            operation.ref,
            timed_words(runs),
        )
