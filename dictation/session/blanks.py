"""Fill the blanks of a stock order with the words that are dictated after it.

The order is written whole, and the next words arrive after it like any others. Once their sentence ends, or
the speaker says "next blank", they take the first blank's place. All of the state is in the text, so a
correction, an undo or a crash cannot put it out of step.
"""

from itertools import pairwise
from typing import NamedTuple

import regex

from dictation.document.gaps import BLANK
from dictation.formatting import Change
from dictation.formatting.commands.match import CommandFile
from dictation.formatting.terms import are_ordinary
from scribe_live.language.sentences import CLOSING_MARKS, ends_sentence, split_mark

_LONGEST_ANSWER = 1000
_WORD = regex.compile(r"\S+")
_DOTTED = regex.compile(r"\b\p{L}\.\p{L}\.$")  # The last dot of "p.m." is the word's own.


class Filling(NamedTuple):
    changes: list[Change]
    """Their offsets count back from the end of the text, as it stands before each."""
    rest: int
    """How much of the end of the text is left as it was."""


class Blanks:
    def __init__(self, file: CommandFile) -> None:
        texts = [text.strip() for text in file.stock.values()]
        endings = {text[blank.start() :] for text in texts for blank in BLANK.finditer(text)}
        self._ending = regex.compile(r"(?<!_)\L<endings>(?!_)", endings=endings) if endings else None
        """What is left of an order, from its first open blank on."""
        phrases = [phrase for phrase, action in file.day.items() if action == "next_blank"]
        said = "|".join(map(regex.escape, phrases)) or "(*FAIL)"
        self._break = regex.compile(rf"(?i)\n|\b(?:{said})\b[{CLOSING_MARKS}]*")
        self.reach = max(map(len, endings), default=0) + _LONGEST_ANSWER
        """How much of the end of the text `filling` needs."""

    def filling(self, text: str, untouched: int, *, settled: bool, last: bool = False) -> Filling | None:
        """The next blank's filling, if its words are complete. Typed words never move: see `untouched`.

        With `settled`, a mark at the very end ends a sentence. With `last`, no more words will come.
        """
        for order in self._ending.finditer(text) if self._ending else ():
            answer = text[order.end() :]
            if len(answer) <= untouched and (end := self._end_of(answer, settled, last)):
                return _filled(text, order, *end)
        return None

    def close(self, text: str) -> list[Change]:
        """Leave the open blanks to be typed."""
        orders = self._ending.finditer(text) if self._ending else ()
        blanks = [blank for order in orders for blank in BLANK.finditer(text, *order.span())]
        return [_skipping(blank, len(text)) for blank in blanks]

    def _end_of(self, answer: str, settled: bool, last: bool) -> tuple[int, int] | None:
        """Where the words for the blank end, and where what follows them starts."""
        stop = self._break.search(answer)
        words = list(_WORD.finditer(answer, 0, stop.start() if stop else len(answer)))
        if stop and stop[0] == "\n" and not words:
            return None
        for word, following in pairwise(words):
            if ends_sentence(word[0], following[0]):
                return _bare_end(word), word.end()
        end = _bare_end(words[-1]) if words else 0
        if stop:
            return end, words[-1].end() if stop[0] == "\n" else stop.end()
        return (end, len(answer)) if end and (last or (settled and ends_sentence(words[-1][0]))) else None


def _bare_end(word: "regex.Match[str]") -> int:
    return word.end() if _DOTTED.search(word[0]) else word.start() + len(split_mark(word[0])[0])


def _skipping(blank: "regex.Match[str]", length: int) -> Change:
    """A longer line is still a blank to the reader, but no longer the stock order's."""
    return Change(blank.start() - length, blank.end() - length, blank[0] * 2, "format")


def _filled(text: str, order: "regex.Match[str]", end: int, rest_at: int) -> Filling:
    """The order's remaining text moves, and not the dictated words, which so keep their audio and doubts."""
    blank, answer = BLANK.match(text, order.start()), text[order.end() :]
    assert blank
    words, rest = answer[:end].lstrip(CLOSING_MARKS + " "), len(answer) - rest_at
    if not words:
        return Filling([_skipping(blank, len(text)), Change(-len(answer), -rest, "", "format")], rest)
    start, remainder = end - len(words) - len(answer), text[blank.end() : order.end()]
    changes = [Change(order.start() - len(text), start, "", "format")]
    if _is_capital_needless(words, text[: order.start()]):
        changes.append(Change(start, start + 1, words[0].lower(), "format"))
    remainder = remainder.removeprefix(".") if words.endswith(".") else remainder
    if answer[end:rest_at] != remainder:
        changes.append(Change(end - len(answer), -rest, remainder, "format"))
    return Filling(changes, rest)


def _is_capital_needless(words: str, before: str) -> bool:
    """The recogniser took the words for a new sentence. A name, a month and a title keep their capital."""
    first, second = [*words.split()[:2], ""][:2]
    opens_sentence = not before.strip() or before.endswith("\n") or ends_sentence(before.split()[-1])
    is_word = (
        first.istitle() and first not in ("I", "March", "May", "August") and are_ordinary([first.lower()])
    )
    names_something = first != "The" and (second[:1].isupper() or second[:1].isdigit())
    return is_word and not (opens_sentence or names_something)
