"""A dictation's logic: commits and operations in, events and journal entries out. It has no clock or file."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from itertools import groupby

import msgspec

from dictation.document.document import Splice
from dictation.document.entries import Changed, Checked, Doubted, Entry, Said, Spoken, Untranscribed
from dictation.document.gaps import note_for
from dictation.document.paragraphs import paragraphs_in
from dictation.document.revisions import Revisions
from dictation.document.runs import Run, machine_text_in, text_in
from dictation.feedback.alternatives import Name, choices_at, misheard
from dictation.feedback.estimate import Estimator
from dictation.feedback.operator_pace import OperatorPace
from dictation.feedback.review_score import ReviewScore
from dictation.feedback.script_score import ScriptScore
from dictation.feedback.second_hearing import Unheard, doubts_about
from dictation.feedback.spoken_corrections import SpokenCorrections
from dictation.feedback.term_suggestions import Suggester
from dictation.formatting import Change, Conventions, Term, write
from dictation.protocol.events import Cue, Done, Event, Left, Notice, Offered, Reviewed, Terms
from dictation.protocol.operations import (
    AddTerm,
    Alternatives,
    Correct,
    Leave,
    Play,
    Redo,
    Review,
    SetKind,
    Undo,
)
from dictation.recognition.policy import Commit
from dictation.session.blanks import Blanks
from dictation.session.cues import Cues, last_sentence
from dictation.session.replay import doubts_event, event_for, events_for, snapshot
from dictation.session.tail_formatter import TailFormatter
from dictation.vocabulary import with_terms
from models.recogniser import SecondOpinion, Word, to_seconds
from scribe_live import CostModel, Timing, Vocabulary, bundled_domains, load_domain
from scribe_live.errors import ScribeError
from scribe_live.language.sentences import CLOSING_MARKS, ends_sentence

_RESUMED_WORDS = 80
_LONGEST_NAME = 40
_CONFLICT = "That text changed just as you edited it, so the edit was not made. Look at it, and edit again."
_TAKEN_OVER = "The last client was cut off, so its text may be incomplete. Yours begins a new paragraph."
_KEPT = "A voice command reached into text that you had corrected. Your correction was kept."


class CaseOptions(msgspec.Struct, frozen=True, kw_only=True):
    """This case's terms, and what the dictation is scored against."""

    terms: tuple[Term, ...] = ()
    listed: bool = False
    script: str | None = None
    domains: tuple[str, ...] = ("legal",)
    domain_files: tuple[str, ...] = ()
    costs: CostModel = msgspec.field(default_factory=CostModel)
    calibration: OperatorPace = msgspec.field(default_factory=OperatorPace)

    def vocabularies(self) -> tuple[Vocabulary, ...]:
        if unknown := set(self.domains) - set(bundled_domains()):
            raise ScribeError(
                f"There is no domain {min(unknown)!r}. Use one of: {', '.join(bundled_domains())}."
            )
        own = [Vocabulary.from_terms(term.written for term in self.terms)] if self.terms else []
        return load_domain([*self.domains, *map(Vocabulary.from_text, self.domain_files), *own])


def _scored_in(languages: Sequence[str]) -> str:
    """The scorer knows English beside any language, so a mixed record goes by its other one."""
    return next((language for language in languages if language != "en"), "en")


