"""Formatted text for a client that takes no edits: it is held back until no later word can change it."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from dictation.document.document import Document
from dictation.document.runs import Run, placed, whole_words
from dictation.formatting import Change, Conventions, Formatter, Term
from dictation.formatting.commands.match import CommandFile, Commands
from models.recogniser import Word


def without_retraction(conventions: Conventions, *, forms: bool = True, commands: bool = True) -> Conventions:
    """Without the commands that take text back. Their words are written as they were said."""
    file = conventions.command_file if commands else CommandFile()
    kept = {name: each for name, each in file.commands.items() if each.does not in ("scratch", "undo")}
    file = structs.replace(file, commands=kept, fix={})
    lexicon = conventions.lexicon if forms else None
    return replace(conventions, command_file=file, commands=Commands(file), lexicon=lexicon)


class StablePrefix:
    def __init__(self, conventions: Conventions) -> None:
        self.unfinished = False
        """The last words may be the start of a number, a date, a provision or a command."""
        self._formatter = Formatter(conventions)
        self._held = Document()
        self._released = self._safe = 0

    @property
    def words(self) -> list[Run]:
        """The words that are held back, as they are formatted for now."""
        return whole_words([run for _, run in self._held.runs()])

    def set_terms(self, terms: Sequence[Term]) -> None:
        self._formatter.set_terms(terms)

    def add(self, words: Sequence[Word]) -> None:
        for word in words:
            self._held.append([Run(word.text, word.text, word.start, word.end, word.probability)])
            self._apply(self._formatter.add([word]))
            if (unsettled := self._formatter.unsettled_length()) is not None:
                self._safe = len(self._held) - unsettled
        self.unfinished = self._formatter.awaits_more()

    def release(self) -> list[Run]:
        """The words that nothing can change any more."""
        if not self._safe:
            return []
        words = self.words
        count = sum(offset + len(word.text) <= self._safe for offset, word in placed(words, 0))
        self._released += sum(len(word.text) for word in words[:count])
        self._held, self._safe = Document(), 0
        self._held.append(words[count:])
        return words[:count]

    def release_all(self, *, last: bool = False) -> list[Run]:
        """Release every held word at a pause, or the `last` one. Later words are formatted without them."""
        self._apply(self._formatter.pause(last=last))
        self._formatter.seal()
        self._safe, self.unfinished = len(self._held), False
        return self.release()

    def _apply(self, changes: list[Change]) -> None:
        for change in changes:
            start, end = change.start - self._released, change.end - self._released
            self._held.replace(start, end, change.text, by_operator=False)
