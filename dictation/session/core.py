"""Final words and orders in; events and journal entries out. It has no clock, file or thread."""

from collections.abc import Iterator, Sequence

import msgspec

from dictation.document.document import Splice
from dictation.document.entries import Changed, Checked, Entry, Said, Spoken
from dictation.document.revisions import Revisions
from dictation.document.runs import machine_text_in, text_in
from dictation.feedback.operator_pace import OperatorPace
from dictation.feedback.review_score import ReviewScore
from dictation.feedback.script_score import ScriptScore
from dictation.feedback.term_suggestions import Suggester
from dictation.formatting import Change, Conventions, Term
from dictation.protocol import events
from dictation.protocol.events import Event, Notice
from dictation.protocol.operations import AddTerm, Correct, Play, Redo, Review, Undo
from dictation.recognition.commit_policy import Commit
from dictation.session.replay import event_for, snapshot
from dictation.session.tail_formatter import TailFormatter
from dictation.vocabulary import with_terms
from models.recogniser import Word, to_seconds
from scribe_live import CostModel, Timing, Vocabulary, bundled_domains, load_domain
from scribe_live.errors import ScribeError

_WORDS_TAKEN_UP = 80
_MARKS = ".,;:?!।॥"
_CROSSED = "That text changed just as you edited it, so the edit was not made. Look at it, and edit again."
_SPARED = "A voice command reached into text that you had corrected. Your correction was kept."


class CaseOptions(msgspec.Struct, frozen=True, kw_only=True):
    """This case's terms, and what the dictation is scored against."""

    terms: tuple[Term, ...] = ()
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


