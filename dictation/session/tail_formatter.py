"""Run the formatter on the end of a document that the operator edits too."""

from collections.abc import Sequence

from msgspec.structs import replace
from rapidfuzz.distance import Postfix

from dictation.document.document import Document
from dictation.formatting import Change, Conventions, Formatter, Term
from models.recogniser import Word, text_of
from scribe_live.language.sentences import SENTENCE_ENDS

_CONTEXT = 200


class TailFormatter:
    """Its changes count from the end of the text, so corrections further up do not move them.

    It is not sealed at every correction: that would cut in two a number being spoken at that moment.
    """

    def __init__(self, conventions: Conventions, terms: Sequence[Term]) -> None:
        self._terms = terms
        self.set_conventions(conventions, Document())

    def add(self, words: Sequence[Word]) -> list[Change]:
        self.is_unused = False
        self._length += (size := len(text_of(words)))
        self.reach += size
        return self._from_end(self._formatter.add(words))

    def pause(self, *, last: bool = False) -> list[Change]:
        return self._from_end(self._formatter.pause(last=last))

    def _from_end(self, made: list[Change]) -> list[Change]:
        changes = []
        for change in made:
            changes.append(replace(change, start=change.start - self._length, end=change.end - self._length))
            self._length += (growth := len(change.text) - (change.end - change.start))
            self.reach += growth
        return changes

    def set_terms(self, terms: Sequence[Term]) -> None:
        self._terms = terms
        self._formatter.set_terms(terms)

    def set_conventions(self, conventions: Conventions, document: Document) -> None:
        """Another language's, for the later words alone."""
        self._formatter = Formatter(conventions)
        self._formatter.set_terms(self._terms)
        self._restart(document.slice(len(document) - _CONTEXT, len(document)))

    def seal(self, document: Document, *, same_ending: bool = False) -> None:
        """Go on from the document as it stands, and change none of it."""
        if same_ending:
            self._formatter.seal()  # It remembers that a capital is due.
            self.reach = 0
        else:
            self._restart(document.slice(len(document) - _CONTEXT, len(document)))

    def resume(self, document: Document, last_words: Sequence[Word]) -> None:
        """Format the last words again, so that a number cut by a crash is still written whole."""
        written = text_of(last_words)
        changes = self.add(last_words)
        if document.slice(len(document) - 1, len(document)) in SENTENCE_ENDS:  # A pause may have written it.
            changes += self.pause(last=True)
        for change in changes:
            written = (
                written[: len(written) + change.start] + change.text + written[len(written) + change.end :]
            )
        self.reach = Postfix.similarity(written, document.slice(len(document) - len(written), len(document)))
        if not self.reach:
            self.seal(document)

    def _restart(self, text: str) -> None:
        self._formatter.restart(text)
        self._length = len(text)
        self.is_unused = True
        self.reach = 0
        """How many code points at the end of the document the formatter wrote, and so may change."""
