"""A session with someone dictating into it and someone correcting it."""

from dictation.document.entries import Details, LanguageSwitch
from dictation.formatting.conventions import conventions_for
from dictation.journal.journal import Journal
from dictation.journal.store import Store
from dictation.protocol.operations import Correct, Review
from dictation.recognition.endpointing import Span
from dictation.recognition.policy import Commit
from dictation.session.core import CaseOptions, Session
from models.recogniser import Word, to_samples
from tests.stand_in import Copy

BEAT = to_samples(0.3)


class Operator(Copy):
    def __init__(self, language="en", stored=(), **case):
        super().__init__()
        self.language = language
        self.session = Session(conventions_for(language, ""), CaseOptions(**case), stored)
        self.entries = list(stored)
        self.switches = ()
        self.take(*self.session.restored())

    def say(self, *commits, probability=0.9):
        for commit in commits:
            start = self.session.revisions.transcribed_to
            words = tuple(
                Word(f" {word}", start + at * BEAT, start + (at + 1) * BEAT, probability)
                for at, word in enumerate(commit.split())
            )
            if commit in tuple(".,?"):  # The mark after an utterance comes alone.
                words = (Word(commit, start, start),)
            span = Span(start, words[-1].end)
            self._note(self.session.commit(Commit(words, span, len(span))))
        return self.text

    def switch(self, language):
        start = self.session.revisions.transcribed_to + 1
        self.switches += (LanguageSwitch(language, start),)
        self._note(self.session.switch(conventions_for(language, ""), start))

    def mumble(self, seconds=2, reason="no_words"):
        start = self.session.revisions.transcribed_to
        span = Span(start, start + to_samples(seconds))
        self._note(self.session.commit(Commit((), span, len(span), reason)))
        return self.text

    def apply(self, operation):
        self._note(events := self.session.apply(operation))
        return events[0]

    def on(self, old, new, **more):
        """An edit of the first `old`, against the document as it is now."""
        start = self.text.index(old)
        return Correct(revision=self.revision, start=start, end=start + len(old), text=new, **more)

    def correct(self, old, new, **more):
        return self.apply(self.on(old, new, **more))

    def review(self, part=None):
        start, part = self.text.index(part or ""), part or self.text
        self.apply(Review(revision=self.revision, start=start, end=start + len(part)))

    def reopened(self, **case):
        return Operator(self.language, self.entries, **case)

    def store(self, created=1.8e9, **details):
        details |= {"language": self.language, "switches": self.switches}
        folder = Store().create(Details(created=created, model="base", **details))
        journal = Journal(folder)
        for entry in self.entries:
            journal.add(entry)
        journal.save()
        journal.close()
        return folder

    def _note(self, events):
        self.take(*events)
        self.entries += self.session.unsaved
        self.session.unsaved.clear()
        assert self.text == self.session.document.text