class Session:
    def __init__(self, conventions: Conventions, brief: CaseOptions, stored: Sequence[Entry] = ()) -> None:
        self.brief = brief
        self.revisions = Revisions()
        self.document = self.revisions.document
        self.unsaved: list[Entry] = []
        """Whoever keeps the journal takes these, and stores them before showing the events."""
        self._language = conventions.language
        self._formatter = TailFormatter(conventions, brief.terms)
        self._review = ReviewScore(self._language, domain := brief.vocabularies(), brief.costs)
        self._suggester = Suggester()
        costs = brief.calibration.applied_to(brief.costs)
        self._reading = (
            None if brief.script is None else ScriptScore(brief.script, self._language, domain, costs)
        )
        self.unmarked: list[Word] = []
        """The last stored words, if a crash may have come between them and their mark."""
        self._restore(stored)

    def restored(self) -> list[Event]:
        """What brings a listener up to date with the stored dictation."""
        if not self.revisions.latest:
            return []
        news = snapshot(self.revisions)
        if self._reading:
            news.append(self._reading.follow(machine_text_in(run for _, run in self.document.runs())))
        return news + self._corrections()

    def commit(self, heard: Commit) -> list[Event]:
        words = list(heard.words)
        if words and self._is_mark_too_late(words[0]):
            del words[0]
        if words and not self.revisions.latest:
            words[0] = msgspec.structs.replace(words[0], text=words[0].text.lstrip())
        said = tuple(Said(word.text, word.start, word.end, round(word.probability, 3)) for word in words)
        splice = self._enter(spoken := Spoken(said, heard.span.end))
        news: list[Event] = []
        changes: list[Change] = []
        if text := text_in(splice.after):
            news.append(event_for(spoken, splice, self.revisions.latest))
            reach = min(self.revisions.untouched, self._formatter.reach + len(text))
            changes = self._formatter.add(words)
            news += self._format(changes, len(self.document) - reach)
        if self._reading:
            timing = Timing(*map(to_seconds, (heard.span.start, heard.span.end, heard.speech)))
            news.append(self._reading.follow(text, changes, timing))
        return news + self._corrections()

    def apply(self, order: Correct | Undo | Redo | AddTerm | Review) -> list[Event]:
        try:
            match order:
                case Correct():
                    news = self._correct(order)
                case Undo():
                    news = [self._amend(self.revisions.undo(order.revision), order.ref)[0]]
                case Redo():
                    news = [self._amend(self.revisions.redo(), order.ref)[0]]
                case AddTerm():
                    news = self._add_term(order)
                case Review():
                    news = [self._mark_reviewed(order)]
        except ScribeError as refusal:
            return [Notice(str(refusal), order.ref)]
        return news + self._corrections()

    def audio_span(self, order: Play) -> tuple[int, int]:
        """In samples. Typed text has no audio, so the span may be empty."""
        start, end, _ = self.revisions.rebase(order.revision, order.start, order.end)
        runs = [run for _, run in self.document.runs(start, end) if run.text and run.start < run.end]
        return (runs[0].start, runs[-1].end) if runs else (0, 0)

    def finish(self) -> list[Event]:
        return [*([self._reading.finish()] if self._reading else []), events.Done(self.document.text)]

    def _is_mark_too_late(self, word: Word) -> bool:
        """The mark after an utterance comes apart from it, and the operator may have typed one by then."""
        if not word.text or word.text.strip(_MARKS):
            return False
        ending = self.document.slice(len(self.document) - 1, len(self.document))
        return not ending or (not self.revisions.untouched and (ending.isspace() or ending in _MARKS))

    def _restore(self, stored: Sequence[Entry]) -> None:
        last_words: list[Word] = []
        is_open = False
        for entry in stored:
            splice = self.revisions.apply(entry)
            if isinstance(entry, Spoken):
                last_words += (Word(*msgspec.structs.astuple(word)) for word in entry.words)
                is_open = bool(entry.words) and entry.words[-1].text[-1:] not in _MARKS
            elif isinstance(entry, Changed) and entry.cause == "operator" and entry.reverts is None:
                list(self._suggester.notice(splice, ()))
        if self.revisions.untouched:
            self._formatter.take_up(self.document, last_words[-_WORDS_TAKEN_UP:])
            self.unmarked = last_words[-_WORDS_TAKEN_UP:] if is_open else []
        else:
            self._formatter.seal(self.document)

    def _enter(self, entry: Entry) -> Splice:
        self.unsaved.append(entry)
        return self.revisions.apply(entry)

    def _edit(self, change: Changed, ref: str | None = None) -> tuple[Event, Splice]:
        splice = self._enter(change := msgspec.structs.replace(change, ref=ref))
        return event_for(change, splice, self.revisions.latest), splice

    def _format(self, changes: list[Change], fence: int) -> Iterator[Event]:
        """Nothing before `fence` may change. A deletion stops there, and other words stay as heard."""
        for change in changes:
            start, end = len(self.document) + change.start, len(self.document) + change.end
            if start >= fence:
                yield self._edit(Changed(start, end, change.text, change.cause))[0]
                continue
            if change.cause == "command":
                if not change.text and end > fence:
                    yield self._edit(Changed(fence, end, "", "command"))[0]
                yield Notice(_SPARED)
            self._formatter.reach = -1
        if self._formatter.reach < 0:
            self._formatter.seal(self.document)

    def _correct(self, order: Correct) -> list[Event]:
        start, end, intact = self.revisions.rebase(order.revision, order.start, order.end)
        if not intact:
            raise ScribeError(_CROSSED)
        if self.document.slice(start, end) == order.text:
            raise ScribeError("That edit changes nothing.")
        edit, splice = self._amend(Changed(start, end, order.text, "operator"), order.ref)
        if order.seconds:
            predicted = self._review.compare(text_in(splice.after), text_in(splice.before)).tally
            calibration = self.brief.calibration.after(order.seconds, predicted.correction_seconds)
            self.brief = msgspec.structs.replace(self.brief, calibration=calibration)
        return [edit, *self._suggester.notice(splice, {term.written for term in self.brief.terms})]

    def _amend(self, change: Changed, ref: str | None) -> tuple[Event, Splice]:
        ending = self.document.slice(len(self.document) - 1, len(self.document))
        edit, splice = self._edit(change, ref)
        if not self.revisions.untouched and splice.offset + len(text_in(splice.after)) == len(self.document):
            same_ending = ending == self.document.slice(len(self.document) - 1, len(self.document))
            self._formatter.seal(self.document, same_ending=same_ending)
        return edit, splice

    def _mark_reviewed(self, order: Review) -> events.Reviewed:
        start, end, _ = self.revisions.rebase(order.revision, order.start, order.end)
        self._enter(Checked(start, end))
        return events.Reviewed(start, end, order.ref)

    def _add_term(self, order: AddTerm) -> list[Event]:
        terms = with_terms(self.brief.terms, [Term(order.written, order.spoken)])
        self.brief = msgspec.structs.replace(self.brief, terms=terms)
        self._formatter.set_terms(terms)
        self._review = ReviewScore(self._language, domain := self.brief.vocabularies(), self.brief.costs)
        scored = [self._reading.change_domain(domain)] if self._reading else []
        return [events.Terms(terms, order.ref), *scored, *self._corrections(everything=True)]

    def _corrections(self, *, everything: bool = False) -> list[Event]:
        blocks = self.document.take_changed(everything=everything)
        score = self._review.update(self.document, blocks, self.brief.calibration.pace(self.brief.costs))
        return [score] if score else []
