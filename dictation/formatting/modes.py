"""What the verbatim, translit and codemix modes do to each step through the raw text."""

from dataclasses import replace

import msgspec
import regex

from dictation.formatting.commands.match import CommandFile
from dictation.formatting.output import Fragment, Output
from dictation.formatting.sentences import starts_sentence
from dictation.formatting.tokens import GUESSED_MARKS, TokenStream
from scribe_live.modes import Mode
from scribe_live.scripts import Loanwords, mix_codes, romanise

_UNSPOKEN = GUESSED_MARKS | set('"“”()[]–—')
_INITIAL = regex.compile(r"\b\p{L}\.$")
_FIRST_LETTER = regex.compile(r"(?<=^\W*|[.?!]\s+)\p{Ll}")


def commands_in(mode: Mode, file: CommandFile, loanwords: Loanwords) -> CommandFile:
    if mode in ("verbatim", "translate"):  # Verbatim keeps every word, and nobody said a translation.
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
    sentences = msgspec.structs.replace(file.sentences, stop=latin(file.sentences.stop))
    return msgspec.structs.replace(file, commands=commands, stock=stock, sentences=sentences)


def unpunctuated(fragment: Fragment, stream: TokenStream, output: Output, index: int) -> Fragment:
    """Marks are the recogniser's guesses, and none of them was said."""
    token = stream[index]
    if token.key in _UNSPOKEN or (token.key == "-" and token.gap and not stream.attached(index + 1)):
        return replace(fragment, text="")
    if output.last.text or output.last.kind == "sealed":
        return fragment
    # The mark may have held the only space, or stood for one: "P.W".
    return replace(fragment, text=" " * bool(output.ending(1).strip()) + fragment.text.lstrip())


def in_latin(fragments: list[Fragment], output: Output, mode: Mode, loanwords: Loanwords) -> list[Fragment]:
    """A command's own text is in the right letters already, but not the words that an undo brings back."""
    respell = romanise if mode == "translit" else mix_codes
    first, *rest = (
        replace(fragment, undone=fragment.undone and respell(fragment.undone, loanwords))
        if fragment.kind == "command"
        else replace(fragment, text=respell(fragment.text, loanwords))
        for fragment in fragments
    )
    if mode == "translit" and first.kind != "command" and _takes_capital(output):
        first = replace(first, text=_capitalised(first.text))
    return [first, *rest]


def _takes_capital(output: Output) -> bool:
    is_initial = _INITIAL.search(output.ending())  # The dots of "a.m." end no sentence.
    return output.last.next_letter == "capital" or (starts_sentence(output) and not is_initial)


def _capitalised(text: str) -> str:
    return _FIRST_LETTER.sub(lambda letter: letter[0].upper(), text)