class Session:
    def __init__(
        self,
        conventions: Conventions,
        case: CaseOptions,
        stored: Sequence[Entry] = (),
        *,
        since: int = 0,
        languages: Sequence[str] = (),
    ) -> None:
        """The `conventions` have held from sample `since` on. `languages` are those of the stored text."""
        self.case = case
        self.revisions = Revisions()
        self.document = self.revisions.document
        self.unsaved: list[Entry] = []
        """Entries that the caller must store before it shows the events that came with them."""
        self._language = _scored_in([*languages, conventions.language])
        self._formatter = TailFormatter(conventions, case.terms)
        self._use(conventions)
        self._start_scores(domain := case.vocabularies())
        self.unheard = Unheard()
        self._suggester = Suggester()
        costs = case.calibration.applied_to(case.costs)
        self._script_score = (
            None if case.script is None else ScriptScore(case.script, self._language, domain, costs)
        )
        self.unmarked: list[Word] = []
        """The last stored words, if a crash may have come between them and their mark."""
        self.new_speaker_at: int | None = None
        """The sample at which another client took over. What is said after it begins a paragraph."""
        self.takes_cues = False
        self._has_left = False
        self._restore(stored, since)

    def restored(self) -> list[Event]:
        """The events that bring a client up to date with the stored dictation."""
        if not self.revisions.latest:
            return []
        events = snapshot(self.revisions)
        if self._script_score:
            events.append(self._script_score.follow(machine_text_in(run for _, run in self.document.runs())))
        return events + self._corrections()

    def commit(self, commit: Commit) -> list[Event]:
        if self._has_left:
            self._record(Spoken((), commit.span.end))
            return []
        events = self._part_speakers(commit)
        words = list(commit.words)
        if words and self._is_mark_too_late(words[0]):
            del words[0]
        if words and not len(self.document) and self._formatter.is_unused:
            words[0] = msgspec.structs.replace(words[0], text=words[0].text.lstrip())
        said = tuple(Said(word.text, word.start, word.end, round(word.probability, 3)) for word in words)
        splice = self._record(spoken := Spoken(said, commit.span.end))
        changes: list[Change] = []
        if text := text_in(splice.after):
            events.append(event_for(spoken, splice, self.revisions.latest))
            if self._conventions.language == "en":
                self.unheard.runs += map(copy, splice.after)
            reach = min(self.revisions.untouched, self._formatter.reach + len(text))
            changes = self._formatter.add(words)
            events += self._format(changes, len(self.document) - reach)
        if commit.gap:
            events += self._add_gap(Untranscribed(commit.span.start, commit.span.end, commit.gap))
        elif self._script_score:
            timing = Timing(*map(to_seconds, (commit.span.start, commit.span.end, commit.speech)))
            events.append(self._script_score.follow(text, changes, timing))
        if text:
            is_mark = not text.strip(CLOSING_MARKS)
            events += self._take_cue(None) or self._fill_blanks(settled=is_mark)
            events += self._obey_correction() if is_mark else []
            events += self._mark_names(self._names, len(self.document) - len(text) - _LONGEST_NAME)
        return events + self._corrections(estimate=ends_sentence(text))

    def end_utterance(self) -> list[Event]:
        ended = self._end_sentence()
        events = self._take_cue(self.revisions.transcribed_to) or self._obey_correction()
        return ended + (events or self._fill_blanks(settled=True)) + self._corrections()

    def switch(self, conventions: Conventions, start: int) -> list[Event]:
        """All speech before sample `start` is committed. Later words follow `conventions`."""
        if start > self.revisions.transcribed_to:
            self._record(Spoken((), start))
        if conventions.language == self._conventions.language and conventions.mode == self._conventions.mode:
            return []
        events = self._end_sentence() + self._fill_blanks(settled=True, last=True) + self._close_blanks(0)
        self._formatter.set_conventions(conventions, self.document)
        self._use(conventions)
        if (language := _scored_in([self._language, conventions.language])) != self._language:
            self._language = language
            events += self._rescore()
        return events

    def hear_again(self, sentence: list[Run], opinion: SecondOpinion) -> list[Event]:
        """`sentence` was taken from `unheard`."""
        written = partial(write, conventions=self._english, terms=self.case.terms)
        return self._doubt(doubts_about(self.document, sentence, opinion, written)) + self._corrections()

    def offer(self, operation: Alternatives) -> Event:
        try:
            start, end, _ = self.revisions.rebase(operation.revision, operation.start, operation.end)
        except ScribeError as refusal:
            return Notice(str(refusal), operation.ref)
        choices = choices_at(
            self.document, start, end, self._names, [term.written for term in self.case.terms]
        )
        return Offered(choices, self.revisions.latest, operation.ref)

    def apply(self, operation: Correct | Undo | Redo | AddTerm | Review | SetKind | Leave) -> list[Event]:
        try:
            match operation:
                case Correct():
                    events = self._correct(operation)
                case Undo():
                    undoing = self.revisions.undo(operation.revision, operation.author)
                    events = [self._operator_edit(undoing, operation.ref)[0]]
                case Redo():
                    events = [self._operator_edit(self.revisions.redo(operation.author), operation.ref)[0]]
                case AddTerm():
                    events = self._add_term(operation)
                case Review():
                    events = [self._mark_reviewed(operation)]
                case Leave():
                    events = self._leave(operation)
                case SetKind():
                    events = [self._set_kind(operation)]
        except ScribeError as refusal:
            return [Notice(str(refusal), operation.ref)]
        return events + self._corrections()

    def spoken_in(self, operation: Play) -> list[tuple[int, Run]]:
        """The span's runs that have audio, each with its offset. Typed text has none."""
        start, end, _ = self.revisions.rebase(operation.revision, operation.start, operation.end)
        return [(at, run) for at, run in self.document.runs(start, end) if run.text and run.start < run.end]

    def finish(self) -> list[Event]:
        filled = self._end_sentence(last=True) + self._fill_blanks(settled=True, last=True)
        scored = [self._script_score.finish()] if self._script_score else []
        return [*filled, *scored, *self._corrections(), Done(self.document.text)]

    def _use(self, conventions: Conventions) -> None:
        self._conventions, commands = conventions, conventions.command_file
        self._spoken_corrections = SpokenCorrections(commands, conventions.style)
        self._cues, self._blanks = Cues(commands), Blanks(commands)
        if conventions.language == "en":
            self._english = conventions  # A second hearing may come after the next switch.

    @property
    def _names(self) -> set[Name]:
        return set(self._suggester.names.values())

    def _end_sentence(self, *, last: bool = False) -> list[Event]:
        """At a pause, the formatter writes the stop that a recogniser with no punctuation does not."""
        reach = min(self.revisions.untouched, self._formatter.reach)
        if self._has_left or not reach or not (changes := self._formatter.pause(last=last)):
            return []
        events = list(self._format(changes, len(self.document) - reach))
        return [*events, self._script_score.follow("", changes)] if self._script_score else events

    def _mark_names(self, names: set[Name], start: int = 0) -> list[Event]:
        return self._doubt(misheard(self.document, names, max(0, start))) if names else []

    def _doubt(self, doubted: Doubted) -> list[Event]:
        marked = (self.document.runs(each.offset, each.offset + 1) for each in doubted.doubts if each.marked)
        fresh = [(at, run) for runs in marked for at, run in runs if not run.doubtful]
        if doubted.doubts:
            self._record(doubted)
        return doubts_event(fresh, self.revisions)

    def _obey_correction(self) -> list[Event]:
        """Removing the phrase counts as formatting, so that one undo takes back just the correction."""
        document, end = self.document, len(self.document)
        at = last_sentence(document, min(self.revisions.untouched, self._formatter.reach))
        if at is None or not (
            fix := self._spoken_corrections.fix_for(said := document.slice(at, end), document, at)
        ):
            return []
        changes = [Changed(at, end, "", "format", doubtful=True), Changed(*fix, "command", doubtful=True)]
        if fix.start == at:
            changes = [Changed(end - len(said.lstrip()), end, fix.text, "command")]
        events: list[Event] = []
        for change in changes:
            from_end = Change(
                change.start - len(document), change.end - len(document), change.text, "command"
            )
            # Before the operator's last correction, the offsets are not those of the machine's text.
            if self._script_score and -from_end.start <= self.revisions.untouched:
                events.append(self._script_score.follow("", [from_end]))
            was = document.slice(change.start, change.end)
            events.append(self._edit(change)[0])
        self._formatter.seal(document)
        if fix.start < at:
            events += self._mark_names(self._suggester.on_spoken_correction(was, fix.text))
        return [*events, Notice(f"Obeyed “{said.strip()}” If that was testimony, undo, and type it.")]

    def _take_cue(self, silent_from: int | None) -> list[Event]:
        fresh = min(self.revisions.untouched, self._formatter.reach)
        if not (cue := self.takes_cues and self._cues.find(self.document, fresh, silent_from)):
            return []
        after = len(self.document) - cue.end
        events = [self._edit(Changed(cue.start, cue.end, "", "command"))[0]]
        events += self._close_blanks(after)  # Or the next case's first words would fill them.
        self._formatter.seal(self.document)
        return [
            *events,
            Cue(cue.action, to_seconds(cue.at), self.revisions.latest, len(self.document) - after),
        ]

    def _close_blanks(self, after: int) -> list[Event]:
        """Leave the open blanks before the last `after` code points to be typed."""
        events, until = [], len(self.document) - after
        for change in self._blanks.close(self.document.slice(until - self._blanks.reach, until)):
            start, end = (len(self.document) - after + edge for edge in (change.start, change.end))
            events.append(self._edit(Changed(start, end, change.text, "format"))[0])
        return events

    def _leave(self, operation: Leave) -> list[Event]:
        """What the operator has typed after the cue stays."""
        offset, _, _ = self.revisions.rebase(operation.revision, operation.offset, operation.offset)
        self._has_left = True
        groups = groupby(list(self.document.runs(offset)), key=lambda each: each[1].corrected)
        spoken = [list(group) for typed, group in groups if not typed]
        spans = [(max(offset, runs[0][0]), runs[-1][0] + len(runs[-1][1].text)) for runs in spoken]
        edits = [
            self._edit(Changed(start, end, "", "command"))[0] for start, end in spans[::-1] if start < end
        ]
        return [*edits, Left(operation.ref)]

    def _fill_blanks(self, *, settled: bool, last: bool = False) -> list[Event]:
        events: list[Event] = []
        while filling := self._blanks.filling(
            self.document.slice(len(self.document) - self._blanks.reach, len(self.document)),
            self.revisions.untouched,
            settled=settled,
            last=last,
        ):
            for change in filling.changes:
                start, end = len(self.document) + change.start, len(self.document) + change.end
                events.append(self._edit(Changed(start, end, change.text, change.cause))[0])
            if self._script_score:
                events.append(self._script_score.follow("", filling.changes))
            self._formatter.reach = min(self._formatter.reach, filling.rest)
            if not filling.rest:
                self._formatter.seal(self.document)
        return events

    def _part_speakers(self, commit: Commit) -> list[Event]:
        spoken = [commit.span] if commit.gap else [w for w in commit.words if w.text.strip(CLOSING_MARKS)]
        if self.new_speaker_at is None or not spoken or spoken[-1].end <= self.new_speaker_at:
            return []
        self.new_speaker_at, end = None, len(self.document)
        if self.document.slice(end - 1, end) in ("", "\n"):
            return []
        edit, _ = self._edit(Changed(end, end, "\n\n", "format"))
        self._formatter.seal(self.document)
        scored = [self._script_score.follow("\n\n")] if self._script_score else []
        return [edit, *scored, Notice(_TAKEN_OVER)]

    def _add_gap(self, gap: Untranscribed) -> list[Event]:
        """The formatter starts afresh after the note, so that no number or command reaches across it."""
        end = len(self.document)
        space = " " if self.document.slice(end - 1, end).strip() else ""
        splice = self._record(change := Changed(end, end, space + note_for(gap), "format", gap=gap))
        self._formatter.seal(self.document)
        return events_for(change, splice, self.revisions.latest)

    def _is_mark_too_late(self, word: Word) -> bool:
        """The mark after an utterance comes apart from it, and the operator may have typed one by then."""
        if not word.text or word.text.strip(CLOSING_MARKS):
            return False
        ending = self.document.slice(len(self.document) - 1, len(self.document))
        is_sealed = not (self.revisions.untouched and self._formatter.reach)
        return not ending or (is_sealed and (ending.isspace() or ending in CLOSING_MARKS))

    def _restore(self, stored: Sequence[Entry], since: int) -> None:
        last_words: list[Word] = []
        is_open = False
        for entry in stored:
            splice = self.revisions.apply(entry)
            if isinstance(entry, Spoken):
                last_words += (Word(*msgspec.structs.astuple(word)) for word in entry.words)
                is_open = bool(entry.words) and entry.words[-1].text[-1:] not in CLOSING_MARKS
            elif isinstance(entry, Changed) and entry.gap:
                last_words, is_open = [], False
            elif isinstance(entry, Changed) and entry.cause == "operator" and entry.reverts is None:
                list(self._suggester.on_correction(splice, ()))
        last_words = [word for word in last_words if word.start >= since]
        if self.revisions.untouched:
            self._formatter.resume(self.document, last_words[-_RESUMED_WORDS:])
            self.unmarked = last_words[-_RESUMED_WORDS:] if is_open else []
        else:
            self._formatter.seal(self.document)

    def _record(self, entry: Entry) -> Splice:
        self.unsaved.append(entry)
        return self.revisions.apply(entry)

    def _edit(self, change: Changed, ref: str | None = None) -> tuple[Event, Splice]:
        splice = self._record(change := msgspec.structs.replace(change, ref=ref))
        return event_for(change, splice, self.revisions.latest), splice

    def _format(self, changes: list[Change], fence: int) -> Iterator[Event]:
        """Nothing before `fence` may change. A deletion stops there, and other words stay unformatted."""
        for change in changes:
            start, end = len(self.document) + change.start, len(self.document) + change.end
            if start >= fence:
                was = " ".join(self.document.slice(start, end).split())
                marks = {"doubtful": change.doubtful, "paragraph": change.paragraph}
                yield self._edit(
                    msgspec.structs.replace(Changed(start, end, change.text, change.cause), **marks)
                )[0]
                if change.doubtful and change.cause == "command":
                    yield Notice(f"A voice command removed “{was}”. If that was testimony, put it back.")
                continue
            if change.cause == "command":
                if not change.text and end > fence:
                    yield self._edit(Changed(fence, end, "", "command"))[0]
                yield Notice(_KEPT)
            self._formatter.reach = -1
        if self._formatter.reach < 0:
            self._formatter.seal(self.document)

    def _correct(self, operation: Correct) -> list[Event]:
        start, end, intact = self.revisions.rebase(operation.revision, operation.start, operation.end)
        if not intact:
            raise ScribeError(_CONFLICT)
        if self.document.slice(start, end) == operation.text:
            raise ScribeError("That edit changes nothing.")
        change = Changed(
            start, end, operation.text, "operator", author=operation.author, continues=operation.continues
        )
        edit, splice = self._operator_edit(change, operation.ref)
        if operation.seconds:
            predicted = self._review_score.compare(text_in(splice.after), text_in(splice.before)).tally
            calibration = self.case.calibration.after(operation.seconds, predicted.correction_seconds)
            self.case = msgspec.structs.replace(self.case, calibration=calibration)
        known = self._names
        suggestions = list(self._suggester.on_correction(splice, {term.written for term in self.case.terms}))
        return [edit, *suggestions, *self._mark_names(self._names - known)]

    def _operator_edit(self, change: Changed, ref: str | None) -> tuple[Event, Splice]:
        """Apply an operator's change. If it touches the end of the text, the formatter starts after it."""
        ending = self.document.slice(len(self.document) - 1, len(self.document))
        edit, splice = self._edit(change, ref)
        if not self.revisions.untouched and splice.offset + len(text_in(splice.after)) == len(self.document):
            same_ending = ending == self.document.slice(len(self.document) - 1, len(self.document))
            self._formatter.seal(self.document, same_ending=same_ending)
        return edit, splice

    def _set_kind(self, operation: SetKind) -> Event:
        at, _, _ = self.revisions.rebase(operation.revision, operation.offset, operation.offset)
        text = self.document.text
        start = text.rfind("\n", 0, at) + 1
        if text[start:].partition("\n")[0].strip():  # On an empty line, it is for the words to come.
            paragraphs = paragraphs_in(text, self.revisions.kinds.by_offset, self._language, numbered=False)
            start = max(each.start for each in paragraphs if each.start <= at)
        change = Changed(start, start, "", "operator", paragraph=operation.kind, author=operation.author)
        return self._edit(change, operation.ref)[0]

    def _mark_reviewed(self, operation: Review) -> Reviewed:
        start, end, _ = self.revisions.rebase(operation.revision, operation.start, operation.end)
        self._record(Checked(start, end, operation.checked))
        return Reviewed(start, end, operation.ref, operation.checked)

    def _add_term(self, operation: AddTerm) -> list[Event]:
        terms = with_terms(self.case.terms, [Term(operation.written, operation.spoken)])
        self.case = msgspec.structs.replace(self.case, terms=terms)
        self._formatter.set_terms(terms)
        return [Terms(terms, operation.ref), *self._rescore()]

    def _rescore(self) -> list[Event]:
        self._start_scores(domain := self.case.vocabularies())
        scored = [self._script_score.rescore(self._language, domain)] if self._script_score else []
        return [*scored, *self._corrections(everything=True)]

    def _start_scores(self, domain: tuple[Vocabulary, ...]) -> None:
        self._review_score = ReviewScore(self._language, domain, self.case.costs)
        self._estimator = Estimator(self._language, domain, self.case.costs, self._review_score.compare)

    def _corrections(self, *, everything: bool = False, estimate: bool = True) -> list[Event]:
        blocks = self.document.take_changed(everything=everything)
        pace = self.case.calibration.pace(self.case.costs)
        scores: list[Event | None] = [self._review_score.update(self.document, blocks, pace)]
        if not self._script_score:
            self._estimator.note(blocks)
            scores.append(self._estimator.estimate(pace) if estimate else None)
        return [score for score in scores if score]
