"""What the verbatim, translit and codemix modes do to each step through the heard text."""

from dataclasses import replace

import msgspec
import regex

from dictation.formatting.commands.match import CommandFile
from dictation.formatting.output import Fragment, Page
from dictation.formatting.patterns import starts_sentence
from dictation.formatting.tokens import GUESSED_MARKS, TokenStream
from scribe_live.modes import Mode
from scribe_live.scripts import Loanwords, mix_codes, romanise

_UNSPOKEN = GUESSED_MARKS | set('"“”()[]–—')
_INITIAL = regex.compile(r"\b\p{L}\.$")
_FIRST_LETTER = regex.compile(r"(?<=^\W*|[.?!]\s+)\p{Ll}")


def commands_in(mode: Mode, file: CommandFile, loanwords: Loanwords) -> CommandFile:
    if mode in ("verbatim", "translate"):  # The one keeps every word said. In the other, none was said.
        return CommandFile()
    if mode != "translit":
        return file

    def latin(text: str) -> str:
        return text if text.isascii() else _capitalised(romanise(text, loanwords))

    commands = {
        name: msgspec.structs.replace(command, writes=latin(command.writes))
        for name, command in file.commands.items()
    }
    stock = {phrase: latin(text) for phrase, text in file.stock.items()}
    return msgspec.structs.replace(file, commands=commands, stock=stock)


def unpunctuated(piece: Fragment, heard: TokenStream, page: Page, index: int) -> Fragment:
    """Marks are the recogniser's guesses, and none of them was said."""
    token = heard[index]
    if token.key in _UNSPOKEN or (token.key == "-" and token.gap and not heard.attached(index + 1)):
        return replace(piece, text="")
    if page.last.text or page.last.kind == "sealed":
        return piece
    # The mark may have held the only space, or stood for one: "P.W".
    return replace(piece, text=" " * bool(page.ending(1).strip()) + piece.text.lstrip())


def in_latin(pieces: list[Fragment], page: Page, mode: Mode, loanwords: Loanwords) -> list[Fragment]:
    """A command's own text is in the right letters already, but not the words that an undo brings back."""
    respell = romanise if mode == "translit" else mix_codes
    first, *rest = (
        replace(piece, undone=piece.undone and respell(piece.undone, loanwords))
        if piece.kind == "command"
        else replace(piece, text=respell(piece.text, loanwords))
        for piece in pieces
    )
    if mode == "translit" and first.kind != "command" and _takes_capital(page):
        first = replace(first, text=_capitalised(first.text))
    return [first, *rest]


def _takes_capital(page: Page) -> bool:
    is_initial = _INITIAL.search(page.ending())  # The dots of "a.m." end no sentence.
    return page.last.next_letter == "capital" or (starts_sentence(page) and not is_initial)


def _capitalised(text: str) -> str:
    return _FIRST_LETTER.sub(lambda letter: letter[0].upper(), text)
