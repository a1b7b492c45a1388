"""One step through the heard text: a command, a written form, a term, or a word as it is."""

from dataclasses import replace

from dictation.writing.conventions import Conventions
from dictation.writing.forms import Place, read_form
from dictation.writing.heard import Heard
from dictation.writing.modes import in_latin, unpunctuated
from dictation.writing.page import Page, Piece, Step
from dictation.writing.patterns import starts_sentence
from dictation.writing.terms import Terms


def step(heard: Heard, page: Page, index: int, conventions: Conventions, terms: Terms) -> Step:
    taken, is_term = _in_own_script(heard, page, index, conventions, terms)
    mode = conventions.mode
    if mode == "verbatim":
        return replace(taken, pieces=[unpunctuated(taken.pieces[0], heard, page, index)])
    if mode == "translit" or (mode == "codemix" and not is_term):
        return replace(taken, pieces=in_latin(taken.pieces, page, mode, conventions.loanwords))
    return taken


def _in_own_script(
    heard: Heard, page: Page, index: int, conventions: Conventions, terms: Terms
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
        pieces.append(Piece(token.start, heard[end - 1].end, token.gap + text, "form", token.after_pause))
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
        pieces.append(Piece(token.start, token.end, token.gap + text, "heard", token.after_pause))
        index += 1
    return Step([_following(page.last, pieces[0]), *pieces[1:]], index), bool(term)


def _following(last: Piece, piece: Piece) -> Piece:
    """With the spacing and the capital that a command before it calls for."""
    word = piece.text.lstrip()
    gap = "" if last.closes_gap else piece.text.removesuffix(word)
    if last.next_letter == "capital" and word[:2].islower():
        word = word[0].upper() + word[1:]
    return piece if gap + word == piece.text else replace(piece, text=gap + word)
