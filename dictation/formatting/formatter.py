"""Writes words as they are committed.

Each call writes the unsettled end of the heard text afresh, and reports how that differs from last time.
So the result cannot depend on where the commits fell.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dictation.formatting.conventions import Conventions
from dictation.formatting.diff import Change, changes_between
from dictation.formatting.itn import Place, read_form
from dictation.formatting.modes import in_latin, unpunctuated
from dictation.formatting.output import REACH, Fragment, Page, Step, text_of
from dictation.formatting.patterns import starts_sentence
from dictation.formatting.terms import Term, Terms
from dictation.formatting.tokens import Token, TokenStream, tokenise
from models.recogniser import Word, to_samples

PAUSE = to_samples(0.35)
_CONTEXT = 8
"""No rule looks further back than this many tokens."""
_GROWING = 2
"""The last tokens may yet become one: "10" and "." before "30"."""


class Formatter:
    _settled: list[Fragment]
    _open: str
    """The heard text after the settled pieces."""
    _shown: list[Fragment]
    """What the dictated text ends with now."""

    def __init__(self, conventions: Conventions, text: str = "") -> None:
        """`text` is the dictated text so far. It is sealed."""
        self._conventions = conventions
        self._terms = Terms()
        self._length = len(text)
        self._last_sound = 0
        self._start_after(text[-200:])

    def add(self, words: Sequence[Word]) -> list[Change]:
        """Append the words to the dictated text as they are, and then apply the changes in order."""
        known = self._settled[-1].end + len(self._open)
        for word in words:
            self._note_pause(word)
            self._open += word.text
            self._length += len(word.text)
        start, text, shown = self._settled[-1].end, self._open, self._shown
        self._shown = self._write_open()
        arrived = [
            Fragment(first := max(piece.start, known), piece.end, text[first - start : piece.end - start])
            for piece in self._shown
            if piece.end > known
        ]
        same = 0
        while same < min(len(shown), len(self._shown)) and shown[same] is self._shown[same]:
            same += 1
        changes = changes_between(shown[same:] + arrived, self._shown[same:], self._length)
        self._length += sum(len(change.text) - (change.end - change.start) for change in changes)
        self._forget_the_distant()
        return changes

    def seal(self) -> None:
        """Later words change nothing that came before."""
        last = self._shown[-1]
        self._start_after(Page(self._shown).ending(200), last)

    def set_terms(self, terms: Iterable[Term]) -> None:
        """This case's vocabulary. It applies from the last few words on."""
        self._terms = Terms(terms)

    def _start_after(self, text: str, last: Fragment | None = None) -> None:
        sealed = Fragment(
            0,
            0,
            text,
            "sealed",
            next_letter=last.next_letter if last else "as heard",
            closes_gap=text.endswith("\n") or bool(last and last.closes_gap),
        )
        self._settled = [sealed]
        self._shown = [sealed]
        self._context: list[Token] = tokenise(text)[-_CONTEXT:]
        self._open = ""
        self._pauses: set[int] = set()

    def _note_pause(self, word: Word) -> None:
        if word.text[:1].isspace() and self._last_sound and word.start - self._last_sound >= PAUSE:
            self._pauses.add(self._settled[-1].end + len(self._open))
        if any(map(str.isalnum, word.text)):
            self._last_sound = word.end

    def _write_open(self) -> list[Fragment]:
        """All pieces within reach. Those that no later word can affect become settled."""
        start = self._settled[-1].end
        tokens = self._context + tokenise(self._open, start, self._pauses)
        heard, page = TokenStream(tokens), Page(list(self._settled))
        index = len(self._context)
        unsettled = None
        while index < len(tokens):
            taken = step(heard, page, index, self._conventions, self._terms)
            if unsettled is None and max(heard.furthest, taken.end - 1) >= len(tokens) - _GROWING:
                unsettled = index
                self._settled = list(page.pieces)
            page.apply(taken)
            index = taken.end
        if spaces := self._open[page.last.end - start :]:
            page.pieces.append(Fragment(page.last.end, page.last.end + len(spaces), spaces))
        if unsettled is not None:
            self._context = tokens[max(0, unsettled - _CONTEXT) : unsettled]
            self._open = self._open[self._settled[-1].end - start :]
        return page.pieces

    def _forget_the_distant(self) -> None:
        end = self._settled[-1].end
        distant = bisect_left(self._settled, end - REACH, key=lambda piece: piece.end)
        del self._settled[:distant], self._shown[:distant]
        self._pauses = {pause for pause in self._pauses if pause >= end}


def write(text: str, conventions: Conventions, terms: Iterable[Term] = ()) -> str:
    """The written form of a whole text."""
    heard, page, vocabulary = TokenStream(tokenise(text)), Page([Fragment(0, 0, "", "sealed")]), Terms(terms)
    index = 0
    while index < len(heard.tokens):
        taken = step(heard, page, index, conventions, vocabulary)
        page.apply(taken)
        index = taken.end
    return text_of(page.pieces) + text[page.last.end :]


def step(heard: TokenStream, page: Page, index: int, conventions: Conventions, terms: Terms) -> Step:
    taken, is_term = _in_own_script(heard, page, index, conventions, terms)
    mode = conventions.mode
    if mode == "verbatim":
        return replace(taken, pieces=[unpunctuated(taken.pieces[0], heard, page, index)])
    if mode == "translit" or (mode == "codemix" and not is_term):
        return replace(taken, pieces=in_latin(taken.pieces, page, mode, conventions.loanwords))
    return taken


def _in_own_script(
    heard: TokenStream, page: Page, index: int, conventions: Conventions, terms: Terms
) -> tuple[Step, bool]:
    """The step, and whether it writes one of this case's terms."""
    if obeyed := conventions.commands.obey(heard, page, index):
        return obeyed, False
    lexicon = conventions.lexicon
    parts = (
        read_form(Place(heard, page, lexicon, conventions.style, conventions.commands), index)
        if lexicon
        else None
    )
    term = None if parts else terms.find(heard, index, opens_sentence=starts_sentence(page))
    if term:
        parts = [term]
    pieces = []
    for text, end in parts or ():
        token = heard[index]
        pieces.append(Fragment(token.start, heard[end - 1].end, token.gap + text, "form", token.after_pause))
        index = end
    if not pieces:
        token = heard[index]
        is_small = (
            page.last.next_letter == "small"
            and lexicon
            and token.key in lexicon.small_words
            and token.text[1:].islower()
        )
        text = token.text.lower() if is_small else token.text
        pieces.append(Fragment(token.start, token.end, token.gap + text, "heard", token.after_pause))
        index += 1
    return Step([_following(page.last, pieces[0]), *pieces[1:]], index), bool(term)


def _following(last: Fragment, piece: Fragment) -> Fragment:
    """With the spacing and the capital that a command before it calls for."""
    word = piece.text.lstrip()
    gap = "" if last.closes_gap else piece.text.removesuffix(word)
    if last.next_letter == "capital" and word[:2].islower():
        word = word[0].upper() + word[1:]
    return piece if gap + word == piece.text else replace(piece, text=gap + word)
